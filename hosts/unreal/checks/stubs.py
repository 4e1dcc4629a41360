"""Turns the published `unreal-stub` package into a stub that mypy can check against.

    python checks/stubs.py FOLDER

writes `unreal.pyi` there, and `api.json` for the tests' stand-in. The package cannot be used as it is: one class has a
syntax error, and its types are narrower than what the editor accepts. Property names are only in its docstrings, so
they become `Literal` overloads of `get_editor_property` and `set_editor_property`.
"""

import ast
import json
import re
import sys
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path

EDITOR = Path(__file__).parents[1] / "kinegraph_unreal" / "editor"
DOCSTRING = re.compile(r'^ +r""".*?"""\n', re.MULTILINE | re.DOTALL)
MEMBER = re.compile(r"^(?:    @(\S+)\n)?    (def (\w+)\(.*):\n(?:        r\"\"\"((?s:.*?))\"\"\"\n)?", re.MULTILINE)
PROPERTY = re.compile(r"^    - ``(\w+)`` \((.+?)\):  \[(Read-Write|Read-Only)\]", re.MULTILINE)
BY_NAME = re.compile(r"^    def [gs]et_editor_propert(?:y|ies)\(.*\n        \.\.\.\n", re.MULTILINE)
# The package has the source of these, with no types.
GENERATORS = """
def uvalue(val: int, meta: Optional[Dict[str, str]] = None) -> object: ...
def uproperty(type: Union[type, Array[Any]], meta: Optional[Dict[str, str]] = None) -> object: ...
"""


@dataclass
class Class:
    base: str
    # By name: the `def` line, its decorator, and whether it is deprecated.
    methods: dict[str, tuple[str, str, bool]] = field(default_factory=dict)
    # By name: the type, and whether it can be written.
    attributes: dict[str, tuple[str, bool]] = field(default_factory=dict)
    properties: dict[str, tuple[str, bool]] = field(default_factory=dict)
    constants: list[str] = field(default_factory=list)


def describe(source: str) -> Class:
    header = re.match(r"class \w+\((\w+)", source)
    described = Class(header.group(1) if header else "object")
    for decorator, line, name, documentation in MEMBER.findall(source):
        if decorator == "property":
            described.attributes[name] = (line.rpartition("-> ")[2], False)
        elif decorator.endswith(".setter"):
            described.attributes[name] = (described.attributes[name][0], True)
        else:
            described.methods[name] = (line, decorator, "deprecated:" in documentation)
    described.properties = {name: (kind, access == "Read-Write") for name, kind, access in PROPERTY.findall(source)}
    described.constants = re.findall(r"^    ([A-Z][A-Z0-9_]*): ", source, re.MULTILINE)
    return described


def widen(definition: re.Match[str]) -> str:
    """The editor converts arguments, so parameters accept more than they say. Results are left exact."""
    parameters = re.sub(r": (Name|Text)\b", r": Union[\1, str]", definition[1])
    parameters = re.sub(r": Class\b", ": Union[Class, type]", parameters)
    return parameters.replace(": Array[", ": Iterable[") + definition[2]


def property_overloads(described: Class, classes: dict[str, Class]) -> str:
    plain = {"bool": "bool", "str": "str", "float": "float", "double": "float", "int32": "int"}
    getters, setters = [], []
    for name, (kind, writable) in described.properties.items():
        hint = kind if kind in classes else plain.get(kind, "object")
        getters.append(f"get_editor_property(self, name: Literal['{name}']) -> {hint}")
        if writable:
            mode = "notify_mode: PropertyAccessChangeNotifyMode = ..."
            setters.append(f"set_editor_property(self, name: Literal['{name}'], value: {hint}, {mode}) -> None")
    return "".join(
        ("    @overload\n" if len(group) > 1 else "") + f"    def {signature}: ...\n"
        for group in (getters, setters)
        for signature in group
    )


def with_bases(names: set[str], classes: dict[str, Class]) -> set[str]:
    found = set(names)
    for name in names:
        while (name := classes[name].base) in classes:
            found.add(name)
    return found


def reachable(names: set[str], sources: dict[str, str], classes: dict[str, Class]) -> set[str]:
    """The named classes and those that their members mention."""
    near = with_bases(names, classes)
    mentioned = {word for name in near for word in re.findall(r"\b[A-Z]\w+", sources[name]) if word in classes}
    return with_bases(near | mentioned, classes)


def repair(published: str, used: set[str]) -> tuple[str, dict[str, object]]:
    """Gives the stub and the API's description. Classes far from the `used` names are emptied, to keep mypy quick."""
    head, _, body = published.partition("##### Glue Code #####")
    body = body.partition("##### Additional Code #####")[0]
    blocks = re.split(r"^(?=class |def )", body, flags=re.MULTILINE)[1:]
    named = [(re.split(r"\W", block, maxsplit=2)[1], block) for block in blocks]
    classes = {name: describe(block) for name, block in named if block.startswith("class")}
    bare = {name: DOCSTRING.sub("", block) for name, block in named}
    # Without these it would be abstract.
    bare["Array"] += "    def __len__(self) -> int: ...\n    def __delitem__(self, index: int) -> None: ...\n"
    whole = reachable(used & classes.keys(), bare, classes) - {"ToolBarStyle"}

    parts = ["# mypy: ignore-errors\n", head, "from typing import Literal, overload\n", GENERATORS]
    for name, source in bare.items():
        if name not in classes:
            parts.append(source)
        elif name in whole:
            header, _, members = BY_NAME.sub("", source).partition("\n")
            overloads = property_overloads(classes[name], classes) if name in used else ""
            parts += [header, "\n    ...\n", overloads, members]
        else:
            parts.append(source.partition("\n")[0] + " ...\n")
    stub = re.sub(r"^( *def \w+\(.*)(\) -> .*)$", widen, "".join(parts), flags=re.MULTILINE)
    ast.parse(stub)

    functions = {name: source.partition(":\n")[0] for name, source in bare.items() if name not in classes}
    functions |= {line[4:].partition("(")[0]: line.removesuffix(": ...") for line in GENERATORS.strip().splitlines()}
    return stub, {"classes": {name: vars(each) for name, each in classes.items()}, "functions": functions}


def write(published: Path, folder: Path) -> None:
    calls = "".join(path.read_text("utf-8") for path in EDITOR.glob("*.py"))
    stub, api = repair(published.read_text("utf-8-sig"), set(re.findall(r"\bunreal\.(\w+)", calls)))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (("unreal.pyi", stub), ("api.json", json.dumps(api))):
        path = folder / name
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")


if __name__ == "__main__":
    write(Path(str(distribution("unreal-stub").locate_file("unreal/unreal.py"))), Path(sys.argv[1]))
