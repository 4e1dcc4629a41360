"""Combinations that neither the reader nor the denoiser may train on, so that the evaluation tests composition."""

from .vocabulary import SLOTS, Step

_VALUES_BY_SLOT: dict[str, dict[str, tuple[str, ...]]] = {
    "direction": {
        "jog": ("back_left",), "run": ("forward_left",), "sneak": ("back",), "march": ("in_place",),
        "limp": ("back",), "tiptoe": ("left",), "dash": ("back_left",), "jump": ("forward_left",), "hop": ("left",),
    },
    "stance": {
        "punch": ("crouched",), "throw": ("crouched",), "turn_around": ("crouched",), "hammer": ("kneeling",),
        "reach": ("kneeling",),
    },
    "pace": {"march": ("slow",), "sneak": ("fast",), "limp": ("fast",), "bow": ("slow",)},
    "manner": {
        "jog": ("sad", "tired", "relaxed", "cold", "sassy"), "run": ("angry", "scared", "zombie", "childlike"),
        "march": ("proud", "robotic", "drunk"), "skip": ("happy",), "sit": ("old",), "punch": ("injured",),
        "jump": ("heavy",), "dance": ("energetic",), "sneak": ("nervous",),
    },
    "arm": {
        "walk": ("folded", "thumbs_up", "point_up", "clap"), "jog": ("phone", "wave", "carry", "watch"),
        "run": ("surrender",), "march": ("salute",), "sneak": ("torch", "pistol"), "limp": ("on_shoulder",),
        "tiptoe": ("tray",), "stagger": ("on_head",), "sit": ("folded",), "kneel": ("praying", "rifle"),
        "crouch": ("over_face",), "squat": ("behind_head",), "lunge": ("on_hip",), "bow": ("behind_back",),
    },
    "head": {
        "jog": ("look_left",), "run": ("look_back_left",), "tiptoe": ("look_around",), "walk": ("shake",),
        "kneel": ("look_up",),
    },
    "aim": {"stab": ("low",), "punch": ("left",), "round_kick": ("low",), "throw": ("high",)},
    "hand": {"walk": ("fist",), "reach": ("pinch",), "march": ("open",)},
}  # fmt: skip
# Action, slot and value. The slots "arm" and "hand" stand for either side.
WITHHELD: set[tuple[str, str, str]] = {
    (action, slot, value)
    for slot, actions in _VALUES_BY_SLOT.items()
    for action, values in actions.items()
    for value in values
}


def is_withheld(step: Step) -> bool:
    """Whether the step or its mirror image holds a withheld combination."""
    return any(
        (image.action, slot.removeprefix("left_").removeprefix("right_"), getattr(image, slot)) in WITHHELD
        for image in (step, step.mirrored())
        for slot in SLOTS
    )
