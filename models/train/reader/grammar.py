"""Makes tagged prompts by composing actions, slots, links and idle detail freely."""

import re
from collections import defaultdict
from collections.abc import Iterable
from random import Random

from ..vocabulary import AIMED_ARMS, BOTH_ARMS
from .exclusion import is_evaluated, may_be_withheld
from .inflect import inflect
from .labels import FACTS
from .patterns import Phrase, expand, phrases
from .words import Word

Words = list[Word]
MAX_WORDS = 36
PLAIN_SHARE = 0.72
FORMS = {"command": 40, "request": 5, "present": 23, "continuous": 4, "gerund": 6, "past": 4, "name": 18}
GAITS = ("walk", "walk", "walk", "run", "run", "jog", "jog", "go", "sneak", "march", "sprint", "limp", "tiptoe")
EVERYDAY = (
    *GAITS, *GAITS, "jump", "jump", "turn", "turn", "turn_around", "step", "step", "idle", "stand", "stand", "punch",
    "punch", "kick", "sit", "crouch", "kneel", "spin", "dash", "stop", "throw", "reach", "roll", "slash", "stand_up",
    "stab", "bow", "hop", "flinch", "dance", "stagger", "skip", "die", "fall", "dodge", "squat", "lunge",
)  # fmt: skip
STRIKES = re.compile("punch|hook|uppercut|kick|slash|chop|stab|bash|combo")
WEAPONS = ("sword", "shield", "pistol", "rifle", "rifle_low", "torch", "carry")
ARTICLES = ("a", "an", "the")
PREPOSITIONS = ("on", "with", "to", "into", "over", "at", "from", "like", "in", "across", "onto")


class Dice(Random):
    """Most people write plainly, and so many wordings would drown those out. So some prompts take only the plainest."""

    is_plain = False


class Pool:
    """Phrases to draw from, by their first tag's value."""

    def __init__(self, members: Iterable[Phrase]) -> None:
        self.by_value: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in members:
            self.by_value[phrase.heading.split()[0]].append(phrase)
        self.weights = [sum(it.weight for it in group) ** 0.75 for group in self.by_value.values()]

    def draw(self, random: Dice, heading: str | None = None, marks: tuple[str, ...] = ("", "=", "+")) -> Phrase:
        heading = heading or random.choices(list(self.by_value), self.weights)[0]
        group = [it for it in self.by_value[heading] if it.mark in marks] or self.by_value[heading]
        if random.is_plain and heading not in ("unknown", "nonsense"):
            # A heading's plainest phrases come first, among its verbs and among its nouns.
            mark = random.choice(group).mark
            own = [it for it in group if it.mark == mark]
            return own[min(int(random.expovariate(0.8)), len(own) - 1)]
        return random.choices(group, [it.weight for it in group])[0]


