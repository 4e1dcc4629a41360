"""Measures what each recipe changes, on prompts of its own kind. Run it as `python -m train.evaluation.recipes`."""

import tempfile
from pathlib import Path

import numpy as np

from .performance import FPS, length, read_export
from .program import Nodes, run_graph

PROMPTS = {
    "locomotion": ["walk forward", "jog", "sneak", "walk backwards"],
    "combat": ["punch", "kick", "slash with a sword", "an overhead strike"],
    "acrobatics": ["do a cartwheel", "do a forward roll", "do a backflip", "jump"],
    "idle": ["stand still", "look around", "talk", "wait with arms crossed"],
}
SEEDS = 4
# Beyond the arm of someone who stands at the origin.
FAR_POINT = [-0.2, 1.0, 0.85]


def nodes_of(recipe: str, is_applied: bool) -> Nodes:
    nodes: Nodes = {
        "far": {"type": "Reach", "part": "right_hand", "position": FAR_POINT, "start": 1.5, "end": 2.5},
    }
    takes = [(text, seed) for text in PROMPTS[recipe] for seed in range(SEEDS)]
    for index, (text, seed) in enumerate([*takes, ("stand still", 0)]):
        guides = ["far"] if index == len(takes) else []
        nodes[f"text{index}"] = {"type": "Prompt", "text": text} | ({"recipe": recipe} if is_applied else {})
        nodes[f"beat{index}"] = {"type": "Diffuse", "prompt": f"text{index}", "seed": seed}
        nodes[f"planted{index}"] = {"type": "Contact", "clip": f"beat{index}", "guides": guides}
        nodes[f"out{index}"] = {"type": "Export", "clip": f"planted{index}", "path": f"{index}.npz"}
    return nodes


def measure(recipe: str, is_applied: bool) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        run_graph(nodes_of(recipe, is_applied), Path(folder))
        paths = [Path(folder, f"{index}.npz") for index in range(len(PROMPTS[recipe]) * SEEDS + 1)]
        *takes, reaching = map(read_export, paths)
        planted = np.mean([np.load(path)["foot_contacts"] for path in paths[:-1]])
    limbs = np.stack([np.concatenate([take.points["wrist"], take.points["ankle"]], 1) for take in takes])
    fastest = length(np.diff(limbs, axis=1)).max((1, 2)).mean() * FPS
    poses = limbs - np.stack([take.centre for take in takes])[:, :, None]
    variety = length(poses[::2] - poses[1::2]).max(1).mean() * 100
    return [f"{fastest:.2f}", f"{variety:.0f}", f"{planted:.1%}", f"{reaching.lean[2 * FPS]:.0f}°"]


def main() -> None:
    print("| Recipe | Fastest limb, m/s | Between seeds, cm | Heels and toes planted | Lean to a far Reach |")
    print("|---|---|---|---|---|")
    for recipe in PROMPTS:
        pairs = zip(measure(recipe, False), measure(recipe, True), strict=True)
        print(f"| `{recipe}` |", *(f"{without} → {applied} |" for without, applied in pairs))


if __name__ == "__main__":
    main()
