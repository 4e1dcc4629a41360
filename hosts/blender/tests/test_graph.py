"""The node editor, the graph file, outside edits and custom nodes."""

import os
import subprocess
import tempfile
from pathlib import Path

import bpy
import rigs
from rigs import bone
from support import PACKAGE, ROOT, Case, module, nodes, ops, shot, track

GRAPH = """# Two beats.
format = 1

[nodes.first_prompt]
type = "Prompt"
text = "walk"  # keep it plain
seconds = 2

[nodes.first]
type = "Diffuse"
prompt = "first_prompt"

[nodes.second_prompt]
type = "Prompt"
text = "jump"
seconds = 1

[nodes.second]
type = "Diffuse"
prompt = "second_prompt"
after = "first"

[nodes.shot]
type = "Stitch"
clips = ["first", "second"]
"""


def field(node, name):
    return module("editor.tree").property_name(node.node_type, name)


class Graph(Case):
    def setUp(self):
        super().setUp()
        self.hero = rigs.mixamo()
        self.file = self.folder / "two beats.toml"
        self.file.write_text(GRAPH)
        ops.load_graph(filepath=str(self.file))

    def test_a_file_fills_the_panel_and_one_change_is_one_line(self):
        self.assertEqual([(row.text, row.seconds) for row in shot().beats], [("walk", 2), ("jump", 1)])
        self.assertEqual(sorted(shot().tree.nodes.keys()), sorted(nodes(GRAPH)))
        ops.refresh()
        shot().beats[0].text = "run"
        self.assertEqual(shot().text, GRAPH.replace('"walk"', '"run"'))
        ops.generate()
        self.assertEqual(self.file.read_text(), GRAPH)
        ops.save_graph()
        self.assertIn('text = "run"  # keep it plain', self.file.read_text())
        run = subprocess.run([os.environ["KINEGRAPH"], "run", self.file], capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)

    def test_an_export_outside_the_graphs_folder_needs_the_preference(self):
        outside = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file.write_text(f'{GRAPH}[nodes.out]\ntype = "Export"\nclip = "shot"\npath = "{outside}/shot.bvh"\n')
        with self.refused("Also Write In"):
            ops.generate()
        preferences = bpy.context.preferences.addons[PACKAGE].preferences
        self.addCleanup(setattr, preferences, "writable", "")
        preferences.writable = str(outside)
        self.assertEqual((ops.generate(), os.listdir(outside)), ({"FINISHED"}, []))

    def test_every_declared_type_has_a_node_with_its_sockets_and_parameters(self):
        for name, declared in module("session").node_types().items():
            ops.add_node(node_type=name, name=f"new {name}")
            node = shot().tree.nodes[f"new {name}"]
            self.assertEqual((node.inputs.keys(), node.outputs.keys()), ([*declared.inputs], [*declared.outputs]))
            for parameter in declared.parameters.values():
                shown = getattr(node, field(node, parameter.name))
                if isinstance(parameter.default, str | int | float):
                    self.assertAlmostEqual(shown, parameter.default, places=5, msg=(name, parameter.name))

    def test_edits_in_the_node_editor_reach_the_graph_and_the_panel(self):
        tree = shot().tree
        setattr(tree.nodes["second"], field(tree.nodes["second"], "seed"), 12)
        self.assertEqual(shot().beats[1].seed, 12)
        ops.add_node(node_type="Mirror")
        reroute = tree.nodes.new("NodeReroute")
        tree.links.new(tree.nodes["shot"].outputs[0], reroute.inputs[0])
        tree.links.new(reroute.outputs[0], tree.nodes["mirror"].inputs["clip"])
        tree.nodes["first"].name = "opening"
        ops.refresh()
        self.assertTrue(shot().switches.mirror and reroute.outputs[0].is_linked)
        self.assertEqual((nodes()["shot"]["clips"], nodes()["second"]["after"]), (["opening", "second"], "opening"))
        tree.nodes.remove(tree.nodes["second"])
        self.reopen()
        self.assertEqual([row.name for row in shot().beats], ["opening"])
        ops.set_parameter(node="opening", parameter="steps", value="4")
        self.assertEqual(nodes()["opening"]["steps"], 4)
        shot().tree.links.new(shot().tree.nodes["first_prompt"].outputs[0], shot().tree.nodes["mirror"].inputs[0])
        with self.refused("prompt"):
            ops.generate()

    def test_outside_edits_are_followed_but_lose_no_work(self):
        ops.generate()
        self.file.write_text(GRAPH.replace("jump", "wave"))
        ops.refresh()
        self.assertEqual(shot().beats[1].text, "wave")
        self.file.write_text("[nodes.broken")
        ops.refresh()
        self.assertEqual(shot().beats[1].text, "wave")
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "closed.blend"))
        self.file.write_text(GRAPH.replace("jump", "kick"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "closed.blend"))
        self.assertEqual(shot().beats[1].text, "kick")
        shot().beats[0].text = "run"
        self.file.write_text(GRAPH)
        with self.refused("did not write"):
            ops.save_graph()
        self.assertEqual((shot().beats[0].text, self.file.read_text()), ("run", GRAPH))
        ops.reload_graph()
        self.assertEqual(shot().text, GRAPH)

    def test_ordinary_variants_load_and_bad_files_are_named(self):
        for data in (GRAPH.replace("\n", "\r\n").encode("utf-8-sig"), GRAPH.encode("utf-16")):
            self.file.write_bytes(data)
            ops.load_graph(filepath=str(self.file))
            self.assertEqual([row.text for row in shot().beats], ["walk", "jump"])
        count = len(bpy.context.scene.kinegraph.shots)
        for text, words in (("not = [toml", "two beats"), (GRAPH.replace("format = 1", "format = 99"), "format")):
            self.file.write_text(text)
            with self.refused(words):
                ops.load_graph(filepath=str(self.file))
        with self.refused("absent.toml"):
            ops.load_graph(filepath=str(self.folder / "absent.toml"))
        self.assertEqual(len(bpy.context.scene.kinegraph.shots), count)

    def test_a_copied_scene_has_its_own_graph(self):
        original = shot()
        with bpy.context.temp_override(scene=bpy.context.scene.copy()):
            ops.remove_beat(index=0)
            self.assertEqual([row.text for row in shot().beats], ["jump"])
        ops.refresh()
        self.assertEqual((original.text, len(original.tree.nodes)), (GRAPH, 5))

    def test_a_graph_with_no_stitch_is_one_beat(self):
        self.file.write_text(GRAPH.partition("[nodes.second_prompt]")[0])
        ops.generate()
        self.assertEqual([row.text for row in shot().beats], ["walk"])
        self.assertAlmostEqual(self.hero.animation_data.action.frame_range[1], 48, delta=1)

    def test_custom_nodes_appear_run_and_follow_a_rebuild(self):
        sdk, library = ROOT / "nodes" / "sdk", self.folder / "example.so"
        source = (sdk / "examples" / "reverse_and_scale.c").read_text()

        def build(text):
            command = ["cc", "-shared", "-fPIC", "-I", sdk / "include", "-x", "c", "-", "-o", library]
            subprocess.run(command, input=text, text=True, check=True)
            ops.refresh()

        def hips():
            ops.generate()
            found = track(self.hero, [bone("Hips")], (1, 72))
            return found[72, bone("Hips")].y - found[1, bone("Hips")].y

        settings = bpy.context.preferences.addons[PACKAGE].preferences
        settings.plugins = str(self.folder)
        self.addCleanup(setattr, settings, "plugins", "")
        build(source)
        forwards, tree = hips(), shot().tree
        ops.add_node(node_type="example.Reverse")
        ops.add_node(node_type="example.Scale")
        after = tree.nodes["shot"].outputs[0].links[0].to_socket
        tree.links.new(tree.nodes["shot"].outputs[0], tree.nodes["reverse"].inputs[0])
        tree.links.new(tree.nodes["reverse"].outputs[0], after)
        tree.links.new(tree.nodes["character"].outputs[0], tree.nodes["scale"].inputs[0])
        self.assertAlmostEqual(hips(), -forwards, delta=0.15)
        library.write_bytes(b"half written")
        ops.refresh()
        self.assertIn("example.so", str(module("session").state.plugin_errors))
        self.assertAlmostEqual(hips(), -forwards, delta=0.15)
        build(source.replace("from = frames - 1 - frame", "from = frame").replace('"factor"', '"size"'))
        self.assertEqual(getattr(tree.nodes["scale"], field(tree.nodes["scale"], "size")), 1)
        self.assertAlmostEqual(hips(), forwards, delta=0.01)
        self.assertLess(forwards, -0.5)
