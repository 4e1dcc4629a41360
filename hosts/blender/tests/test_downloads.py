"""Nothing is fetched against Blender's Allow Online Access, and no large model without consent."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import bpy
import hub
import rigs
from support import Case, module, ops, shot

# A process of its own, since the text encoder stays loaded.
FIRST_PROMPT = """
import os, bpy, rigs, support, test_downloads
support.install()
hero = rigs.mixamo()
for case in ({"background": False}, {"online_access_override": True}):
    try:
        with test_downloads.blender_as(**case):
            support.ops.generate(prompt="walk", seconds=1)
    except RuntimeError as error:
        print("refused:", os.path.exists(os.environ["KINEGRAPH_MODELS"]), str(error).strip(), flush=True)
assert not bpy.app.online_access
support.ops.generate(prompt="walk", seconds=1)
with test_downloads.blender_as(background=False):
    support.ops.generate(prompt="jump", seconds=1)
print("takes:", len(hero.animation_data.nla_tracks), flush=True)
os._exit(0)
"""


def blender_as(**flags):
    """The wheel has no window and no command line. `test-window` has the real thing."""
    app = {"background": True, "online_access": False, "online_access_override": False} | flags
    return mock.patch.object(module("online"), "bpy", SimpleNamespace(app=SimpleNamespace(**app)))


class Downloads(Case):
    def add_beat(self, model):
        (self.folder / "text.npy").write_bytes(hub.npy([[0.5] * hub.WIDTH]))
        ops.add_beat(prompt="stand", seconds=1)
        beat = shot().beats[-1].name
        shot().beats[-1].model = model
        ops.set_parameter(node=beat, parameter="steps", value="2")
        ops.set_parameter(node=f"{beat}_prompt", parameter="embedding", value=str(self.folder / "text.npy"))

    def test_the_text_encoder_waits_for_online_access_unless_a_script_asks(self):
        rigs.mixamo()
        ops.generate(prompt="walk", seconds=3)
        with hub.serving(hub.text_encoder(), self.folder) as asked:
            own = {"BLENDER_USER_RESOURCES": str(self.folder), "KINEGRAPH_CACHE": str(self.folder / "cache")}
            command = [sys.executable, "-B", "-c", FIRST_PROMPT]
            run = subprocess.run(
                command, cwd=Path(__file__).parent, env=os.environ | own, capture_output=True, text=True, timeout=300
            )
        wanted = "refused: False .*text encoder.*91 MB.*Allow Online Access.*\n(.*\n)*refused: False .*--offline-mode"
        self.assertRegex(run.stdout, wanted + ".*\n(.*\n)*takes: 2", run.stderr)
        self.assertEqual([path.rpartition("/")[2] for path in asked], ["tokenizer.json", "model.onnx"])

    def test_each_large_model_waits_for_online_access_and_its_own_consent(self):
        hero, system = rigs.mixamo(), bpy.context.preferences.system
        self.addCleanup(setattr, system, "use_online_access", False)
        asked = self.enterContext(hub.serving(hub.checkpoint(), self.folder))
        self.add_beat("studio/first")
        with self.refused("No download is waiting"):
            ops.accept_download()
        with blender_as(background=False), self.refused("studio/first.*Allow Online Access"):
            ops.generate()
        with self.refused("studio/first.*licence.*Accept and Download"):
            ops.generate()
        with self.refused("Allow Online Access"):
            ops.accept_download()
        system.use_online_access = True
        self.add_beat("studio/second")
        with self.refused("No download is waiting"):
            ops.accept_download()
        with self.refused("studio/first"):
            ops.generate()
        self.assertEqual(asked, [])
        with self.refused("studio/second.*Accept and Download"):
            ops.accept_download()
        self.assertEqual({path.partition("/resolve/")[0] for path in asked}, {"/studio/first"})
        self.assertEqual(ops.accept_download(), {"FINISHED"})
        self.assertEqual(len(hero.animation_data.nla_tracks), 1)
        asked.clear()
        with blender_as(background=False):
            ops.reroll(index=0)
        self.assertEqual(asked, [])
