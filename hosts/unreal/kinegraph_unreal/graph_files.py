"""Running someone's graph file onto a skeletal mesh. The file is never changed, and its exports are not run."""

from collections.abc import Iterator, Mapping

from kinegraph import Engine, Graph, Node, Value

from .body import Body
from .generating import load_mesh, require_writable
from .publishing import review, write_clip
from .records import Refused
from .runner import Work, evaluate
from .shot_file import ShotFile


def run(engine: Engine, file: ShotFile) -> Work:
    require_writable(file)
    graph, body = engine.open(file.graph_path), Body(load_mesh(file))
    nodes = graph.nodes()
    # The mesh takes the place of the graph's character, so that the graph's own clean-up is done on it.
    targets = {node.source("character") or "" for node in nodes.values() if node.type == "Retarget"} & nodes.keys()
    is_clear = len(targets) == 1 and all(nodes[name].type == "Character" for name in targets)
    character = targets.pop() if is_clear else _add(graph, "Character") if nodes else ""
    if character:
        graph.supply(character, body.character)
    _disarm(graph, nodes)
    if faults := graph.check():
        raise Refused("\n".join(fault.text for fault in faults))
    outputs = {name: _finish(graph, link, character, file) for link, name in _outputs(nodes).items()}
    if not outputs:
        raise Refused(f"{file.graph_path} gives no clip. Add an Export node for the one to bring in.")
    checks = [_add(graph, "Check", clip=result) for result, _ in outputs.values()]
    job = yield from evaluate(graph, *(result for result, _ in outputs.values()), *checks)
    if (findings := review(job, checks)) is None:
        return
    try:
        for name, (result, travels) in outputs.items():
            write_clip(file, body, job.clip(result), [], findings, travels=travels, output=name * (len(outputs) > 1))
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


def _add(graph: Graph, node_type: str, **fields: Value) -> str:
    name, taken = f"unreal_{node_type.lower()}", graph.nodes()
    while name in taken:
        name += "_"
    return graph.add(name, node_type, fields)


def _outputs(nodes: Mapping[str, Node]) -> dict[str, str]:
    """By link, with a name for each: what is exported, or else each clip that no other is made from."""
    exported: dict[str, str] = {}
    for node in (node for node in nodes.values() if node.type == "Export"):
        exported.setdefault(node.links["clip"][0], node.name)
    makers = [node for node in nodes.values() if node.gives in ("clip", "guide")]
    used = {link.partition(".")[0] for node in makers for links in node.links.values() for link in links}
    return exported or {node.name: node.name for node in makers if node.gives == "clip" and node.name not in used}


def _upstream(nodes: Mapping[str, Node], link: str) -> Iterator[Node]:
    node = nodes.get(link.partition(".")[0])
    while node:
        yield node
        node = nodes.get(node.source("clip") or "")


def _finish(graph: Graph, link: str, character: str, file: ShotFile) -> tuple[str, bool]:
    """Adds what the clip lacks to be on the mesh. Gives the last node, and whether its root travels."""
    chain = list(_upstream(graph.nodes(), link))
    retarget = next((node for node in chain if node.type == "Retarget"), None)
    mode = next((node.params.get("mode", "world") for node in chain if node.type == "RootMotion"), file.root_motion)
    link = _add(graph, "Trim", clip=link, fps=file.fps)
    if not (retarget and retarget.source("character") == character):
        link = _add(graph, "Contact", clip=_add(graph, "Retarget", clip=link, character=character))
    elif any(node.type == "RootMotion" for node in chain[: chain.index(retarget)]):
        return link, mode.lower() == "world"
    return _add(graph, "RootMotion", clip=link, mode=mode), mode.lower() == "world"
