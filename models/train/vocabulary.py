"""All that a prompt can ask for: an action, and the slots that combine with it.

The reader fills a `Step` from words, and the denoiser is conditioned on one. Each name has an example wording, which
the product shows. Add names at the end of a table, so that training can go on from older weights.
"""

import re
from dataclasses import astuple, dataclass, field, fields
from typing import Literal

NONE = "none"
# Degrees of travel from the facing, towards the left.
COMPASS = {
    "forward": 0, "forward_left": 45, "left": 90, "back_left": 135,
    "back": 180, "back_right": -135, "right": -90, "forward_right": -45,
}  # fmt: skip
ANY_WAY = (*COMPASS, "in_place")
FOUR_WAYS = ("forward", "left", "back", "right")
LOW_STANCES = ("crouched", "seated", "kneeling")
AIMS = ("high", "low", "left", "right")

Kind = Literal["gait", "ongoing", "event", "pose"]
Free = Literal["both", "other", "neither"]


@dataclass(frozen=True)
class Action:
    """A `gait` travels and an `ongoing` action goes on. An `event` is over, and a `pose` stays where it ends."""

    example: str
    kind: Kind
    sided: bool = False  # the limb that acts, or the way that it turns
    directions: tuple[str, ...] = ()  # the first is what it does unasked
    stances: tuple[str, ...] = ()
    aims: tuple[str, ...] = ()
    free_arms: Free = "neither"  # which arms can do something else meanwhile
    acrobatic: bool = False  # it takes no manner and no pace, and the head is not free


def _gait(example: str, stances: tuple[str, ...] = ("crouched",)) -> Action:
    return Action(example, "gait", directions=ANY_WAY, stances=stances, free_arms="both")


def _strike(example: str, free_arms: Free = "other", aims: tuple[str, ...] = AIMS) -> Action:
    return Action(example, "event", sided=True, stances=("crouched",), aims=aims, free_arms=free_arms)


def _kick(example: str, aims: tuple[str, ...] = ("high", "low")) -> Action:
    return Action(example, "event", sided=True, aims=aims, free_arms="both")


def _chore(example: str, sided: bool = False) -> Action:
    return Action(example, "ongoing", sided=sided, stances=LOW_STANCES, free_arms="other" if sided else "neither")


def _stunt(example: str, kind: Kind = "event", sided: bool = False, directions: tuple[str, ...] = ()) -> Action:
    return Action(example, kind, sided=sided, directions=directions, acrobatic=True)


