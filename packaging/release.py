#!/usr/bin/env python3
"""Builds the release archive for this machine's platform, and prints its path.

The program and the library are built with cargo, unless KINEGRAPH and KINEGRAPH_LIBRARY name ones that are.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SYSTEM, PROGRAM, SHARED = {
    "win32": ("windows", "kinegraph.exe", "{}.dll"),
    "darwin": ("macos", "kinegraph", "lib{}.dylib"),
}.get(sys.platform, ("linux", "kinegraph", "lib{}.so"))
LIBRARY = SHARED.format("kinegraph")
COMPLETIONS = {
    "bash": "kinegraph.bash",
    "zsh": "_kinegraph",
    "fish": "kinegraph.fish",
    "powershell": "kinegraph.ps1",
    "elvish": "kinegraph.elv",
}
# These keep their places, so that the links between the pages hold.
PAGES = ["README.md", "NOTICE", "LICENSE-MIT", "LICENSE-APACHE", "models/README.md", "animation/rig/prior/README.md"]


def call(*command: str | Path, **variables: str) -> str:
    environment = os.environ | {"PYTHONUTF8": "1"} | variables
    return subprocess.check_output(command, cwd=ROOT, env=environment, encoding="utf-8")


def built(variable: str, selection: str, name: str) -> Path:
    if given := os.environ.get(variable):
        return Path(given).resolve(strict=True)
    # One at a time, since on Windows both linkers would write kinegraph.pdb.
    build = ["cargo", "build", "--release", "--locked", "--workspace", selection]
    messages = call(*build, "--message-format=json-render-diagnostics").splitlines()
    made = (Path(file) for message in messages for file in json.loads(message).get("filenames", ()))
    return next(path for path in made if path.name == name)


def copy(source: Path, target: Path, mode: int = 0o644) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    target.chmod(mode)


def add_binaries(tree: Path) -> None:
    copy(built("KINEGRAPH", "--bins", PROGRAM), tree / "bin" / PROGRAM, 0o755)
    library = built("KINEGRAPH_LIBRARY", "--lib", LIBRARY)
    copy(library, tree / "lib" / LIBRARY, 0o755)
    # What a linker on Windows needs beside the DLL.
    for stub in library.parent.glob(f"{LIBRARY}.lib"):
        copy(stub, tree / "lib" / stub.name)
    if SYSTEM == "macos":
        # Otherwise a program that links to it would look for it in this machine's build folder.
        call("install_name_tool", "-id", f"@rpath/{LIBRARY}", tree / "lib" / LIBRARY)
    for header in [*ROOT.glob("hosts/ffi/include/*.h"), *ROOT.glob("nodes/sdk/include/*.h")]:
        copy(header, tree / "include" / header.name)


def add_onnx_runtime(tree: Path, source: str, scratch: Path) -> None:
    """`source` is a wheel, or empty for the release that the tests use."""
    if not source:
        pinned = re.findall(r"(?m)^onnxruntime==\S+", (ROOT / "models/train/requirements.txt").read_text("utf-8"))
        call(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--dest", scratch, *pinned)
        source = str(next(scratch.glob("onnxruntime-*.whl")))
    if not zipfile.is_zipfile(source):
        raise ValueError(f"{source} is not a wheel; get one with `pip download onnxruntime`")
    with zipfile.ZipFile(source) as wheel:
        for member in wheel.namelist():
            found = re.fullmatch(r"onnxruntime/capi/(\w+)[.\d]*(\.so|\.dylib|\.dll)[.\d]*", member)
            if found and "pybind" not in member:
                # The program looks for the name without its version.
                (tree / "bin" / (found[1] + found[2])).write_bytes(wheel.read(member))
        report = json.loads(call(tree / "bin" / PROGRAM, "doctor", "--json", ORT_DYLIB_PATH=""))
        backend = next(it for it in report["backends"] if it["name"] == "ONNX Runtime")
        if not (tree / "bin" / SHARED.format("onnxruntime")).exists() or not backend["available"]:
            raise ValueError(f"{source} holds no ONNX Runtime that runs on this machine: {backend['detail']}")
        for notice in ("LICENSE", "ThirdPartyNotices.txt"):
            (tree / "licenses" / f"onnxruntime-{notice}").write_bytes(wheel.read(f"onnxruntime/{notice}"))


def add_hosts(tree: Path) -> None:
    def python(*arguments: str | Path) -> None:
        call(sys.executable, *arguments, KINEGRAPH_LIBRARY=str(tree / "lib" / LIBRARY))

    python("hosts/python/build", tree / "python")
    python("hosts/unreal/build", tree / "unreal")
    python("hosts/blender/build")
    copy(ROOT / "dist" / "kinegraph-blender.zip", tree / "blender" / "kinegraph-blender.zip")


def add_documents(tree: Path) -> None:
    for page in PAGES:
        copy(ROOT / page, tree / page)
    for folder in ("docs", "graphs"):
        shutil.copytree(ROOT / folder, tree / folder, ignore=shutil.ignore_patterns("out", ".*"))
    (tree / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (tree / "completions" / name).write_bytes(call(tree / "bin" / PROGRAM, "completions", shell).encode())
    (tree / "licenses").mkdir()
    (tree / "licenses" / "crates.txt").write_bytes(crate_licences().encode())


def linked_crates() -> list[dict[str, Any]]:
    listed = call("cargo", "tree", "--locked", "--workspace", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in listed.splitlines()}
    host = call("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(call("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    return [it for it in metadata["packages"] if it["source"] and (it["name"], f"v{it['version']}") in linked]


def crate_licences() -> str:
    """Lists the crates, and then gives each distinct licence file once."""
    lines, holders = ["The program and the library are built with these crates.", ""], dict[str, list[str]]()
    for crate in linked_crates():
        name = f"{crate['name']} {crate['version']}"
        lines.append(" | ".join(filter(None, [name, crate["license"], crate["repository"], *crate["authors"]])))
        folder = Path(crate["manifest_path"]).parent
        # One level down too, where a crate keeps the C library that it wraps.
        for path in sorted([*folder.glob("*"), *folder.glob("*/*")]):
            if re.search(r"licen[cs]e|^copying|^notice", path.name.lower()) and path.is_file() and path.suffix != ".rs":
                holders.setdefault(path.read_text("utf-8", "replace").strip(), []).append(name)
    for text, names in holders.items():
        lines += ["", "=" * 80, *dict.fromkeys(names), "-" * 80, text]
    return "\n".join(lines) + "\n"


def pack(tree: Path) -> Path:
    def ownerless(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
        entry.mode = 0o755 if entry.mode & 0o100 else 0o644
        return entry

    if SYSTEM == "windows":
        return Path(shutil.make_archive(str(tree), "zip", tree.parent, tree.name))
    path = tree.with_name(f"{tree.name}.tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(tree, tree.name, filter=ownerless)
    return path


def release(folder: Path, onnx_runtime: str | None) -> Path:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine())
    name = f"kinegraph-{version}-{SYSTEM}-{processor}" + ("" if onnx_runtime is None else "-onnxruntime")
    folder.mkdir(parents=True, exist_ok=True)
    # Beside the result, so that the archive arrives whole, by a rename.
    with tempfile.TemporaryDirectory(prefix=".release-", dir=folder) as scratch:
        tree = Path(scratch, name)
        add_binaries(tree)
        add_documents(tree)
        if onnx_runtime is not None:
            add_onnx_runtime(tree, onnx_runtime, Path(scratch))
        add_hosts(tree)
        archive = pack(tree)
        return archive.replace(folder / archive.name)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER", help="by default dist/")
    parser.add_argument(
        "--onnx-runtime", nargs="?", const="", metavar="WHEEL", help="add it, from this wheel or one that pip downloads"
    )
    arguments = parser.parse_args()
    try:
        print(release(arguments.output.resolve(), arguments.onnx_runtime))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
