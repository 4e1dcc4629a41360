"""The actions on a shot that exists."""

import copy

from kinegraph import PoseGuide

from . import assets, editor, forms, graph_files, pins, shot_file, takes
from .body import Body
from .form_values import beat_values, set_beat, set_shot, shot_values
from .generating import Production, load_mesh, require_writable
from .new_shots import ask_and_generate
from .records import Refused, Values
from .selection import Cancelled, choose, current, in_sequencer
from .session import Session
from .shot_file import ShotFile
from .stage import Stage


def regenerate(session: Session, from_assets: bool) -> None:
    file = current(from_assets).file
    work = graph_files.run(session.engine, file) if file.source else Production(session.engine, file).generate()
    session.runner.start(f"generating {file.name}", work)


def _accept_missing_actors(file: ShotFile) -> None:
    """A form cannot show an actor that is not loaded, so OK would silently drop it."""
    missing = "\n".join(actor for actor in file.actors.values() if editor.find_actor(actor) is None)
    if missing and not editor.confirm(f"These are not in the open level:\n{missing}\n\nEdit the shot without them?"):
        raise Cancelled


def edit_shot(session: Session, from_assets: bool) -> None:
    file = current(from_assets).file
    _accept_missing_actors(file)

    def prepare(answer: Values) -> Production:
        production = Production(session.engine, copy.deepcopy(file))
        set_shot(production, answer)
        return production

    fields = forms.shot_fields(
        session.engine.node_types(), is_new=False, in_sequence=bool(file.sequence), marked=file.marked
    )
    ask_and_generate(session, f"Kinegraph: {file.name}", fields, shot_values(Production(session.engine, file)), prepare)


def _beat(session: Session, from_assets: bool) -> tuple[Production, str]:
    selection = current(from_assets)
    return Production(session.engine, selection.file), selection.require_beat()


def edit_beat(session: Session, from_assets: bool) -> None:
    opened, beat_id = _beat(session, from_assets)
    file, beat = opened.file, opened.shot.beat(beat_id)
    _accept_missing_actors(file)

    def prepare(answer: Values) -> Production:
        production = Production(session.engine, copy.deepcopy(file))
        set_beat(production, production.shot.beat(beat_id), answer)
        return production

    fields = forms.beat_fields(session.engine.node_types(), marked=file.marked, supplied=beat.clip is not None)
    title = f"Kinegraph: {file.name}, {beat.text or beat_id}{' (locked)' * beat.locked}"
    ask_and_generate(session, title, fields, beat_values(file, beat), prepare)


def _generated_beat(session: Session, from_assets: bool) -> tuple[Production, str]:
    production, beat_id = _beat(session, from_assets)
    if production.shot.beat(beat_id).clip is not None:
        raise Refused("This block is an existing animation. Choose a generated beat.")
    return production, beat_id


def reroll(session: Session, from_assets: bool) -> None:
    production, beat_id = _generated_beat(session, from_assets)
    beat = production.shot.beat(beat_id)
    if beat.locked:
        raise Refused(f"`{beat.text}` is locked, so it cannot be re-rolled. Unlock it first.")
    session.runner.start(f"re-rolling `{beat.text}`", production.generate(reroll=beat_id))


def lock(session: Session, from_assets: bool) -> None:
    production, beat_id = _generated_beat(session, from_assets)
    session.runner.start(f"locking `{production.shot.beat(beat_id).text}`", production.lock(beat_id))


def unlock(session: Session, from_assets: bool) -> None:
    production, beat_id = _generated_beat(session, from_assets)
    beat = production.shot.beat(beat_id)
    if beat.locked:
        production.shot.unlock(production.graph, beat_id)
        production.graph.save()
    editor.show_status(f"`{beat.text}` is unlocked", 5.0)


def add_to_sequence(session: Session, from_assets: bool) -> None:
    production, stage = Production(session.engine, current(True).file), Stage.selected()
    file = production.file
    if other := stage.shot():
        raise Refused(f"{stage.name} already plays {other.name} here. Add beats to that with Edit Shot.")
    if editor.load(file.sequence, editor.LevelSequence):
        raise Refused(f"{file.name} belongs to {file.sequence}. Drag its assets into this sequence instead.")
    stage.attach(file)
    file.start, file.marked = stage.playhead(), False
    session.runner.start(f"generating {file.name}", production.generate())


def use_library(session: Session, _: bool) -> None:
    """New beats take the node called `library`. With nothing selected, the shot has none again."""
    animations = editor.selected_assets(editor.Animation)
    production = Production(session.engine, ShotFile.load(choose("Shot", shot_file.names())))
    graph, body = production.graph, Body(load_mesh(production.file))
    if old := graph.nodes().get("library"):
        for name in ("library", *old.links.get("clips", ())):
            graph.remove(name)
    elif not animations:
        raise Refused("Select the Animation Sequences to draw on, in the Content Browser.")
    examples = [graph.add(f"example{number}", "Import") for number, _ in enumerate(animations, 1)]
    for name, animation in zip(examples, animations, strict=True):
        graph.supply(name, assets.read_clip(animation, body))
    if examples:
        graph.add("library", "Library", clips=examples)
        for beat in (each for each in production.shot.beats if each.clip is None and not each.locked):
            graph.set(beat.id, "library", "library")
    session.runner.start(f"generating {production.file.name}", production.generate())


def _bake(session: Session, *, only_one: bool) -> None:
    selection = in_sequencer()
    if selection is None or assets.existing(selection.file, assets.FULL, editor.Animation) is None:
        raise Refused("There is no output to bake. Open a Level Sequence, and generate a shot in it first.")
    file, stage = selection.file, Stage.of(selection.file)
    stage.require_writable()
    require_writable(file)
    blocks = takes.unique_blocks(stage, file)
    if not blocks:
        raise Refused(f"There is no output to bake: the sections of {file.name} are gone. Choose Regenerate.")
    if only_one:
        beat, time = selection.require_beat(), stage.playhead()
        placed = [each for each in stage.placed_blocks(file) if each[0].beat == beat]
        if not placed:
            raise Refused("That beat has no section in the sequence.")
        blocks = [min(placed, key=lambda each: abs(time - (each[1].start + each[1].end) / 2))]
    session.runner.start(f"baking {file.name}", takes.bake(stage, file, blocks))


def bake_all(session: Session, _: bool) -> None:
    _bake(session, only_one=False)


def bake_one(session: Session, _: bool) -> None:
    _bake(session, only_one=True)


def capture_pose(session: Session, _: bool) -> None:
    session.runner.start("capturing the pose", pins.capture(session.engine))


def clear_pins(session: Session, from_assets: bool) -> None:
    production, beat_id = _generated_beat(session, from_assets)
    file, beat = production.file, production.shot.beat(beat_id)
    file.pins = [pin for pin in file.pins if pin.beat != beat_id]
    beat.guides = [guide for guide in beat.guides if not isinstance(guide, PoseGuide)]
    session.runner.start(f"generating {file.name}", production.generate())
