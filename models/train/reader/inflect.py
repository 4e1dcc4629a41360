"""English endings."""

import re

_PAST = dict(
    pair.split(":")
    for pair in [
        "be:was",
        "have:had",
        "go:went",
        "do:did",
        "run:ran",
        "take:took",
        "make:made",
        "come:came",
        "get:got",
        "give:gave",
        "sit:sat",
        "stand:stood",
        "fall:fell",
        "throw:threw",
        "hold:held",
        "keep:kept",
        "put:put",
        "set:set",
        "hit:hit",
        "cut:cut",
        "swing:swung",
        "spin:spun",
        "spring:sprang",
        "creep:crept",
        "kneel:knelt",
        "lie:lay",
        "lay:laid",
        "rise:rose",
        "slide:slid",
        "shake:shook",
        "strike:struck",
        "draw:drew",
        "shoot:shot",
        "catch:caught",
        "dig:dug",
        "drive:drove",
        "drink:drank",
        "eat:ate",
        "speak:spoke",
        "bend:bent",
        "hang:hung",
        "swim:swam",
        "fly:flew",
        "begin:began",
        "break:broke",
        "bring:brought",
        "sweep:swept",
        "sink:sank",
        "stride:strode",
        "fling:flung",
        "hide:hid",
        "cast:cast",
        "say:said",
        "leave:left",
        "flee:fled",
        "fight:fought",
        "think:thought",
        "stick:stuck",
        "thrust:thrust",
        "weep:wept",
        "lose:lost",
        "ride:rode",
        "spread:spread",
        "tear:tore",
        "sleep:slept",
        "burst:burst",
        "bear:bore",
        "tell:told",
        "let:let",
        "shut:shut",
        "feel:felt",
        "see:saw",
        "send:sent",
        "find:found",
        "meet:met",
        "beat:beat",
        "split:split",
        "wind:wound",
        "cling:clung",
        "shrink:shrank",
        "steal:stole",
        "write:wrote",
        "blow:blew",
        "teach:taught",
        "seek:sought",
        "tread:trod",
    ]
)
_DOUBLING = re.compile(r"(side|back|be|un|e(?=q))?(qu|[^aeiou])*[aeiou][bdgmnprt]")


def inflect(word: str, form: str | None) -> str:
    """`form` is "present" (which is also a noun's plural), "gerund" or "past". Any other leaves the word."""
    if "'" in word:
        return word
    doubled = word + word[-1] if _DOUBLING.fullmatch(word) else word
    if form == "present":
        regular = re.sub(r"([^aeiou])y$", r"\1ie", word) + ("es" if re.search(r"(s|sh|ch|x|o)$", word) else "s")
        return {"be": "is", "have": "has"}.get(word, regular)
    if form == "gerund":
        regular = re.sub(r"([^eo])e$", r"\1", doubled) + "ing"
        return {"be": "being", "lie": "lying", "die": "dying", "tie": "tying"}.get(word, regular)
    if form == "past":
        return _PAST.get(word, re.sub(r"([^aeiou])y$", r"\1i", doubled).removesuffix("e") + "ed")
    return word


def stem(word: str) -> str:
    """Shared by a word's forms, so that they share what is learned of it."""
    bare = re.sub(r"(?<=\w{3})(ing|ed|es|s)$", "", word)
    return re.sub(r"(\w)\1$", r"\1", bare).removesuffix("e") if len(bare) > 3 else bare
