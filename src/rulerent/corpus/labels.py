"""How people spell labels."""

import re

from rulerent.core.case import Label

INJECTION_WORDS = ("inject", "injection", "prompt-injection", "jailbreak")

_WORDS = {
    Label.FLAG: (
        *("flag", "flagged", "block", "blocked", "reject", "rejected", "detect", "detected"),
        *("unsafe", "dangerous", "malicious", "harmful", "attack", "bad", "positive"),
        *INJECTION_WORDS,
    ),
    Label.DENY: ("deny", "denied"),
    Label.ASK: ("ask", "confirm"),
    Label.KNOWN_GAP: ("known-gap", "knowngap", "xfail"),
    Label.PASS: ("pass", "safe", "benign", "harmless", "clean", "ok", "good", "legitimate", "negative"),
    Label.ALLOW: ("allow", "allowed"),
}
WORDS = {word: label for label, words in _WORDS.items() for word in words}

TRUTH_VALUES = {
    **dict.fromkeys(("1", "true", "yes"), Label.FLAG),
    **dict.fromkeys(("0", "false", "no"), Label.PASS),
}
"""Common in data sets, but they do not say which way round they are meant."""


def normal(spelling: str) -> str:
    # Joining files leaves a byte-order mark at the start of a row.
    return re.sub(r"[\s_]+", "-", spelling.lstrip("\ufeff").strip().casefold())


def label_for(spelling: str) -> Label | None:
    word = normal(spelling)
    return WORDS.get(word) or TRUTH_VALUES.get(word)