ACTIONS = {
    "idle": Action("stand still", "ongoing", stances=LOW_STANCES, free_arms="both"),
    "walk": _gait("walk"),
    "jog": _gait("jog"),
    "run": _gait("run"),
    "sprint": _gait("sprint", ()),
    "march": _gait("march", ()),
    "sneak": _gait("sneak"),
    "tiptoe": _gait("tiptoe", ()),
    "limp": _gait("limp"),
    "stagger": _gait("stagger", ()),
    "skip": _gait("skip", ()),
    "balance_walk": Action("walk a tightrope", "gait", directions=("forward", "back")),
    "crawl": Action("crawl on hands and knees", "gait", directions=("forward", "back")),
    "crawl_prone": Action("crawl on the belly", "gait", directions=("forward", "back")),
    "push": Action("push something heavy", "gait", directions=("forward",)),
    "pull": Action("drag something heavy", "gait", directions=("back",)),
    "moonwalk": Action("moonwalk", "gait", directions=("back",)),
    "climb_stairs": Action("climb stairs", "gait", directions=("forward",), free_arms="both"),
    "climb_ladder": _stunt("climb a ladder", "ongoing"),
    "hang": _stunt("hang from a ledge", "ongoing"),
    "vault": _stunt("vault over a low wall"),
    "step_up": Action("step up onto a box", "event", free_arms="both"),
    "step_over": Action("step over something", "event", free_arms="both"),
    "swim": Action("swim", "ongoing"),
    "ape": Action("move like an ape", "ongoing"),
    "flap": Action("flap like a bird", "ongoing"),
    "stop": Action("come to a stop", "event", stances=("crouched",), free_arms="both"),
    "pivot": Action("pivot and run back", "event", sided=True, free_arms="both"),
    "step": Action("take a step", "event", directions=tuple(COMPASS), stances=("crouched",), free_arms="both"),
    "dash": Action("dash", "event", directions=tuple(COMPASS), stances=("crouched",), free_arms="both"),
    "turn": Action("turn to one side", "event", sided=True, stances=("crouched",), free_arms="both"),
    "turn_around": Action("turn around", "event", sided=True, stances=("crouched",), free_arms="both"),
    "spin": Action("spin", "event", sided=True, stances=("crouched",), free_arms="both"),
    "jump": Action("jump", "event", directions=("in_place", *COMPASS), aims=("high", "low"), free_arms="both"),
    "jump_turn": Action("jump and turn in the air", "event", sided=True, free_arms="both"),
    "run_jump": Action("take a running jump", "event", free_arms="both"),
    "take_off": _stunt("take off into a jump", "pose"),
    "airborne": _stunt("fall through the air", "ongoing"),
    "land": Action("land from a jump", "event", free_arms="both"),
    "bounce": Action("jump up and down", "ongoing", free_arms="both"),
    "hop": Action("hop on one leg", "ongoing", sided=True, directions=("in_place", *COMPASS), free_arms="both"),
    "jumping_jacks": Action("do jumping jacks", "ongoing"),
    "cartwheel": _stunt("do a cartwheel"),
    "backflip": _stunt("do a backflip"),
    "handstand": _stunt("do a handstand", "ongoing"),
    "roll": _stunt("do a roll", directions=FOUR_WAYS),
    "roll_over": _stunt("roll over on the floor", "pose"),
    "slide": _stunt("slide along the ground", "pose"),
    "kip_up": _stunt("spring back onto the feet"),
    "duck": Action("duck", "event", free_arms="both"),
    "dodge": Action("dodge", "event", directions=("right", "left", "back"), free_arms="both"),
    "flinch": Action("take a hit", "event", directions=("back", "forward", "left", "right"), aims=("high", "low")),
    "fall": _stunt("fall over", "pose", directions=("back", "forward", "left", "right")),
    "die": _stunt("drop dead", "pose", directions=("back", "forward", "left", "right")),
    "lie_down": Action("lie down", "pose"),
    "get_up": Action("get up from the floor", "event"),
    "sit": Action("sit down", "pose", free_arms="both"),
    "sit_on_floor": Action("sit on the floor", "pose"),
    "lean_seated": Action("lean forward with elbows on knees", "pose"),
    "stand_up": Action("stand up", "event", free_arms="both"),
    "crouch": Action("crouch", "pose", free_arms="both"),
    "kneel": Action("kneel", "pose", free_arms="both"),
    "squat": Action("do a squat", "event", free_arms="both"),
    "lunge": Action("lunge", "event", free_arms="both"),
    "pick_up": Action("pick something up", "event"),
    "put_down": Action("put something down", "event"),
    "bend_over": Action("bend over", "event", free_arms="both"),
    "bow": Action("bow", "event", free_arms="both"),
    "curtsey": Action("curtsey", "event"),
    "push_up": Action("do push-ups", "ongoing"),
    "stretch": Action("stretch", "ongoing", stances=("seated",)),
    "yoga": Action("do yoga", "ongoing"),
    "meditate": Action("meditate", "ongoing"),
    "twist": Action("twist from side to side", "ongoing", free_arms="both"),
    "swing_arms": Action("swing the arms", "ongoing"),
    "balance": Action("balance on one leg", "ongoing", sided=True, free_arms="both"),
    "dance": Action("dance", "ongoing", free_arms="both"),
    "salsa": Action("dance salsa", "ongoing"),
    "ballet": Action("dance ballet", "ongoing"),
    "chicken_dance": Action("do the chicken dance", "ongoing"),
    "robot": Action("do the robot", "ongoing"),
    "guard": Action("stand in a combat stance", "ongoing", stances=("crouched",), free_arms="both"),
    "boxing": Action("shadow-box", "ongoing"),
    "punch": _strike("punch"),
    "hook": _strike("throw a hook", aims=("high", "low")),
    "uppercut": _strike("throw an uppercut", aims=()),
    "block": _strike("block", "neither", ("high", "low")),
    "kick": _kick("kick"),
    "round_kick": _kick("do a roundhouse kick"),
    "side_kick": _kick("do a side kick"),
    "spin_kick": _kick("do a spinning kick", ()),
    "kick_ball": _kick("kick a ball", ()),
    "sweep_kick": _stunt("do a low sweep kick", sided=True),
    "jump_kick": _stunt("do a jump kick"),
    "slash": _strike("slash with a sword", aims=("high", "low")),
    "chop": _strike("strike overhead", "neither", ()),
    "stab": _strike("stab"),
    "spin_slash": _strike("do a spinning slash", "neither", ()),
    "sword_combo": _strike("do a sword combo", "neither", ()),
    "parry": _strike("parry with a sword", "other", ()),
    "shield_bash": _strike("bash with a shield", "neither", ()),
    "draw_weapon": Action("draw a weapon", "pose", sided=True, stances=LOW_STANCES, free_arms="other"),
    "holster": Action("put a weapon away", "event", sided=True, stances=LOW_STANCES, free_arms="other"),
    "archery": Action("shoot a bow", "ongoing", stances=("crouched", "kneeling"), aims=AIMS),
    "cast": Action("cast a spell", "event", stances=("crouched",), aims=AIMS),
    "throw": _strike("throw"),
    "catch": Action("catch", "event", stances=LOW_STANCES, aims=("high", "low")),
    "golf": Action("swing a golf club", "event"),
    "bat": Action("swing a bat", "event"),
    "dribble": Action("dribble a ball", "ongoing", sided=True, free_arms="other"),
    "shoot_basket": Action("shoot a basketball", "event"),
    "reach": Action("reach for something", "event", sided=True, stances=LOW_STANCES, aims=AIMS, free_arms="other"),
    "rest_hand": Action("rest a hand on something", "pose", sided=True, stances=LOW_STANCES, free_arms="other"),
    "shake_hands": Action("shake hands", "event", sided=True, stances=LOW_STANCES, free_arms="other"),
    "knock": Action("knock on a door", "event", sided=True, free_arms="other"),
    "open_door": Action("open a door", "event", sided=True, free_arms="other"),
    "cower": Action("cower", "ongoing", stances=LOW_STANCES),
    "pant": Action("catch the breath", "ongoing"),
    "dizzy": Action("sway dizzily", "ongoing", free_arms="both"),
    "sweep": Action("sweep the floor", "ongoing"),
    "dig": Action("dig", "ongoing"),
    "wipe": _chore("wipe a window", True),
    "hammer": _chore("hammer", True),
    "saw": _chore("saw", True),
    "stir": _chore("stir a pot"),
    "type": _chore("type"),
    "drum": _chore("play the drums"),
    "violin": _chore("play the violin"),
    "drive": _chore("drive"),
    # The rest of the corpus, which teaches how bodies move. No prompt asks for it.
    "other": Action("", "ongoing"),
}

