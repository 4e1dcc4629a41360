"""Running someone's graph file onto a skeletal mesh. The file is never changed, and its exports are not run."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kinegraph import Engine, Graph, Node, Value

from .body import Body
from .generating import load_mesh, require_writable
from .groups import unfolded_nodes
from .publishing import review, write_clip, write_whole
from .records import Refused
from .runner import Work, evaluate
from .shot_file import ShotFile


class _Output(NamedTuple):
    link: str
    # It tells the assets of one graph apart, and is empty if there is no need.
    name: str
    in_pack: bool = False


def run(engine: Engine, file: ShotFile) -> Work:
    require_writable(file)
    graph, body = engine.open(file.graph_path), Body(load_mesh(file))
    written, nodes = graph.nodes(), unfolded_nodes(graph, engine.node_types())
    # The mesh takes the place of the graph's character, so that the graph's own clean-up is done on it.
    targets = {node.source("character") or "" for node in nodes.values() if node.type == "Retarget"} & nodes.keys()
    is_clear = len(targets) == 1 and all(name in written and written[name].type == "Character" for name in targets)
    character = targets.pop() if is_clear else _add(graph, "Character") if nodes else ""
    if character:
        graph.supply(character, body.character)
    _disarm(graph, written)
    if faults := graph.check():
        raise Refused("\n".join(fault.text for fault in faults))
    if not (outputs := _outputs(nodes)):
        raise Refused(f"{file.graph_path} gives no clip. Add an Export node for the one to bring in.")
    results = [_finish(graph, nodes, output.link, character, file) for output in outputs]
    checks = [_add(graph, "Check", clip=result) for result, _ in results]
    job = yield from evaluate(graph, *(result for result, _ in results), *checks)
    if (findings := review(job, checks, [output.name for output in outputs])) is None:
        return
    try:
        for output, (result, travels) in zip(outputs, results, strict=True):
            if output.in_pack:
                write_whole(file, body, job.clip(result), findings, travels=travels, output=output.name)
            else:
                write_clip(file, body, job.clip(result), [], findings, travels=travels, output=output.name)
    finally:
        file.save()
    findings.show()


def _disarm(graph: Graph, nodes: Mapping[str, Node]) -> None:
    """Nothing is written from here, so a path that the graph may not write to is no reason to refuse it."""
    for number, node in enumerate(nodes.values()):
        if node.type in ("Export", "Preview") and isinstance(path := node.params.get("path"), str):
            graph.set(node.name, "path", f"unwritten_{number}.{path.rpartition('.')[2]}")
        elif node.type == "RigBake":
            graph.set(node.name, "folder", "unwritten")


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in itertools.count(2))


def _add(graph: Graph, node_type: str, **fields: Value) -> str:
    taken = graph.nodes()
    name = next(name for name in _numbered(f"unreal_{node_type.lower()}") if name not in taken)
    return graph.add(name, node_type, fields)


def _outputs(nodes: Mapping[str, Node]) -> list[_Output]:
    """What is exported, or else each clip that no other is made from."""
    exports = [node for node in nodes.values() if node.type == "Export"]
    singles: dict[str, str] = {}
    for node in exports:
        if node.links.get("clip") and not node.links.get("clips"):
            singles.setdefault(node.links["clip"][0], node.name)
    if not exports:
        makers = [node for node in nodes.values() if node.gives in ("clip", "guide")]
        used = {link.partition(".")[0] for node in makers for links in node.links.values() for link in links}
        singles = {node.name: node.name for node in makers if node.gives == "clip" and node.name not in used}
    if len(singles) == 1:
        singles = dict.fromkeys(singles, "")
    outputs = {name: _Output(link, name) for link, name in singles.items()}
    for link, wanted in (entry for node in exports if node.links.get("clips") for entry in _pack(node)):
        # Two Exports of one pack, such as a GLB and an FBX, share their assets. Another clip of that name gets its own.
        name = next(name for name in _numbered(wanted) if name not in outputs or outputs[name].link == link)
        outputs.setdefault(name, _Output(link, name, in_pack=True))
    return list(outputs.values())


def _pack(export: Node) -> Iterator[tuple[str, str]]:
    """Each clip's link and name. The Export is not run, so it cannot report a wrong count itself."""
    links = [*export.links.get("clip", ()), *export.links["clips"]]
    names = export.params.get("names", links)
    names = [names] if isinstance(names, str) else names
    if len(names) != len(links):
        raise Refused(f"`{export.name}` has {len(names)} `names` for {len(links)} clips. Give one for each.")
    return zip(links, names, strict=True)


def _upstream(nodes: Mapping[str, Node], link: str) -> Iterator[Node]:
    node = nodes.get(link.partition(".")[0])
    while node:
        yield node
        node = nodes.get(node.source("clip") or "")


def _finish(graph: Graph, nodes: Mapping[str, Node], link: str, character: str, file: ShotFile) -> tuple[str, bool]:
    """Adds what the clip lacks to be on the mesh. Gives the last node, and whether its root travels."""
    chain = list(_upstream(nodes, link))
    retarget = next((node for node in chain if node.type == "Retarget"), None)
    mode = next((node.params.get("mode", "world") for node in chain if node.type == "RootMotion"), file.root_motion)
    link = _add(graph, "Trim", clip=link, fps=file.fps)
    if not (retarget and retarget.source("character") == character):
        link = _add(graph, "Contact", clip=_add(graph, "Retarget", clip=link, character=character))
    elif any(node.type == "RootMotion" for node in chain[: chain.index(retarget)]):
        return link, mode.lower() == "world"
    return _add(graph, "RootMotion", clip=link, mode=mode), mode.lower() == "world"
