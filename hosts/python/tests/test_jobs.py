import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import rigs
from kinegraph import Engine, HandleError, InvalidGraphError, NodeError


def add_beat(graph, seconds=1, **fields):
    return graph.add("beat", "Diffuse", prompt=graph.add("said", "Prompt", text="wave", seconds=seconds), **fields)


def until_sampling(job):
    while "sampling" not in job.progress().label:
        assert not job.wait(0.002)


def statuses(job):
    return {name: report.status for name, report in job.reports.items()}


def test_edits_between_jobs_reach_the_results_the_text_and_the_file(engine, graph, tmp_path):
    graph.add("jog", "Import", path=str(Path(__file__).resolve().parents[3] / "graphs/clips/jog.bvh"))
    graph.add("cut", "Trim", clip="jog", end=1)
    first = graph.run()
    graph.set("cut", "end", 0.8)
    graph.set("cut", "start", 0.3)
    second = graph.run()
    assert statuses(second) == {"jog": "cached", "cut": "ran"}
    assert first.clip("cut").frame_count - second.clip("cut").frame_count == 15
    graph.set("cut", "end", 0.7)
    graph.save()
    assert graph.text.endswith("end = 0.7\nstart = 0.3\n")
    assert engine.open(tmp_path / "shot.toml").run().clip("cut").frame_count == graph.run().clip("cut").frame_count
    # An edit that leaves the graph invalid is kept too, and so is the one that puts it right.
    graph.set("cut", "start", 0.9)
    with pytest.raises(InvalidGraphError, match="end"):
        graph.start()
    graph.set("cut", "end", 1.4)
    assert graph.run().clip("cut").frame_count == second.clip("cut").frame_count


def test_progress_rises_while_the_graph_is_edited(graph):
    job, seen = graph.start(add_beat(graph, steps=30)), []
    graph.set("said", "seconds", 2)
    while not job.wait(0.001):
        seen.append(job.progress())
    fractions = [progress.fraction for progress in seen]
    assert fractions == sorted(fractions) and len(set(fractions)) > 3 and job.progress().fraction == 1
    assert "beat: sampling" in [progress.label for progress in seen]
    assert job.clip("beat").frame_count == 30 and job.clip("beat", fps=60).fps == 60


def test_a_cancelled_job_keeps_nothing(graph):
    job = graph.start(add_beat(graph, 30, steps=1000))
    until_sampling(job)
    job.cancel()
    assert job.cancelled and not job.succeeded
    with pytest.raises(NodeError, match="cancelled"):
        job.clip("beat")
    assert statuses(graph.start(may_run="nothing")) == {"said": "cached", "beat": "skipped"}


def test_closing_an_engine_stops_its_jobs_and_their_threads(tmp_path):
    threads = []
    # The first round may start the inference runtime's own threads, which last as long as the process.
    for _ in range(2):
        with Engine(cache=tmp_path) as engine:
            graph = engine.new(tmp_path / "shot.toml")
            job = graph.start(add_beat(graph, 30, steps=1000))
            until_sampling(job)
        assert job.wait(0) and job.cancelled
        # The system lists a thread for a moment after it is joined.
        time.sleep(0.2)
        threads.append(len(os.listdir("/proc/self/task")))
    assert threads[1] <= threads[0]
    with pytest.raises(HandleError):
        graph.nodes()


def test_a_script_can_end_while_a_job_runs(execute, tmp_path):
    script = f"""
import kinegraph
graph = kinegraph.Engine().new({str(tmp_path / "shot.toml")!r})
graph.add("beat", "Diffuse", prompt=graph.add("said", "Prompt", text="wave", seconds=30), steps=1000)
job = graph.start()
while "sampling" not in job.progress().label:
    assert not job.wait(0.01)
"""
    execute(sys.executable, "-c", script)


def test_the_cache_alone_can_answer(graph):
    graph.supply(graph.add("glide", "Import"), rigs.glide())
    graph.add("out", "Export", clip=graph.add("flipped", "Mirror", clip="glide"), path="out.bvh")
    with pytest.raises(NodeError, match="flipped: .*not in the cache"):
        graph.run(may_run="effects")
    graph.run("flipped")
    assert statuses(graph.start(may_run="nothing"))["out"] == "skipped"
    job = graph.run(may_run="effects")
    assert (statuses(job)["flipped"], job.reports["out"].files) == ("cached", [str(graph.path.with_name("out.bvh"))])


def test_a_failure_names_its_cause_and_spares_other_branches(graph):
    graph.add("flipped", "Mirror", clip=graph.add("lost", "Import", path="lost.bvh"))
    graph.add("hero", "Character")
    add_beat(graph, heading=90, after=graph.add("glide", "Import"))
    graph.supply("glide", rigs.glide())
    job = graph.start()
    with pytest.raises(NodeError, match="lost: cannot read .*lost.bvh"):
        job.clip("flipped")
    with pytest.raises(NodeError, match="does not give a clip"):
        job.clip("hero")
    assert len(job.errors) == 1 and job.character("hero").problem is None and job.consent_request is None
    assert any(warning.startswith("beat: `heading`") for warning in job.warnings)


def test_threads_can_share_a_graph(graph):
    graph.supply(graph.add("glide", "Import"), rigs.glide())

    def work(frames):
        name = graph.add(f"cut{frames}", "Trim", clip="glide", end=frames / 30)
        return graph.run(name).clip(name).frame_count - 1

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(1, 11))) == list(range(1, 11))
