"""Builds the wheel: the package, and the library from cargo or from `KINEGRAPH_LIBRARY`.

It is a PEP 517 backend that needs nothing installed, so `pip wheel hosts/python` works with no network.
"""

import base64
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

from kinegraph._library import FILE_NAME

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def _library() -> Path:
    if given := os.environ.get("KINEGRAPH_LIBRARY"):
        return Path(given)
    build = ["cargo", "build", "--release", "--locked", "--workspace", "--lib"]
    build.append("--message-format=json-render-diagnostics")
    messages = subprocess.run(build, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    made = (Path(name) for message in messages for name in json.loads(message).get("filenames", ()))
    return next(path for path in made if path.name == FILE_NAME)


def _platform() -> str:
    # A Python for macOS may be built for both processors, and the library is not.
    name = f"macosx-11.0-{platform.machine()}" if sys.platform == "darwin" else sysconfig.get_platform()
    return re.sub(r"[-.]", "_", name)


def _metadata(version: str) -> str:
    project = tomllib.loads((HERE / "pyproject.toml").read_text("utf-8"))["project"]
    return (
        f"Metadata-Version: 2.4\nName: {project['name']}\nVersion: {version}\nSummary: {project['description']}\n"
        f"License-Expression: {project['license']}\nRequires-Python: {project['requires-python']}\n"
    )


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """The library is loaded with ctypes, so one wheel serves every Python on its platform."""
    version = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]
    tag = f"py3-none-{_platform()}"
    info = f"kinegraph-{version}.dist-info"
    sources = [*sorted((HERE / "kinegraph").rglob("*.py")), HERE / "kinegraph" / "py.typed"]
    files = {path.relative_to(HERE).as_posix(): path.read_bytes() for path in sources}
    files[f"kinegraph/{FILE_NAME}"] = _library().read_bytes()
    notices = [*sorted(ROOT.glob("LICENSE-*")), ROOT / "NOTICE"]
    files |= {f"{info}/licenses/{path.name}": path.read_bytes() for path in notices}
    files[f"{info}/METADATA"] = _metadata(version).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: kinegraph\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = ("".join(_record(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()
    name = f"kinegraph-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
        for path, content in files.items():
            # A ZipInfo has a fixed date, so equal sources give an equal wheel.
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return name
