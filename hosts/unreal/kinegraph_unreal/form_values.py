"""Shots and beats to and from the values of their forms."""

import itertools

from kinegraph import Beat, Guide, PathGuide, ReachGuide, Tweak

from . import assets, editor
from .forms import ROOT_MOTION, UNSET, Types
from .generating import Production
from .records import Refused, Values
from .scenery import actor_of, prop_node, prop_nodes
from .shot_file import ShotFile
from .timing import cuts, set_timing


def output_values(file: ShotFile) -> Values:
    travel = next((label for label, mode in ROOT_MOTION.items() if mode == file.root_motion), None)
    mesh = editor.load(file.mesh, editor.Mesh)
    return {"name": file.name, "mesh": mesh, "folder": file.folder, "fps": str(file.fps), "root_motion": travel}


def set_output(file: ShotFile, values: Values) -> None:
    if "mesh" in values:
        if values["mesh"] is None:
            raise Refused("Choose a skeletal mesh.")
        file.mesh = editor.path_of(values["mesh"])
    folder = assets.content_folder(values["folder"])
    if folder != file.folder:
        # The assets in the old folder are left as they are.
        file.assets = {}
    file.folder, file.fps, file.root_motion = folder, int(values["fps"]), ROOT_MOTION[values["root_motion"]]


def shot_values(production: Production) -> Values:
    file, shot = production.file, production.shot
    return output_values(file) | {
        "beats": [beat_values(file, beat) for beat in shot.beats],
        "props": [actor for node in prop_nodes(file) if (actor := actor_of(file, node))],
        "foot_lock": shot.foot_lock,
        "auto_bake": file.auto_bake,
        "exact_takes": file.exact_takes,
        "rig": editor.load(file.rig, editor.Rig),
    }


def set_shot(production: Production, values: Values) -> None:
    file, shot = production.file, production.shot
    set_output(file, values)
    shot.foot_lock, file.auto_bake = values["foot_lock"], values["auto_bake"]
    file.exact_takes = values["exact_takes"]
    file.rig = editor.path_of(values["rig"]) if values["rig"] else ""
    wanted = {prop_node(file, actor) for actor in values["props"] if actor}
    if "beats" in values:
        # A row that was duplicated has its original's node, and becomes a new beat.
        old = {beat.id: beat for beat in shot.beats}
        shot.beats = [old.pop(row["id"], Beat()) for row in values["beats"]]
        for beat, row in zip(shot.beats, values["beats"], strict=True):
            set_beat(production, beat, row)
    wanted |= {guide.prop or "" for beat in shot.beats for guide in beat.guides if isinstance(guide, ReachGuide)}
    for node in set(prop_nodes(file)) - wanted:
        del file.actors[node]
        shot.props.pop(node, None)


def _is_from_actor(file: ShotFile, guide: Guide) -> bool:
    """Other guides, such as pins and those written into the graph, are not in the form and are left alone."""
    return isinstance(guide, PathGuide | ReachGuide) and guide.id in file.actors


def beat_values(file: ShotFile, beat: Beat) -> Values:
    guides = [guide for guide in beat.guides if _is_from_actor(file, guide)]
    settings = {key: getattr(beat, key) for key in ("id", "text", "seconds", "recipe", "seed", "guidance", "model")}
    head, tail = cuts(beat, file.clip_seconds.get(beat.id))
    return {key: value for key, value in settings.items() if value is not None} | {
        **({} if beat.clip is None else {"text": "(an existing animation)"}),
        "head": head,
        "tail": tail,
        "mirror": beat.mirror,
        "tweaks": [{key: getattr(it, key) for key in ("joint", "degrees", "start", "end")} for it in beat.tweaks],
        "path": next((actor_of(file, guide.id) for guide in guides if isinstance(guide, PathGuide)), None),
        "reaches": [
            {
                "part": it.part,
                "target": actor_of(file, it.id),
                "prop": actor_of(file, it.prop),
                "start": it.start,
                "end": it.end,
            }
            for it in guides
            if isinstance(it, ReachGuide)
        ],
    }


def set_beat(production: Production, beat: Beat, values: Values) -> None:
    file = production.file
    if beat.clip is None:
        _set_prompt(beat, values, production.engine.node_types())
        _set_guides(production, beat, values)
    seconds = values.get("seconds", beat.seconds)
    if file.marked:
        # The marks fix what is kept, so a trim makes more.
        seconds += values["head"] + values["tail"] - sum(cuts(beat))
    set_timing(beat, seconds, values["head"], values["tail"], file.clip_seconds.get(beat.id))
    if any(not row["joint"].strip() for row in values["tweaks"]):
        raise Refused("A tweak has no joint. Name a bone, or a body part such as `head`.")
    ids = itertools.chain((tweak.id for tweak in beat.tweaks), itertools.repeat(""))
    beat.mirror = values["mirror"]
    beat.tweaks = [
        Tweak(row["joint"].strip(), row["degrees"], row["start"] or None, row["end"] or None, node)
        for row, node in zip(values["tweaks"], ids, strict=False)
    ]


def _set_prompt(beat: Beat, values: Values, types: Types) -> None:
    beat.text = values.get("text", beat.text).strip()
    if not beat.text:
        raise Refused("A beat has no prompt. Describe an action, such as `walk forward`, or remove the beat.")
    beat.recipe = None if values["recipe"] == UNSET else values["recipe"]
    beat.seed = None if values["seed"] < 0 else values["seed"]
    # A value that was left at the node's default stays unsaid, so that a recipe or a model can choose it.
    declared = types["Diffuse"].parameters
    beat.guidance = None if values["guidance"] == (declared["guidance"].default or 0) else values["guidance"]
    beat.model = None if values["model"].strip() in ("", declared["model"].default) else values["model"].strip()


def _set_guides(production: Production, beat: Beat, values: Values) -> None:
    file = production.file
    old = [guide for guide in beat.guides if _is_from_actor(file, guide)]
    taken = {*production.graph.nodes(), *file.actors}

    def node_for(kind: type[PathGuide | ReachGuide], actor: editor.Actor) -> str:
        reused = next((guide for guide in old if isinstance(guide, kind)), None)
        names = (f"{kind.__name__.removesuffix('Guide').lower()}{number}" for number in itertools.count(1))
        node = reused.id if reused else next(name for name in names if name not in taken)
        old[:] = [guide for guide in old if guide is not reused]
        taken.add(node)
        file.actors[node] = editor.actor_id(actor)
        return node

    guides = [guide for guide in beat.guides if not _is_from_actor(file, guide)]
    if values["path"]:
        guides.append(PathGuide([], id=node_for(PathGuide, values["path"])))
    for row in values["reaches"]:
        if row["target"] is None:
            raise Refused(f"A reach of `{beat.text}` has no target. Choose an actor, such as a Target Point.")
        prop = prop_node(file, row["prop"]) if row["prop"] else None
        guides.append(ReachGuide(row["part"], [], row["start"], row["end"], prop, node_for(ReachGuide, row["target"])))
    # An unchanged form keeps the order, and so the beat is not generated again.
    order = {getattr(guide, "id", None): index for index, guide in enumerate(beat.guides)}
    beat.guides = sorted(guides, key=lambda guide: order.get(getattr(guide, "id", None), len(order)))
