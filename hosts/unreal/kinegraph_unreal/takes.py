"""Control Rig takes.

Unreal's own `bake_to_control_rig` replaces the rig tracks that a binding has. So each take is a new Level Sequence with
a new rig track, and the animator's sequence only gains an inactive sub-section.
"""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager

from . import assets, curves, editor
from .body import Body
from .records import Refused, Span
from .runner import Work
from .shot_file import Block, ShotFile, Take, plain_name
from .stage import Stage, bindable, takes_name

_KEPT = "The generated animation is kept."
_BAKE_ATTEMPTS = 5
_TICKS_BEFORE_ATTEMPT = 3


def unique_blocks(stage: Stage, shot: ShotFile) -> list[tuple[Block, Span]]:
    """Each motion once, at its first place."""
    unique: dict[str, tuple[Block, Span]] = {}
    for block, span in stage.placed_blocks(shot):
        unique.setdefault(block.digest, (block, span))
    return list(unique.values())


def unbaked_blocks(stage: Stage, shot: ShotFile) -> list[tuple[Block, Span]]:
    """So that regenerating an unchanged beat adds no take."""
    takes = [take for take in shot.takes if take.rig == shot.rig and editor.load(take.path, editor.LevelSequence)]
    return [each for each in unique_blocks(stage, shot) if each[0].digest not in {take.digest for take in takes}]


def bake(stage: Stage, shot: ShotFile, blocks: Sequence[tuple[Block, Span]]) -> Work:
    """Makes a take of each block, from the saved animation. It never generates."""
    for number, (block, span) in enumerate(blocks, 1):
        yield f"baking take {number} of {len(blocks)}"
        stage.require_writable()
        take = yield from _bake_block(stage, shot, block)
        # The animator has gone on working meanwhile.
        stage.require_writable()
        shot.takes.append(Take(editor.path_of(take), block.digest, shot.rig))
        shot.save()
        with editor.undo_step(f"Kinegraph: add {editor.name_of(take)}"):
            ours = (
                track for track in editor.sub_tracks(stage.sequence) if editor.track_name(track) == takes_name(shot)
            )
            track = next(ours, None) or editor.add_sub_track(stage.sequence, takes_name(shot))
            editor.add_inactive_sub_section(track, take, span)
        editor.refresh_sequencer()
        editor.log(f"baked {editor.path_of(take)}")
        # In 5.7, making an AnimSequence in the same tick as a bake is reported to crash.
        yield f"baked {editor.name_of(take)}, which is inactive"


def _rig(stage: Stage, shot: ShotFile) -> editor.Rig | None:
    """Checked before anything is made, so that a refusal leaves nothing behind."""
    if editor.is_spawnable(stage.binding):
        raise Refused(
            f"A take cannot bind {stage.name}, which is a spawnable. {_KEPT} "
            "Right-click its track, convert it to a possessable, and bake again."
        )
    rig = editor.load(shot.rig, editor.Rig)
    if shot.rig and rig is None:
        raise Refused(f"The Control Rig {shot.rig} is gone. {_KEPT} Choose another in Edit Shot, and bake again.")
    if not editor.solves_backwards(rig):
        raise Refused(
            f"{shot.rig} has no Backwards Solve, so it cannot follow an animation. {_KEPT} Add a Backwards Solve "
            "event to the rig and compile it, or choose another rig in Edit Shot. Then bake again."
        )
    return rig


def _bake_block(stage: Stage, shot: ShotFile, block: Block) -> Generator[str, None, editor.LevelSequence]:
    animation, rig = assets.existing(shot, assets.FULL, editor.Animation), _rig(stage, shot)
    if animation is None:
        raise Refused(f"{shot.name} has no output to bake. Generate it first.")
    if (rate := editor.target_rate(animation)) != shot.fps:
        # Unreal would count the block's frames at that rate, and bake another part of the animation.
        raise Refused(
            f"{editor.name_of(animation)} is fixed at {float(rate):g} fps, and its keys are at {shot.fps}. "
            "Choose Regenerate, and bake again."
        )
    name = f"Takes/LS_{shot.name}_{plain_name(block.label)}_Take{len(shot.takes) + 1}"
    # A take's frames are the full sequence's keys.
    take = editor.create_sequence(assets.path_for(shot, name), shot.fps, block.last)
    assets.claim(take, shot, block.beat)
    binding = editor.bind(take, bindable(stage.component))
    with _showing(take):
        section = editor.add_rig_section(take, binding, rig)
        solved = section and (yield from _solve(take, section, animation, stage.component, block))
        if not (section and solved and editor.keyed_channels(section)):
            raise Refused(
                f"Baking `{block.label}` onto {shot.rig or 'the FK rig'} gave no keys. {_KEPT} Make sure that the rig "
                "compiles, is made for this skeleton and shows its controls, then bake again. "
                f"{editor.name_of(take)} is empty and unsaved."
            )
    if not shot.exact_takes:
        curves.smooth(take, section, Body(editor.mesh_of(stage.component)))
    # Only now, since Unreal counts the frames that it keys from the playback start.
    editor.set_playback_start(take, block.first)
    assets.save(take)
    return take


def _solve(
    take: editor.LevelSequence,
    section: editor.Section,
    animation: editor.Animation,
    component: editor.Component,
    block: Block,
) -> Generator[str, None, bool]:
    """A new FK rig has no controls until Sequencer has evaluated it, on a later tick. Until then, solving fails."""
    for _ in range(_BAKE_ATTEMPTS):
        if editor.root_sequence() != take:
            editor.show_sequence(take)
        editor.refresh_sequencer()
        for _ in range(_TICKS_BEFORE_ATTEMPT):
            yield f"baking `{block.label}`: waiting for the rig"
        # The animator may have opened another sequence, and solving would then succeed with no keys.
        is_open = editor.root_sequence() == take
        if is_open and editor.solve_backwards(section, animation, component, block.first, block.last):
            return True
    return False


@contextmanager
def _showing(sequence: editor.LevelSequence) -> Iterator[None]:
    """Control Rig evaluates through whichever sequence is open."""
    before = editor.root_sequence()
    frame = editor.playhead() if before else 0
    editor.show_sequence(sequence)
    try:
        yield
    finally:
        if before:
            editor.show_sequence(before)
            editor.move_playhead(frame)
        else:
            editor.close_sequence()
