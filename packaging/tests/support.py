import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
KINEGRAPH = os.environ["KINEGRAPH"]
MAIN_JOB = ["generate", "walk forward", "jump", "wave", "-o", "shot.glb"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def tool(name, how_to_install):
    if path := shutil.which(name):
        return path
    stop = pytest.fail if os.environ.get("KINEGRAPH_REQUIRE_TOOLS") == "1" else pytest.skip
    stop(f"{name} is missing: {how_to_install}")


def read_back(shot):
    """Blender must see the main job's walk, jump and wave."""
    script, readers = Path(__file__).with_name("in_blender.py"), {"PYTHONPATH": str(ROOT / "tests" / "readers")}
    assert "as asked" in call(os.environ["BLENDER_PYTHON"], "-B", script, shot, env=os.environ | readers, timeout=300)
