import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import MAIN_JOB, ROOT, call, read_back

pytestmark = pytest.mark.slow

RELEASE = [sys.executable, ROOT / "packaging" / "release.py"]
RUN_GRAPH = """import kinegraph
print(kinegraph.__file__)
with kinegraph.Engine() as engine:
    engine.open("shot.toml").run()
"""


def unpacked(tmp_path_factory, *options):
    output, place = tmp_path_factory.mktemp("output"), tmp_path_factory.mktemp("apps") / "Mes outils é"
    archive = call(*RELEASE, "--output", output, *options).strip()
    assert [str(path) for path in output.iterdir()] == [archive]
    place.mkdir()
    call("tar", "-xf", archive, "-C", place)
    os.remove(archive)
    (tree,) = place.iterdir()
    return tree


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return unpacked(tmp_path_factory)


def default_backend(user, program):
    backends = json.loads(user(program, "doctor", "--json"))["backends"]
    return next(it["name"] for it in backends if "the default" in it["detail"])


def test_the_program_runs_the_main_job(plain, user, tmp_path):
    program = plain / "bin" / "kinegraph"
    assert default_backend(user, program) == "rten"
    user(program, *MAIN_JOB)
    read_back(tmp_path / "shot.glb")
    assert f"{ROOT}/".encode() not in program.read_bytes()


def test_onnx_runtime_is_found_beside_the_program_even_through_a_link(tmp_path_factory, user, tmp_path):
    tree = unpacked(tmp_path_factory, "--onnx-runtime")
    link = tmp_path_factory.mktemp("bin") / "kinegraph"
    link.symlink_to(tree / "bin" / "kinegraph")
    assert default_backend(user, link) == "ONNX Runtime"
    user(link, *MAIN_JOB, "--set", "beat1.backend=ort")
    read_back(tmp_path / "shot.glb")
    assert "Microsoft" in (tree / "licenses" / "onnxruntime-LICENSE").read_text()
    assert (tree / "licenses" / "onnxruntime-ThirdPartyNotices.txt").stat().st_size > 0


def test_a_wheel_for_another_platform_is_refused_and_leaves_nothing(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.whl", "w") as wheel:
        wheel.writestr("onnxruntime/capi/onnxruntime.dll", "MZ")
    options = ["--output", tmp_path / "output", "--onnx-runtime", tmp_path / "other.whl"]
    done = subprocess.run([*RELEASE, *options], capture_output=True, text=True)
    assert done.returncode == 1 and "other.whl holds no ONNX Runtime" in done.stderr
    assert not any((tmp_path / "output").iterdir())


@pytest.mark.parametrize("host", ["python", "blender", "unreal"])
def test_each_hosts_package_gives_the_programs_bytes(plain, user, tmp_path, tmp_path_factory, host):
    user(plain / "bin" / "kinegraph", *MAIN_JOB, "--save-graph", "shot.toml")
    expected = (tmp_path / "shot.glb").read_bytes()
    (tmp_path / "shot.glb").unlink()
    (package,) = (plain / host).iterdir()
    place, python, variables = tmp_path_factory.mktemp(host), sys.executable, {}
    if host == "python":
        user(python, "-m", "venv", place)
        python = place / "bin" / "python"
        user(python, "-m", "pip", "install", "--no-index", package)
    elif host == "blender":
        shutil.unpack_archive(package, place)
        variables = {"PYTHONPATH": str(place)}
        assert (place / "blender_manifest.toml").exists()
    else:
        shutil.copytree(package, place, dirs_exist_ok=True)
        variables = {"PYTHONPATH": str(place / "Content" / "Python")}
        assert (place / "Kinegraph.uplugin").exists()
    assert user(python, "-c", RUN_GRAPH, KINEGRAPH_CACHE=str(place / "cache"), **variables).startswith(str(place))
    assert (tmp_path / "shot.glb").read_bytes() == expected
    assert [path.read_bytes() for path in place.rglob("NOTICE")].count((ROOT / "NOTICE").read_bytes()) == 1


def test_the_manuals_c_program_builds_against_the_headers_and_library(plain, user, tmp_path):
    (source,) = re.findall(r"```c\n(.*?)```", (plain / "docs" / "host-api.md").read_text(), re.DOTALL)
    (tmp_path / "host.c").write_text('#include "kinegraph_node.h"\n' + source)
    user("cc", "-I", plain / "include", "host.c", "-L", plain / "lib", "-lkinegraph", f"-Wl,-rpath,{plain / 'lib'}")
    assert user("./a.out").startswith("60 frames")


def test_the_examples_run_where_they_are(plain, user):
    user(plain / "bin" / "kinegraph", "run", plain / "graphs" / "take_cover.toml")
    assert list((plain / "graphs" / "out").rglob("*.glb"))
    for graph in (ROOT / "graphs").rglob("*.toml"):
        user(plain / "bin" / "kinegraph", "check", plain / graph.relative_to(ROOT))


def test_it_holds_the_schema_the_completions_and_the_licences(plain, user):
    program = plain / "bin" / "kinegraph"
    assert (plain / "docs" / "graph.schema.json").read_text() == user(program, "schema")
    assert (plain / "completions" / "_kinegraph").read_text() == user(program, "completions", "zsh")
    assert {"LICENSE-MIT", "LICENSE-APACHE", "NOTICE", "README.md"} <= {path.name for path in plain.iterdir()}
    crates = (plain / "licenses" / "crates.txt").read_text()
    assert all(re.search(rf"(?m)^{name} \d\S* \| \w", crates) for name in ("ufbx", "rten", "wgpu", "clap"))
    assert "Mozilla Public License" in crates
