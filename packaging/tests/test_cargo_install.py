import json
import os
import shutil
from pathlib import Path

import pytest
from support import MAIN_JOB, ROOT, call, read_back

pytestmark = pytest.mark.slow


def commit_a_copy(folder):
    """Of the files as they are, so that uncommitted work and shallow clones are tested too."""
    for name in call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "--all"], ["commit", "--message=Copy"]):
        call(*git, *step)


def without_targets():
    return {name: value for name, value in os.environ.items() if name != "CARGO_TARGET_DIR"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source, root = tmp_path_factory.mktemp(f"kinegraph-{os.getpid()}-"), tmp_path_factory.mktemp("root")
    commit_a_copy(source)
    workspace = json.loads(call("cargo", "metadata", "--no-deps", "--format-version=1", cwd=ROOT))
    # The checkout's compiled dependencies are reused. Our own crates get a setting of their own, or else cargo would
    # write them over the checkout's and then take those for fresh.
    apart = [f"--config=profile.release.package.{it['name']}.codegen-units=17" for it in workspace["packages"]]
    environment = without_targets() | {"CARGO_BUILD_BUILD_DIR": workspace["build_directory"]}
    try:
        call(
            "cargo", "install", "--locked", "--git", source.as_uri(), "--root", root, *apart, cwd=root, env=environment
        )
    finally:
        # With every copy of the source gone, the program cannot lean on one.
        clones = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "git").glob(f"*/{source.name}-*")
        for folder in [source, *clones]:
            shutil.rmtree(folder)
    assert os.listdir(root / "bin") == ["kinegraph"]
    return root / "bin" / "kinegraph"


def test_it_runs_the_main_job(program, user, tmp_path):
    user(program, *MAIN_JOB)
    read_back(tmp_path / "shot.glb")


def test_it_makes_a_custom_node_that_builds_and_runs(program, user, tmp_path):
    user(program, "new-node", "lift")
    environment = {name: value for name, value in without_targets().items() if name != "CARGO_BUILD_BUILD_DIR"}
    call("cargo", "build", "--offline", cwd=tmp_path / "lift", env=environment)
    report = json.loads(user(program, "run", "lift/try.toml", "--plugins", "lift", "--json"))
    assert report["nodes"]["custom"]["status"] == "ran"
    assert (tmp_path / "lift" / "out" / "try.glb").read_bytes().startswith(b"glTF")