# What one arm can do, whatever the other does. A gesture with no action is `idle` with that arm.
ONE_ARM = {
    "wave": "waving",
    "raised": "with a hand raised",
    "out": "with an arm out to the side",
    "forward": "with an arm held out in front",
    "on_hip": "with a hand on the hip",
    "behind_back": "with a hand behind the back",
    "in_pocket": "with a hand in a pocket",
    "on_chest": "with a hand on the heart",
    "on_head": "with a hand on the head",
    "on_chin": "with a hand on the chin",
    "on_wound": "clutching the stomach",
    "on_shoulder": "clutching the other shoulder",
    "over_mouth": "covering the mouth",
    "over_ear": "covering an ear",
    "shading_eyes": "shading the eyes",
    "salute": "saluting",
    "point": "pointing ahead",
    "point_up": "pointing up",
    "point_down": "pointing down",
    "point_left": "pointing left",
    "point_right": "pointing right",
    "thumbs_up": "giving a thumbs up",
    "fist_pump": "pumping a fist",
    "beckon": "beckoning",
    "halt": "signalling to stop",
    "phone": "on the phone",
    "watch": "checking a watch",
    "drink": "drinking",
    "cup": "holding a cup",
    "torch": "holding up a torch",
    "tray": "carrying a tray",
    "shouldering": "carrying something on the shoulder",
    "scratch_head": "scratching the head",
    "sword": "holding a sword",
    "shield": "holding up a shield",
}
# These take both arms, and fill both slots.
BOTH_ARMS = {
    "folded": "with arms folded",
    "behind_head": "with hands behind the head",
    "surrender": "with hands up",
    "over_face": "covering the face",
    "praying": "with hands together",
    "hugging": "hugging themselves",
    "carry": "carrying a box",
    "guard": "with fists up",
    "pistol": "aiming a pistol",
    "fire_pistol": "firing a pistol",
    "reload_pistol": "reloading a pistol",
    "rifle": "aiming a rifle",
    "fire_rifle": "firing a rifle",
    "reload_rifle": "reloading a rifle",
    "rifle_low": "carrying a rifle",
    "texting": "texting",
    "photo": "taking a picture",
    "clap": "clapping",
    "cheer": "cheering",
    "talk": "talking",
    "argue": "arguing",
    "shrug": "shrugging",
    "laugh": "laughing",
    "cry": "crying",
    "eat": "eating",
    "yawn": "yawning",
    "cough": "coughing",
    "flex": "flexing the muscles",
}
# The step's `aim` turns these, whatever the action is.
AIMED_ARMS = ("pistol", "fire_pistol", "rifle", "fire_rifle")
HEADS = {
    "look_left": "looking left",
    "look_right": "looking right",
    "look_up": "looking up",
    "look_down": "looking down",
    "look_back_left": "looking over the left shoulder",
    "look_back_right": "looking over the right shoulder",
    "look_around": "looking around",
    "nod": "nodding",
    "shake": "shaking the head",
}
MANNERS = (
    "sad", "angry", "happy", "tired", "drunk", "scared", "injured", "old", "proud", "zombie", "sneaky", "robotic",
    "heavy", "nervous", "cautious", "relaxed", "sassy", "childlike", "formal", "cold", "graceful", "energetic", "shy",
)  # fmt: skip
HAND_SHAPES = ("relaxed", "open", "fist", "point", "thumbs_up", "pinch", "grip")
# The director lays these out for any gait, so the denoiser sees only the trajectory.
ROUTES = ("turn_left", "turn_right", "circle_left", "circle_right", "back_and_forth", "zigzag")


