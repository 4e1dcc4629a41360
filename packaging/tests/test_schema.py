"""The schema, in an independent validator, against `kinegraph check`."""

import json
import re
import subprocess
import tomllib

import pytest
from jsonschema import Draft7Validator
from support import KINEGRAPH, ROOT, call

SOURCES = """format = 1
nodes.clip = { type = "Import", path = "a.bvh" }
nodes.character = { type = "Character" }
nodes.prompt = { type = "Prompt", text = "wave" }
nodes.prop = { type = "Prop", path = "a.obj" }
nodes.guide = { type = "Path", points = [[0, 0], [1, 1]] }
"""
ODD_VALUES = [True, 0, 2, 2.0, 2.5, -1, 1e12, "", "text", "a/", [], [1, 2], [1, 2, 3], [1, 2, 3, 4], ["clip", 1]]
ODD_VALUES += [[[0, 0], [1, 1, 1]], [[0]], [[0, 0, 0, 0]], [[0, "1"]], [1, 2, 1e12], {}]
# What the schema can know. Links to missing nodes, and rules between parameters, are for `check` alone.
SHAPE_FAULTS = r"unknown param|needs the (param|input)|^`\S+` (is out of range|must (be|name|end) .*, (not|which) )"


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    """The probe plugin leaves a file in the working folder when it is loaded."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    library = tmp_path_factory.mktemp("plugins") / "probe.so"
    call("cc", "-shared", "-fPIC", "-I", ROOT / "nodes/sdk/include", ROOT / "tests/plugins/probe.c", "-o", library)
    return ["--plugins", library]


def validator(*options):
    schema = json.loads(call(KINEGRAPH, "schema", *options))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def check(folder, text, *options):
    (folder / "graph.toml").write_text(text)
    return subprocess.run([KINEGRAPH, "check", folder / "graph.toml", *options], capture_output=True, text=True)


def test_every_example_and_frozen_graph_passes():
    files = [*(ROOT / "graphs").rglob("*.toml"), *(ROOT / "tests" / "frozen").rglob("*.toml")]
    graphs = [graph for path in files if "nodes" in (graph := tomllib.loads(path.read_text("utf-8-sig")))]
    assert len(graphs) > 12
    committed = Draft7Validator(json.loads((ROOT / "docs" / "graph.schema.json").read_text()))
    for graph in graphs:
        committed.validate(graph)


def fitting_values(param):
    if param["choices"]:
        return [*param["choices"], param["choices"][-1].upper()]
    if "file" in param["type"]:
        extensions = param["extensions"] or ["txt"]
        return [f"a.{extensions[0]}", f"b c\\é.{extensions[-1].upper()}", f".{extensions[0]}", f"a.{extensions[0]}x"]
    bounds = [bound for bound in (param["minimum"], param["maximum"]) if bound is not None]
    edges = [bound + step for bound in bounds for step in (0, -1, 1)]
    usual = {"text": "head", "boolean": False, "vector": [1, 1, 1], "points": [[0, 0], [1, 1]]}.get(param["type"], 1)
    return [usual, *edges, *([edge] * 3 for edge in edges), *([] if param["default"] is None else [param["default"]])]


def variations(name, declaration):
    """A least node of this type, with each key in turn left out or given each of many values."""
    choices = {key: fitting_values(param) for key, param in declaration["parameters"].items()}
    choices |= {key: [it["type"], [it["type"]], [it["type"]] * 2] for key, it in declaration["inputs"].items()}
    declared = declaration["parameters"] | declaration["inputs"]
    least = {"type": name} | {key: values[0] for key, values in choices.items() if declared[key]["required"]}
    for node in [least, *([{"type": name, "locked": "a.kgv"}] if "locked" in choices else [])]:
        yield from (node, node | {"colour": 1})
        yield from ({key: node[key] for key in node if key != gone} for gone in node if gone != "type")
        yield from (node | {key: value} for key, values in choices.items() for value in values + ODD_VALUES)


def test_it_agrees_with_check_on_every_key_of_every_type(plugins, tmp_path):
    schema, declarations = validator(*plugins), json.loads(call(KINEGRAPH, "nodes", "--json", *plugins))["nodes"]
    assert any("." in name for name in declarations)
    verdicts, disagreements = [], []
    for name, declaration in declarations.items():
        nodes = list(variations(name, declaration))
        # Batches are small, since `check` may stop listing faults.
        for batch in (nodes[start : start + 8] for start in range(0, len(nodes), 8)):
            fields = (", ".join(f"{key} = {json.dumps(value)}" for key, value in node.items()) for node in batch)
            text = SOURCES + "".join(f"nodes.n{index} = {{ {it} }}\n" for index, it in enumerate(fields))
            faults = re.findall(r"(?m)^error: (.*)\n *--> .*:(\d+):\d+$", check(tmp_path, text, *plugins).stderr)
            for line, node in enumerate(batch, SOURCES.count("\n") + 1):
                own = [message for message, place in faults if int(place) == line]
                passes = schema.is_valid({"format": 1, "nodes": {"node": node}})
                verdicts.append(passes)
                if any(re.search(SHAPE_FAULTS, message) for message in own) if passes else not own:
                    disagreements.append((node, passes, own))
    assert disagreements == []
    assert min(verdicts.count(True), verdicts.count(False)) > 300


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("format = 1", False),
        ("format = 1\n[nodes]", False),
        ('format = 1\n[nodes."héros 2"]\ntype = "Character"', True),
        (SOURCES.replace("format = 1", ""), False),
        (SOURCES.replace("format = 1", "format = 2"), False),
        (SOURCES.replace("format = 1", 'format = "1"'), False),
        (SOURCES + "fps = 30", False),
        ('format = 1\n[node.hero]\ntype = "Character"', False),
        ('format = 1\n[[nodes]]\ntype = "Character"', False),
        ('format = 1\n[nodes]\nhero = "Character"', False),
        ("format = 1\n[nodes.hero]", False),
        ("format = 1\n[nodes.hero]\ntype = 1", False),
        ('format = 1\n[nodes.hero]\ntype = "character"', False),
        ('format = 1\n[nodes.my.hero]\ntype = "Character"', False),
        ('format = 1\n[nodes."my.hero"]\ntype = "Character"', False),
        ('format = 1\n[nodes."hero\\n"]\ntype = "Character"', False),
        ('format = 1\n[nodes.""]\ntype = "Character"', False),
    ],
)
def test_it_agrees_with_check_on_the_files_outline(tmp_path, text, is_valid):
    assert (check(tmp_path, text).returncode == 0, validator().is_valid(tomllib.loads(text))) == (is_valid, is_valid)


def test_a_custom_type_that_it_was_not_given_passes_unchecked():
    validator().validate({"format": 1, "nodes": {"sway": {"type": "studio.Sway", "amount": 2}}})


def test_an_error_names_the_key_and_a_key_has_its_help():
    schema = validator()
    (error,) = schema.iter_errors({"format": 1, "nodes": {"said": {"type": "Prompt", "text": "wave", "seconds": 99}}})
    assert (list(error.path), error.validator) == (["nodes", "said", "seconds"], "maximum")
    declared = json.loads(call(KINEGRAPH, "nodes", "Prompt", "--json"))["nodes"]["Prompt"]["parameters"]["seconds"]
    assert error.schema["default"] == declared["default"] and declared["help"] in error.schema["description"]


def test_the_editors_line_survives_an_edit(tmp_path):
    text = "#:schema graph.schema.json\n" + SOURCES + '[nodes.beat]\ntype = "Diffuse"\nprompt = "prompt"\n'
    assert check(tmp_path, text).returncode == 0
    call(KINEGRAPH, "reroll", tmp_path / "graph.toml", "beat")
    assert (tmp_path / "graph.toml").read_text() == text + "seed = 1\n"
