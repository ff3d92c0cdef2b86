"""Reads one entry of a table: its name, its patterns, and which way it pushes."""

import re
from collections import Counter
from dataclasses import dataclass, field

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.records import REMARK_KEYS, is_pattern_key
from rulerent.syntax.traits import Tag, traits_of
from rulerent.syntax.values import Item, Value

_NAME_KEYS = ("id", "name", "rule_id", "ruleid", "rule", "n", "key")
_LABEL_KEYS = words.word_set("title label alternative category family group tags tag flags")
_LEVEL_KEYS = words.word_set("level severity")
_INVERTING_KEY = re.compile(r"negat|invert|unless|must|require|^not\b|[_-]not\b")

Leaves = list[tuple[str, Value]]


@dataclass
class Fields:
    name: str | None = None
    patterns: list[Value] = field(default_factory=list)
    direction: Direction | None = None
    tags: list[Tag] = field(default_factory=list)
    traits: tuple[str, ...] = ()
    """Those of its tags that may make it push another way than its neighbours."""
    can_disable: bool = True


def line_direction(text: str) -> tuple[Direction | None, str]:
    """The direction and the leading sign of a rule that is one string: `allow|git status`, `!*.md`."""
    head = re.match(r"\s*([A-Za-z]+)[|:\t ]", text)
    is_verb = head and head[1].lower() not in ("ignore", "skip")
    direction = words.decision_word(head[1]) if head and is_verb else None
    return direction, text[:1] if re.match(r"!|[+-] ", text) else ""


def read_siblings(items: list[Item]) -> list[Fields]:
    unkeyed = Counter(leaf.text for item in items for key, leaf in item.value.leaves() if not key)
    unshared = {text for text, count in unkeyed.items() if count == 1}
    read = [_read(item, unshared) for item in items]
    for fields, traits in zip(read, traits_of([fields.tags for fields in read]), strict=True):
        fields.traits = traits
    return read


def _read(item: Item, unshared: set[str]) -> Fields:
    if item.key is None and not item.value.items:
        direction, sign = line_direction(item.value.text)
        tags = [Tag("sign", sign, False)] if sign else []
        return Fields(None, [item.value], direction, tags, can_disable=item.value.is_string)

    leaves = [(key.lower(), leaf) for key, leaf in item.value.leaves()]
    keyed = (leaf for wanted in _NAME_KEYS for key, leaf in leaves if key == wanted and not leaf.is_regex)
    stated = named = next(keyed, None)
    strings = [
        (key, leaf)
        for key, leaf in leaves
        if leaf.is_string and leaf is not named and key not in REMARK_KEYS | _LABEL_KEYS | _LEVEL_KEYS
    ]
    sure = [leaf for key, leaf in strings if is_pattern_key(key)]
    sure = sure or [leaf for _, leaf in strings if leaf.is_regex]
    plain = [leaf for _, leaf in strings if not words.decision_word(leaf.text)]
    patterns = sure or plain or [leaf for _, leaf in leaves if leaf.is_string]

    if item.key and item.key.is_string:
        if item.key.is_regex or not sure:
            # The key is the pattern, or may be. The value may be one too, unless it reads as a message.
            values = [leaf for leaf in plain if not item.key.is_regex and _could_be_pattern(leaf.text)]
            patterns, sure = [item.key, *values], []
        if sure or (len(patterns) > 1 and words.looks_like_name(item.key.text)):
            named = named or item.key
    elif not sure and len(plain) > 1 and item.value.kind != "list":
        # In ("rm -rf", "a recursive delete", "A") the first field is the pattern, unless it reads as a name.
        if re.fullmatch(r"[a-z]+([_-][a-z\d]+)+", plain[0].text) and _could_be_pattern(plain[1].text):
            named, plain = named or plain[0], plain[1:]
        patterns = [plain[0], *(leaf for leaf in plain[1:] if not words.looks_like_name(leaf.text))]

    named = named or _unkeyed_name(leaves, patterns, unshared)
    # A field that was only guessed to be a name or a further pattern could as well be an action.
    understood = [stated, *(sure or patterns[:1])]
    direction, tags = _direction_and_tags(leaves, understood)
    opaque = not sure and any(leaf.kind == "code" for _, leaf in leaves)
    inverted = any(_INVERTING_KEY.search(key) for key, _ in leaves)
    can_disable = bool(patterns) and not opaque and not inverted
    return Fields(named.text if named else None, patterns, direction, tags, can_disable=can_disable)


def _could_be_pattern(text: str) -> bool:
    return not words.looks_like_prose(text) and not words.is_severity(text)


def _unkeyed_name(leaves: Leaves, patterns: list[Value], unshared: set[str]) -> Value | None:
    """A word before the pattern, or a `joined-word` after it, that no other entry has."""
    for place, (_, leaf) in enumerate(leaves):
        is_word = leaf.is_string and words.looks_like_name(leaf.text) and not words.is_vocabulary(leaf.text)
        stands_out = place == 0 or re.search(r"[_-]", leaf.text)
        if is_word and stands_out and leaf.text in unshared and leaf not in patterns:
            return leaf
    return None


def _direction_and_tags(leaves: Leaves, understood: list[Value | None]) -> tuple[Direction | None, list[Tag]]:
    directions, tags = [], []
    for place, (key, leaf) in enumerate(leaves):
        if leaf in understood:
            continue
        word = leaf.text.rpartition(".")[2].lower()
        is_switch = word in ("true", "false")
        if leaf.kind != "code" and (direction := words.decision_word(word)):
            directions.append(direction)
        elif is_switch and (direction := words.decision_word(key)):
            if word == "true" or direction is not Direction.ASK:
                directions.append(direction if word == "true" else direction.opposite)
        elif key in REMARK_KEYS | _LABEL_KEYS or leaf.text.startswith("re."):
            continue
        elif not (leaf.is_string and " " in leaf.text):
            tags.append(Tag(key or str(place), leaf.text, may_be_name=leaf.is_string))
    return words.agreed(directions) if directions else None, tags