def _slot(*values: str) -> str:
    return field(default=NONE, metadata={"values": (NONE, *values)})


@dataclass(frozen=True)
class Step:
    """One thing that a body does. `direction` is the way that the body goes, so a hit from the front is `back`."""

    action: str = field(default="idle", metadata={"values": tuple(ACTIONS)})
    side: str = _slot("left", "right")
    pace: str = _slot("slow", "fast")
    direction: str = _slot(*ANY_WAY)
    stance: str = _slot(*LOW_STANCES)
    manner: str = _slot(*MANNERS)
    aim: str = _slot(*AIMS)
    left_arm: str = _slot(*ONE_ARM, *BOTH_ARMS)
    right_arm: str = _slot(*ONE_ARM, *BOTH_ARMS)
    head: str = _slot(*HEADS)
    left_hand: str = _slot(*HAND_SHAPES)
    right_hand: str = _slot(*HAND_SHAPES)

    def mirrored(self) -> "Step":
        named = zip(SLOTS, astuple(self), strict=True)
        return Step(**{_other_side(slot): _other_side(value) for slot, value in named})


SLOTS: dict[str, tuple[str, ...]] = {slot.name: slot.metadata["values"] for slot in fields(Step)}


def _other_side(name: str) -> str:
    return re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", name)