class Grammar:
    def __init__(self, seed: int, english: Iterable[str] = ()) -> None:
        """Words of `english` that no phrase holds stand in for unknown actions, people and things."""
        self.random = Dice(seed)
        self.actions = Pool(phrases("actions"))
        self.gestures = Pool(phrases("gestures"))
        self.unknown = Pool(phrases("unknown"))
        headings = {phrase.heading.partition("=")[0] for phrase in phrases("modifiers") if "=" in phrase.heading}
        self.modifiers = {
            tag: Pool(it for it in phrases("modifiers") if it.heading.startswith(tag)) for tag in headings
        }
        self.tails = [phrase for phrase in phrases("modifiers") if "=" not in phrase.heading]
        strange = set(english) - written_words()
        self.nouns = sorted(strange) or ["teapot"]
        self.verbs = [it for it in self.nouns if {inflect(it, "gerund"), inflect(it, "past")} <= strange] or ["knit"]
        self.adverbs = [word for word in self.nouns if word.endswith("ly")] or ["oddly"]
        self.richness = 1.0

    def prompt(self) -> Words:
        while True:
            self.random.is_plain = self._chance(PLAIN_SHARE)
            words = self._tidied(self._sentence())
            if len(words) <= MAX_WORDS and not may_be_withheld(words) and not is_evaluated(words):
                return words

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _say(self, pattern: str, form: str | None = None, **tags: str) -> Words:
        return expand(self.random, pattern, tags, form)

    def _words(self, phrase: Phrase, form: str | None = None) -> Words:
        tries = range(2 if self.random.is_plain else 1)
        form = None if phrase.mark else form
        return min(
            (expand(self.random, phrase.pattern, phrase.tags, form, self.random.is_plain) for _ in tries), key=len
        )

    def _tidied(self, words: Words) -> Words:
        tidy = []
        for word, following in zip(words, [*words[1:], Word(".")], strict=True):
            if word.text in ARTICLES:
                # People leave articles out, and parts of the grammar may each bring one.
                if following.text in ARTICLES or self._chance(0.06) and len(words) > 1 and "opens" not in word.tags:
                    continue
                if word.text != "the":
                    word.text = "an" if following.text[0] in "aeiou" else "a"
            tidy.append(word)
        return tidy

    def _sentence(self) -> Words:
        random = self.random
        if self._chance(0.06):
            strange = " ".join(random.choices(self.nouns, k=random.randint(1, 3)))
            known = self.unknown.draw(random, "nonsense").pattern
            return self._say(f"(/a/the) {strange}" if self._chance(0.5) else known, action="unknown")
        if self._chance(0.1):
            # Many prompts are a bare name, and a rare action's must be as sure as a common one's.
            pool = self.actions if self._chance(0.7) else self.gestures
            return self._words(pool.draw(random, random.choice(list(pool.by_value)), ("", "=")), "command")
        if self._chance(0.07):
            return self._described_name()
        if self._chance(0.06):
            # "Stand" and a gesture is the usual way to ask for the gesture alone.
            gesture = self.gestures.draw(random, marks=("+", ""))
            return self._say("stand", action="stand") + self._words(gesture, "gerund")
        form = random.choices(list(FORMS), list(FORMS.values()))[0]
        count = random.choices((1, 2, 3, 4), (62, 30, 6.5, 1.5))[0]
        self.richness = random.choice((0.3, 0.8, 1.2, 1.7)) / count**0.7
        opening = self._opening(form)
        form = {"request": "command", "continuous": "gerund"}.get(form, form)
        kind = random.random()
        if kind < 0.055 and form != "name":
            words = self._negation(opening, form)
        elif kind < 0.13 and form != "name":
            words = self._reordered(opening, form)
        elif kind < 0.16:
            words = opening + self._ellipsis(form)
        elif kind < 0.23 and form != "name":
            words = self._at_once(opening, form)
        else:
            words = opening + self._step(form)
            for _ in range(count - 1):
                words += self._next_step(form)
        return words + self._say("(/////./.)" if opening else "(///////////.)")

    def _described_name(self) -> Words:
        """An adjective before a noun, as in "a quick bow", is a slot and no part of the action's name."""
        random = self.random
        name = random.choice(EVERYDAY if self._chance(0.5) else list(self.actions.by_value))
        phrase = self.actions.draw(random, name, ("=",))
        has_aims = FACTS.get(phrase.tags["action"], {}).get("aims")
        tag = random.choice(("pace", "manner", "aim" if has_aims else "pace"))
        adjective = self._words(self.modifiers[tag].draw(random, marks=("=",)))
        return self._say("(a/a/a/do a/make a/)") + adjective + self._words(phrase, "command")

    def _opening(self, form: str) -> Words:
        if form == "request":
            return self._say("<request>")
        if form in ("command", "gerund", "name") or self._chance(0.1) and form != "continuous":
            return []
        kind = self.random.random()
        if kind < 0.16:
            adjective = self._words(self.modifiers["manner"].draw(self.random, marks=("=",)))
            subject = self._say("(a/the)") + adjective + self._say("<actor>")
        else:
            strange = f"(a/the) {self.random.choice(self.nouns)}"
            subject = self._say("<styled_subject>" if kind < 0.2 else strange if kind < 0.27 else "<subject>")
        for word in subject:
            word.tags["role"] = "subject"
        return subject + self._say(
            "(is/is/is/was/keeps/{phase=start (starts/begins)}/appears to be)" if form == "continuous" else ""
        )

    def _next_step(self, form: str) -> Words:
        kind = self.random.random()
        if kind < (0.45 if form == "name" else 0.1):
            link = "(into/into/into/straight into/followed by/, followed by/to/ending in/, ending with/leading into)"
            return self._say(link, role="then") + self._say("(/a)") + self._step("name", marks=("=",))
        if kind < 0.13:
            return self._say("(to/in order to/, only to)", role="then") + self._step("command")
        if kind < 0.15:
            return self._opened(self._step(form))
        again = self._say("(he/she/they/the person)", role="subject") if form == "present" and self._chance(0.1) else []
        link = "and" if kind < 0.55 else "then"
        return self._say(f"<{link}>", role=link) + again + self._step(form)

    def _opened(self, words: Words) -> Words:
        words[0].tags["opens"] = "yes"
        return words

    def _subordinate(self, form: str) -> Words:
        kind = self.random.random()
        if kind < 0.6:
            return self._step("gerund")
        if kind < 0.75:
            return self._say("(a/the)") + self._step("name", marks=("=",))
        if form == "command":
            return self._say("you", role="subject") + self._step("command")
        return self._say("(he/she)", role="subject") + self._step("past" if form == "past" else "present")

    def _reordered(self, opening: Words, form: str) -> Words:
        self.richness *= 0.5
        link = self.random.choice(("after", "before"))
        text = {"after": "(after/after/after/after/right after/only after/just after/following/upon/after first)",
                "before": "(before/before/before/before/just before/right before/prior to)"}[link]  # fmt: skip
        other = self._say(text, role=link) + self._subordinate(form)
        main = opening + self._step(form)
        kind = self.random.random()
        if kind < 0.07:
            other = self._say("(once/when/as soon as/after)", role="after") + self._say("(you have/he has/you've)")
            other += self._step("past") if self._chance(0.5) else self._say("finished") + self._step("gerund")
        elif kind < 0.1:
            other = self._say("having", role="after") + self._step("past")
        elif kind < 0.15:
            return main + self._say("(/,) but (first/before that)", role="after") + self._step(form)
        elif kind < 0.18:
            return main + self._say("(/,) but", role="after") + self._step(form) + self._say("(first/beforehand)")
        if self._chance(0.55):
            comma = self._say("(///,)", role=other[0].tags["role"])
            return main + comma + other + (self._next_step(form) if self._chance(0.12) else [])
        lead = self._step(form) + self._say("(, then/./and then)", role="then") if self._chance(0.12) else []
        return lead + other + (self._say(",", role="then") + main if self._chance(0.8) else self._opened(main))

    def _at_once(self, opening: Words, form: str) -> Words:
        self.richness *= 0.7
        kind = self.random.random()
        beside = self.random.choice((*GAITS, *GAITS, "sit", "kneel", "crouch", "stand", "jump", "dance", "spin"))
        if kind < 0.65:
            main, other = self._gesture(form), self._action("gerund", beside)
        elif kind < 0.75:
            main, other = self._action(form, "turn"), self._action("gerund", self.random.choice(GAITS))
        elif kind < 0.88:
            main, other = self._action(form, beside), self._unknown("gerund")
        else:
            main, other = self._step(form), self._action("gerund", beside)
        if self._chance(0.25):
            return (
                self._say("(while/while/whilst/)", role="while") + other + self._say(",", role="while") + opening + main
            )
        if kind < 0.15:
            link = self._say("as", role="while") + self._say("(you/they)", role="subject")
            return opening + main + link + self._action("command", beside)
        return opening + main + self._say("<while>", role="while") + other

    def _negation(self, opening: Words, form: str) -> Words:
        def negated(lead: str, words: Words) -> Words:
            return [Word(word.text, tags=word.tags | {"negated": "yes"}) for word in self._say(lead) + words]

        def bare(form: str) -> Words:
            richness, self.richness = self.richness, 0.08
            words = [word for word in self._step(form, marks=("",)) if word.tags.get("role") in (None, "object")]
            self.richness = richness
            return words

        self.richness *= 0.6
        lead = {"command": "<not>", "past": "(did not/didn't)"}.get(form, "(does not/doesn't/will not/won't/cannot)")
        main = opening + self._step(form)
        kind = self.random.random()
        if kind < 0.17:
            return opening + negated(lead, bare("command"))
        if kind < 0.19:
            return negated("(no/not/without/stop/quit/no more)", bare("gerund"))
        if kind < 0.38:
            link = self._say("(,/,/;/./, but/but)", role="and") + self._say("(//just/only/instead)")
            return opening + negated(lead, bare("command")) + link + self._step(form) + self._say("(///instead)")
        if kind < 0.55:
            return main + self._say("(,/but/, but/and/;/.)", role="and") + negated(lead, bare("command"))
        if kind < 0.8:
            lead = "(without/without/without/without ever/instead of/rather than/, not/, never/with no/but not/, no)"
            return main + negated(lead, bare("gerund")) + (self._next_step(form) if self._chance(0.2) else [])
        if kind < 0.87:
            return negated("(without/instead of/rather than)", bare("gerund")) + self._say(",", role="and") + main
        modifier = self.modifiers[self.random.choice(("pace", "manner", "direction", "stance"))].draw(self.random)
        return main + negated("(, not/but not/, but not/, not too/and not/, never)", self._words(modifier))

    def _ellipsis(self, form: str) -> Words:
        """A second step that leaves its verb unsaid."""
        link = self.random.choice(("then", "then", "and"))
        joiner = self._say(f"<{link}>", role=link)
        kind = self.random.random()
        if kind < 0.15:
            first = self._say("(look/glance) (/to the) @", form, head="aside")
            second = self.random.choice((("(/to the) @", "aside"), ("up", "up"), ("down", "down")))
            return first + self._say("<then>", role="then") + self._say(second[0], head=second[1])
        if kind < 0.4:
            name = self.random.choice(("punch", "kick", "turn", "hook", "throw", "spin"))
            limb = "" if name in ("turn", "spin") else "(with the/with the/)"
            verb = self._words(self.actions.draw(self.random, name, ("",)), form)
            return verb + self._say(f"{limb} @") + joiner + self._say(f"{limb} @")
        name = self.random.choice((*GAITS, "jump", "step", "dash", "dodge", "hop", "roll"))
        tag = "direction" if kind < 0.85 else "pace"
        one, other = (self._words(self.modifiers[tag].draw(self.random, marks=("",))) for _ in range(2))
        distance = self._say("<distance>") if self._chance(0.15) else []
        return self._words(self.actions.draw(self.random, name, ("",)), form) + one + joiner + distance + other

    def _step(self, form: str, marks: tuple[str, ...] = ("", "=")) -> Words:
        kind = self.random.random()
        if kind < 0.2:
            return self._gesture(form, marks)
        if kind < 0.29:
            return self._unknown(form)
        if kind < 0.3 and form != "name":
            adjective = self._words(self.modifiers["manner"].draw(self.random, marks=("=",)))
            return self._say("(be/look/act/feel/seem/appear)", form, action="idle") + adjective
        if kind < 0.315:
            turn = self._say("<named_turn>")
            for word in turn:
                word.tags["action"] = "turn"
            verb = [] if form == "name" else self._say("(do/make/perform/turn/complete) a", form)
            if turn[-1].text.isdigit():
                verb += self._say("(//full/complete)")
                turn += self._say("(/turn/spin/rotation)", action="turn")
            return verb + turn + self._say("(//@/to the @/<clockwise>)")
        return self._action(form, self.random.choice(EVERYDAY) if kind < 0.53 else None, marks)

    def _unknown(self, form: str) -> Words:
        phrase = self.unknown.draw(self.random, "unknown")
        if self._chance(0.22):
            noun = self.random.choice(self.nouns)
            phrase = Phrase("unknown", "", f"{self.random.choice(self.verbs)} (/(a/the/~) {noun})")
        return self._dressed(phrase, form, self._slots({"pace": 0.1, "manner": 0.1, "direction": 0.08}), [])

    def _gesture(self, form: str, marks: tuple[str, ...] = ("", "=")) -> Words:
        phrase = self.gestures.draw(self.random, marks=(*marks, "+") if form == "name" and "" in marks else marks)
        is_aimed = phrase.tags.get("arm") in AIMED_ARMS
        slots = self._slots({"pace": 0.08, "manner": 0.16, "stance": 0.12, "aim": 0.4 * is_aimed, "role": 0.14})
        extras = self._extras({"<count>": 0.1, "<seconds>": 0.04, "(/to the/to ~) ^": 0.3 * is_aimed})
        if self._chance(0.12 * self.richness):
            extras.append(self._adjunct())
        return self._dressed(phrase, form, slots, extras)

    def _action(self, form: str, name: str | None, marks: tuple[str, ...] = ("", "=")) -> Words:
        phrase = self.actions.draw(self.random, name, marks)
        name = phrase.tags["action"]
        facts = FACTS[{"go": "walk", "stand": "idle"}.get(name, name)]
        is_gait = facts["kind"] == "gait"
        is_turn = name in ("turn", "turn_around", "spin", "jump_turn")
        # Slots that do not fit are drawn too, since they must be recognised to be warned of.
        slots = self._slots({
            "direction": 0.5 if facts["directions"] else 0.2 if is_turn or "left" in facts["aims"] else 0.05,
            "pace": 0.14,
            "manner": 0.08 if facts["acrobatic"] else 0.36 if is_gait or name in ("idle", "stand") else 0.22,
            "stance": 0.15 if facts["stances"] else 0.02,
            "aim": 0.35 if facts["aims"] else 0.005,
            "route": 0.15 if is_gait else 0,
            "role": 0.2,
        })  # fmt: skip
        limb = "(leg/foot)" if "kick" in name else "(hand/hand/arm/fist)" if STRIKES.search(name) else "(hand/arm)"
        is_sided = facts["sided"] and not is_turn and name not in ("hop", "balance", "pivot")
        extras = self._extras({
            f"(with/with/with/using) (the/~/) @ {limb}": 0.3 * is_sided,
            "with {side=both (both/two)} hands": 0.04 * (facts["free_arms"] == "neither"),
            "<count>": 0.03 if is_gait or facts["kind"] == "pose" else 0.16,
            "<seconds>": 0.05,
            "<distance>": 0.14 * facts["travels"],
            "<speed>": 0.08 * is_gait,
            "<turn>": 0.6 if is_turn else 0.008,
            "[<destination>]": 0.18 * is_gait + 0.04 * facts["travels"],
            f"[(to/towards/at/past/through/across/over/along) the {self.random.choice(self.nouns)}]": 0.08 * is_gait,
            "[(through/across/over/along/on) the (/deep/wet/thick/loose) <ground>]": 0.04 * is_gait,
            "[at (<person>/the <place>)]": 0.06 * bool(facts["aims"]),
        })  # fmt: skip
        tails = [tail for tail in self.tails if name in tail.heading.split()]
        if tails and self._chance(0.08 if is_gait or name == "go" else 0.2 if is_turn else 0.45):
            extras.append(self._say(self.random.choice(tails).pattern))
        if "back_left" in facts["directions"] and self._chance(0.13 * self.richness):
            slots = [slot for slot in slots if "direction" not in slot.tags]
            extras.insert(0, self._diagonal())
        if is_sided and self._chance(0.25):
            slots.append(Phrase("", "=", "@ (////hand/handed)" if "kick" not in name else "@ (///leg/foot/footed)"))
        share = {"both": 0.75 if name in ("idle", "stand") else 0.38, "other": 0.12, "neither": 0.04}[
            facts["free_arms"]
        ]
        for chance in (share, share / 5):
            if self._chance(chance * self.richness):
                extras.append(self._adjunct())
        if form == "name" and (is_gait or name in ("idle", "guard")) and self._chance(0.12):
            weapon = self.random.choice(WEAPONS)
            text = {"pistol": "<pistol>", "rifle": "<rifle>", "rifle_low": "<rifle> (carry/low ready)"}
            slots.append(Phrase(f"arm={weapon}", "=", text.get(weapon, weapon)))
        if name == "go" and self._chance(0.12):
            gait = self.random.choice(("walk", "jog", "run", "sprint"))
            extras.append(self._say(f"at a {gait}", action=gait))
        if is_gait and self._chance(0.07):
            return self._started(phrase, form, slots, extras)
        return self._dressed(phrase, form, slots, extras)

    def _started(self, phrase: Phrase, form: str, slots: list[Phrase], extras: list[Words]) -> Words:
        """A gait that begins at rest."""
        rest = self._say(
            "from (standing/a standstill/idle/rest/a stop/a standing start/a dead stop/still)", phase="start"
        )
        if form == "name" and self._chance(0.6):
            if self._chance(0.4):
                return self._say("(idle/stand/standing) to", phase="start") + self._dressed(phrase, form, [], extras)
            return self._dressed(phrase, form, slots, []) + self._say("start", phase="start")
        if phrase.mark or self._chance(0.3):
            return self._dressed(phrase, form, slots, [rest, *extras])
        start = self._say("(start/start/begin/set off/start off)", form, phase="start")
        extras += [rest] * self._chance(0.3)
        if len(start) == 1 and self._chance(0.3):
            return start + self._say("to") + self._dressed(phrase, "command", slots, extras)
        return start + self._dressed(phrase, "gerund", slots, extras)

    def _slots(self, shares: dict[str, float]) -> list[Phrase]:
        tags = [tag for tag, share in shares.items() if self._chance(share * self.richness)]
        tags += ["manner"] * ("manner" in tags and self._chance(0.04))
        slots = [self.modifiers[tag].draw(self.random) for tag in tags]
        if self._chance(0.025):
            noun = self.random.choice(self.nouns)
            strange = f"({self.random.choice(self.adverbs)}/(with a/like a/holding a/wearing a/in the) {noun})"
            slots.append(Phrase("role=detail", "", strange))
        return slots

    def _extras(self, shares: dict[str, float]) -> list[Words]:
        return [self._say(pattern) for pattern, share in shares.items() if self._chance(share * self.richness)]

    def _diagonal(self) -> Words:
        along = "({direction=forward (forward/forwards/ahead/front)}/{direction=back (back/backward/backwards)})"
        across = "({direction=left left}/{direction=right right})"
        slant = (
            "{direction=diagonal (diagonally/diagonally/at an angle/on a diagonal/at 45 degrees/at a 45 degree angle)}"
        )
        return self._say(
            f"((/{slant}) {along} (and/and to the/to the/and to ~/) {across}/{slant} (/to the) {across}/{slant} {along}"
            f"/(/{slant}) (to the/towards the/to ~) "
            f"({{direction=forward front}}/{{direction=back (rear/back)}}) {across}"
            f"/{across} and {along} (/{slant})/{along} {across} {slant})"
        )

    def _adjunct(self) -> Words:
        """A gesture beside an action."""
        phrase = self.gestures.draw(self.random)
        if phrase.mark == "=":
            phrase = self.gestures.draw(self.random, phrase.heading, ("", "+"))
        if phrase.mark:
            return self._say("(/////,)", role="while") + self._words(phrase)
        words = self._words(phrase, "gerund")
        return self._say("(<while>/<while>/,/,//)", role="while") + words + self._limb(phrase, words)

    def _limb(self, phrase: Phrase, words: Words) -> Words:
        """Which hand, for a gesture of one arm that has not said."""
        arm = phrase.tags.get("arm")
        if not arm or arm in BOTH_ARMS or any("side" in word.tags or word.text in ("hand", "arm") for word in words):
            return []
        preposition = "in" if arm in ("cup", "torch", "sword", "tray", "shield") else "(with/with/with/using)"
        limb = (
            "((the/~/) @ (hand/hand/arm)/(the/~) @ (hand/hand/)/one hand/the other hand/{side=both both} (hands/arms))"
        )
        return self._say(f"{preposition} {limb}") if self._chance(0.3) else []

    def _dressed(self, phrase: Phrase, form: str, slots: list[Phrase], extras: list[Words]) -> Words:
        """Sets a verb or noun among its modifiers."""
        random = self.random
        is_nominal = form == "name" or phrase.mark == "="
        core = self._words(phrase, form)
        front: Words = []
        extras = [*extras, self._limb(phrase, core)] if phrase.mark != "=" else list(extras)
        for slot in random.sample(slots, len(slots)):
            words = self._words(slot)
            if slot.mark and is_nominal and self._chance(0.88):
                front += words
            elif slot.mark:
                extras.append(self._predicate(slot, words, form))
            elif len(words) == 1 and words[0].text.endswith("ly") and not is_nominal and self._chance(0.45):
                front += words
            elif "direction" not in slot.tags and "aim" not in slot.tags and not is_nominal and self._chance(0.06):
                front[:0] = words + self._say(",")
            else:
                extras.insert(0 if "direction" in slot.tags else random.randint(0, len(extras)), words)
        if phrase.mark == "=":
            front, core = self._noun_phrase(phrase, form, front, core)
        extras = [extra for extra in extras if extra]
        if len(extras) > 1 and self._chance(0.3):
            random.shuffle(extras)
        if extras and len(extras[0]) < 3 and len(core) > 2 and core[1].text in PREPOSITIONS and self._chance(0.5):
            core[1:1] = [word for word in extras.pop(0) if word.tags.get("role") != "while"]
        words = front + core
        for extra in extras:
            is_bare = extra[0].tags.get("role") != "while"
            words += self._say("," if is_bare and self._chance(0.05) else "", role="while") + extra
        return words

    def _predicate(self, slot: Phrase, adjective: Words, form: str) -> Words:
        """An adjective after its verb."""
        if "manner" not in slot.tags or form == "name":
            return adjective
        before, after = self.random.choice((
            ("", ""), ("", ""), ("(looking/feeling/while/as if/as though/all/acting/seeming)", ""),
            ("(as if/like/as though) (he is/she is/they are/they were)", ""), ("(very/clearly/visibly/totally)", ""),
            ("like a", "(person/man/woman)"), ("like someone (/who is)", ""),
            ("(in/with) a", "(way/manner/style/mood/gait/fashion/air/posture/attitude)"),
        ))  # fmt: skip
        return self._say(before) + adjective + self._say(after)

    def _noun_phrase(self, phrase: Phrase, form: str, adjectives: Words, noun: Words) -> tuple[Words, Words]:
        name = phrase.tags.get("action", "")
        is_event = name in FACTS and FACTS[name]["kind"] == "event" or name in ("push_up", "jumping_jacks", "hop")
        article = self._say("(///a)" if form == "name" else "(a/a/a/a/a/one/)")
        if is_event and self._chance(0.3 if name == "step" else 0.14):
            numbers = "(2/3/4/5/two/two/three/three/four/five/six/ten)" if name == "step" else "<whole>"
            article = self._say(numbers, amount="count")
            noun[-1].text = inflect(noun[-1].text, None if noun[-1].text.endswith("s") else "present")
        elif is_event and self._chance(0.025):
            article += self._say("(double/triple)", amount="count")
        elif name in ("turn", "spin", "jump_turn", "jump", "spin_slash", "spin_kick") and self._chance(0.2):
            article += self._say("<angle> (/degree)", amount="turn")
        if form == "name":
            return article + adjectives, noun + self._say("(///<clip>)")
        verb = "<strike_verb>" if STRIKES.search(name) and self._chance(0.6) else "<light_verb>"
        return self._say("(take/take/make)" if name == "step" else verb, form) + article + adjectives, noun


def written_words() -> set[str]:
    """Every word of the phrases, in every form."""
    files = ("actions", "gestures", "modifiers", "parts", "unknown")
    words = set(re.findall("[a-z]+", " ".join(it.pattern for name in files for it in phrases(name)).lower()))
    forms = {inflect(word, form) for word in words for form in ("present", "gerund", "past")}
    return words | forms | {f"{word}ly" for word in words}
