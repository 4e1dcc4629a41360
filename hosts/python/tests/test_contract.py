"""The header, the Rust and the bindings say the same, and every route to the engine gives the same bytes."""

import ctypes
import importlib
import pkgutil
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import PurePosixPath

import kinegraph
import pytest
import rigs
from conftest import FFI
from kinegraph import Beat, PathGuide, Shot, _library

C_TYPES = {"double": "f64", "float": "f32", "size_t": "usize", "bool": "bool", "char": "char"}
C_TYPES |= {f"{sign}int{bits}_t": f"{sign or 'i'}{bits}" for sign in ("", "u") for bits in (8, 32, 64)}


def header():
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in FFI.glob("include/*.h")), flags=re.S)


def declared():
    """Each function's arguments, as Rust's names for the types with a star for each pointer."""
    text, types = header(), dict(C_TYPES)
    for _ in range(2):
        for base, names in re.findall(r"typedef (\w+) ([\w, ]+);", text):
            types |= {name.strip(): types.get(base) for name in names.split(",")}

    def argument(written):
        base = re.search(r"\w+", written.replace("const", ""))[0]
        return types.get(base, base.removeprefix("Kg")) + "*" * (written.count("*") + written.count("["))

    found = re.findall(r"\b(kg_\w+)\(([^)]*)\);", text)
    return {name: [argument(it) for it in arguments.split(",") if it != "void"] for name, arguments in found}


def implemented():
    def argument(written):
        outer, _, inner = written.strip().removesuffix(">").partition("<")
        if outer in ("Items", "Buffer", "Out"):
            return argument(inner) + "*"
        return {"Handle": "u64", "Text": "char*", "OutText": "char**", "Space": "i32"}.get(outer, outer)

    text = "".join(path.read_text() for path in FFI.glob("src/**/*.rs"))
    found = re.findall(r'extern "C" fn (kg_\w+)\((.*?)\) ->', text, flags=re.S)
    return {name: [argument(it) for it in re.findall(r"\w: ([^,]+)", arguments)] for name, arguments in found}


def test_the_header_declares_exactly_what_the_library_exports():
    assert len(declared()) > 40
    assert declared() == implemented()
    library = ctypes.CDLL(kinegraph.library_path())
    assert [name for name in declared() if not hasattr(library, name)] == []


def surface():
    calls = [f"{name}({', '.join(arguments)})" for name, arguments in declared().items()]
    return {*calls, *re.findall(r"KG_\w+ = \d+", header())}


def test_nothing_of_the_first_version_is_changed_or_removed():
    assert set((FFI.parents[1] / "tests/frozen/host-api-1.txt").read_text().splitlines()) - surface() == set()


def test_the_bindings_match_the_header():
    for module in pkgutil.walk_packages(kinegraph.__path__, "kinegraph."):
        importlib.import_module(module.name)

    def fits(kind, written):
        if kind in (ctypes.c_void_p, ctypes.c_char_p):
            return written.endswith("*") and (written == "char*") == (kind is ctypes.c_char_p)
        name = {"f64": "double", "f32": "float", "usize": "size_t", "bool": "bool"}.get(written)
        return issubclass(kind, getattr(ctypes, "c_" + (name or re.sub("^(?:i|(u))", r"\1int", written))))

    functions = declared()
    for name, (kinds, result) in _library.SIGNATURES.items():
        written = functions[name][:-1] + [functions[name][-1].removesuffix("*")] if result else functions[name]
        assert all(fits(*pair) for pair in zip([*kinds, result] if result else kinds, written, strict=True)), name


def test_the_header_is_also_cpp():
    subprocess.run(["c++", "-fsyntax-only", "-Wall", "-Werror", "-x", "c++", FFI / "include/kinegraph.h"], check=True)


@pytest.mark.parametrize("arguments", [("session", "3"), ("generate",)])
def test_a_c_program_drives_the_library(drive, execute, tmp_path, arguments):
    execute(drive, arguments[0], tmp_path, *arguments[1:])


