"""A shot from its graph to its assets, sections and takes."""

import os
from collections.abc import Callable

from kinegraph import Engine, PathGuide, ReachGuide, Shot

from . import editor, marks, moving_props, pins, takes
from .body import Body
from .publishing import Findings, review, write_clip
from .records import Refused, Transform
from .runner import Work, evaluate
from .scenery import Scenery
from .shot_file import ShotFile
from .stage import Stage, body_component
from .timing import BEAT_FPS


def load_mesh(file: ShotFile) -> editor.Mesh:
    if mesh := editor.load(file.mesh, editor.Mesh):
        return mesh
    raise Refused(f"The mesh of {file.name}, {file.mesh}, is gone. Choose another in Edit Shot.")


def require_writable(file: ShotFile) -> None:
    """Version control often keeps files read-only, and that is better found before the work than after."""
    for path in (file.path, *([] if file.source else [file.graph_path])):
        if path.exists() and not os.access(path, os.W_OK):
            raise Refused(f"{path} is read-only. Check it out, and try again.")


def _layout(file: ShotFile) -> object:
    return file.start, [(block.first, block.last) for block in file.blocks]


class Production:
    """A shot that is open for editing. Its files change only when its assets do, so the two always agree."""

    def __init__(self, engine: Engine, file: ShotFile, *, is_new: bool = False) -> None:
        if file.source:
            raise Refused(f"{file.name} comes from {file.graph_path}. Edit that file, then choose Regenerate.")
        require_writable(file)
        self.engine, self.file = engine, file
        self.graph = engine.new(file.graph_path) if is_new else engine.open(file.graph_path)
        if not is_new and not self.graph.nodes():
            raise Refused("\n".join(fault.text for fault in self.graph.check()) or f"{file.graph_path} is empty.")
        self.shot = Shot.read(self.graph)

    def generate(self, *, reroll: str = "", on_written: Callable[[], object] | None = None) -> Work:
        file, shot = self.file, self.shot
        stage = Stage.of(file) if file.sequence else None
        if stage:
            stage.require_replaceable(file)
            if not file.marked and (placed := stage.placed_blocks(file)):
                # It stays where the animator has dragged it.
                file.start = placed[0][1].start - placed[0][1].offset
            file.mesh = editor.path_of(editor.mesh_of(stage.component))
        layout = _layout(file)
        prompts = stage.prompts() if stage and file.marked else []
        if prompts:
            shot.beats = marks.beats_for(prompts, shot.beats, self.engine.node_types()["Prompt"])
            file.start = prompts[0].start
        if not shot.beats:
            raise Refused("The shot has no beats. Add one.")
        body = Body(load_mesh(file))
        scenery = Scenery(file, body, self._origin(stage), moving_props.homes(file, stage.sequence) if stage else None)
        scenery.refresh(shot)
        yield from pins.apply(self.engine, file, shot, body)
        shot.character, shot.fps, shot.check = body.character, file.fps, True
        shot.root_motion = "world" if file.root_motion == "world" else "in-place"
        shot.write(self.graph)
        if reroll:
            shot.reroll(self.graph, reroll)

        check = shot.check_node or ""
        job = yield from evaluate(self.graph, shot.result, check)
        if (findings := review(job, [check])) is None:
            return
        if stage:
            # The animator has gone on working meanwhile.
            stage = Stage.of(file)
            stage.require_replaceable(file)
        self.graph.save()
        try:
            clip, travels = job.clip(shot.result), shot.root_motion == "world"
            animation, file.blocks = write_clip(file, body, clip, shot.beats, findings, travels=travels)
        finally:
            file.save()
        if on_written:
            on_written()
        self._warn(findings, prompts)
        if stage:
            stage.place(file, animation, moved=_layout(file) != layout)
            moving_props.key(file, stage.sequence, scenery, clip)
            findings.warnings += stage.rivals(file)
        findings.show()
        if stage and file.auto_bake:
            yield from takes.bake(stage, file, takes.unbaked_blocks(stage, file))

    def lock(self, beat_id: str) -> Work:
        beat = self.shot.beat(beat_id)
        if not beat.locked:
            job = (yield from evaluate(self.graph, beat_id)).require_success()
            self.shot.lock(self.graph, beat_id)
            self.graph.save()
            if job.reports[beat_id].status == "ran":
                # It was not in the cache, so the assets may show something else.
                yield from self.generate()
        editor.show_status(f"`{beat.text}` is locked", 5.0)

    def _origin(self, stage: Stage | None) -> Transform:
        """A shot made for a mesh asset, with no actor, stands at the world's origin."""
        if stage:
            return editor.placement_of(stage.component)
        if not (self.file.actor and self.file.actors):
            return Transform()
        actor = editor.find_actor(self.file.actor)
        if component := actor and body_component(actor):
            return editor.placement_of(component)
        raise Refused(f"The props and guides are placed around {self.file.actor}, which is not in the open level.")

    def _warn(self, findings: Findings, prompts: list[marks.Prompt]) -> None:
        for beat in self.shot.beats:
            if beat.mirror and any(isinstance(guide, PathGuide | ReachGuide) for guide in beat.guides):
                findings.warnings.append(f"`{beat.text}` is mirrored, and its path and reach targets with it.")
        for prompt, block in zip(prompts, self.file.blocks, strict=False):
            if abs(self.file.start + block.last / self.file.fps - prompt.end) > 2.5 / BEAT_FPS:
                findings.warnings.append(
                    f"`{block.label}` does not end on its mark. A locked beat keeps its length: unlock it to fit."
                )
                break
