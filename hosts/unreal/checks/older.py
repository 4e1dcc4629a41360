"""Type-checks the plugin against the stubs of an older Unreal.

    python checks/older.py FOLDER SOURCE

FOLDER has that version's `unreal-stub` package in `published`, and SOURCE is the plugin's package. A copy of it is
checked, in which each feature test that fails in that version reads `False`. So a newer call passes only behind one.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import stubs

FEATURE_TEST = re.compile(r'hasattr\(\s*unreal\.(\w+),\s*"(\w+)"\s*\)')


def has_method(classes: dict[str, Any], owner: str, method: str) -> bool:
    while owner in classes:
        if method in classes[owner]["methods"]:
            return True
        owner = classes[owner]["base"]
    return False


def without_newer_features(source: str, classes: dict[str, Any]) -> str:
    return FEATURE_TEST.sub(lambda test: test[0] if has_method(classes, test[1], test[2]) else "False", source)


def main(folder: Path, source: Path) -> int:
    stubs.write(folder / "published" / "unreal" / "unreal.py", folder / "stubs")
    classes = json.loads((folder / "stubs" / "api.json").read_text("utf-8"))["classes"]
    search = os.pathsep.join(map(str, [folder / "stubs", Path(__file__).resolve().parents[2] / "python"]))
    with tempfile.TemporaryDirectory() as scratch:
        for path in Path(shutil.copytree(source, Path(scratch, source.name))).rglob("*.py"):
            path.write_text(without_newer_features(path.read_text("utf-8"), classes), "utf-8")
        command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", source.name]
        environment = os.environ | {"MYPYPATH": search, "MYPY_CACHE_DIR": str(folder / "mypy-cache")}
        return subprocess.run(command, cwd=scratch, env=environment).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()))