def test_one_graph_gives_identical_bytes_through_python_c_and_the_command_line(graph, program, drive, execute):
    """Each has its own cache. Python runs on values from memory, and the others on the files that it then saved."""
    walk = Beat("walk", 1, guides=[PathGuide([[0, 0], [0.2, 1]])])
    shot = Shot([walk, Beat(clip=rigs.glide())], character=rigs.hero(), props={"mat": rigs.mat()}, root_motion="world")
    shot.write(graph)
    outputs = [graph.path.with_name(f"out.{extension}") for extension in ("glb", "fbx", "bvh", "npz")]
    for output in outputs:
        graph.add(output.suffix[1:], "Export", clip=shot.result, path=output.name)

    def collect():
        written = [output.read_bytes() for output in outputs]
        for output in outputs:
            output.unlink()
        return written

    transforms = graph.run().clip(shot.result).transforms().tobytes()
    from_python = collect()
    assert list(graph.path.parent.iterdir()) == []
    graph.save()
    execute(program, "run", graph.path)
    assert collect() == from_python
    execute(drive, "run", graph.path, shot.result, graph.path.with_name("floats"))
    assert collect() == from_python
    assert graph.path.with_name("floats").read_bytes() == transforms


SCRIPT = "import {0} as k; print(k.library_path(), k.Character.mannequin().bone_map['hips']); kept = k.Engine()"


def test_the_wheel_installs_by_itself_and_holds_the_library(execute, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    execute(*pip, "wheel", "--no-index", "--no-build-isolation", "--wheel-dir", tmp_path, FFI.parent / "python")
    (wheel,) = tmp_path.glob(f"kinegraph-{kinegraph.version()}-py3-none-*.whl")
    assert "kinegraph/py.typed" in zipfile.ZipFile(wheel).namelist()
    execute(*pip, "install", "--no-index", "--target", tmp_path / "site", wheel)
    # With no site-packages, and then inside another package, as the editors carry it.
    python, alone = [sys.executable, "-S", "-P", "-c"], {"KINEGRAPH_LIBRARY": "", "PYTHONPATH": str(tmp_path / "site")}
    assert str(tmp_path / "site/kinegraph") in execute(*python, SCRIPT.format("kinegraph"), **alone)
    shutil.move(tmp_path / "site/kinegraph", tmp_path / "site/my addon ü/engine")
    script = SCRIPT.replace("import {0} as k", "import importlib; k = importlib.import_module('my addon ü.engine')")
    assert "my addon ü" in execute(*python, script, **alone)


def test_a_missing_library_is_a_clear_error(execute):
    script = "import kinegraph as k\ntry: k.Engine()\nexcept k.KinegraphError as error: print(error)"
    assert "cannot load the Kinegraph library /nowhere" in execute(
        sys.executable, "-c", script, KINEGRAPH_LIBRARY="/nowhere"
    )


@pytest.mark.parametrize(
    ("reason", "fix"),
    [
        (
            "code signature not valid for use in process: library load disallowed by system policy",
            "run `xattr -d com.apple.quarantine '/My Plugins/libkinegraph.dylib'` in Terminal",
        ),
        ("mach-o file, but is an incompatible architecture", "install the build for this platform"),
    ],
    ids=["quarantined", "another processor"],
)
def test_a_library_that_macos_refuses_gets_the_fix_for_its_reason(monkeypatch, reason, fix):
    def refuse(path):
        raise OSError(f"dlopen({path}, 0x0006): tried: '{path}' ({reason})")

    monkeypatch.setattr(_library, "library_path", lambda: PurePosixPath("/My Plugins/libkinegraph.dylib"))
    monkeypatch.setattr(ctypes, "CDLL", refuse)
    with pytest.raises(kinegraph.KinegraphError) as refusal:
        # Past the cache, which may hold the real library.
        _library._library.__wrapped__()
    message = str(refusal.value)
    assert reason in message and fix in message
    assert ("xattr" in message) != ("this platform" in message)
