"""Decides which entries of a list or map are rules, and reads each one's name, patterns and direction."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.site import Site
from rulerent.syntax.values import Item, Value

_PATTERN_KEY = re.compile(
    r"(patterns?|regexe?s?|regexps?|re|rx|r|match|matches|globs?|paths?|commands?|cmd|contains|prefix|suffix"
    r"|keywords?|test|literal|words?|phrases?|needle|substring|expr|when|from|(pattern|regex)[_-]\w+|\w+_(pattern|regex))",
    re.IGNORECASE,
)
_NAME_KEYS = ("id", "name", "rule_id", "ruleid", "rule", "n", "key")
_COMMENT_KEYS = frozenset(
    [
        "reason",
        "message",
        "msg",
        "description",
        "desc",
        "why",
        "hint",
        "note",
        "comment",
        "help",
        "title",
        "label",
        "suggestion",
        "alternative",
        "level",
        "severity",
        "category",
        "family",
        "group",
        "tags",
        "tag",
        "flags",
    ]
)
_INVERTING_KEY = re.compile(r"(?i)negat|invert|unless|must|require|^not\b|[_-]not\b")


@dataclass(frozen=True)
class Place:
    """Where a collection stands, and what is known of it from outside."""

    scopes: tuple[str, ...] = ()
    direction: Direction = Direction.UNCLEAR
    tested: bool = False
    """Code is seen to test its members."""
    uniform: bool = False
    """Code is seen to treat all its members alike."""
    positional: bool = False
    """Code reads it by index, so a deletion would shift the other members."""
    eager: bool = False
    """The user has said that it holds rules."""

    @property
    def name(self) -> str:
        return self.scopes[-1] if self.scopes else ""

    def inside(self, key: str) -> "Place":
        direction = words.name_direction(key) or words.name_direction(self.name) or Direction.UNCLEAR
        return replace(self, scopes=(*self.scopes, key), direction=direction, tested=False, uniform=False)


def entry_sites(value: Value, place: Place) -> list[Site]:
    if value.kind == "map":
        return list(_map_sites(value, place))
    if value.kind in ("list", "tuple"):
        return list(_list_sites(value, place))
    return []


def is_record(value: Value) -> bool:
    """Whether a collection is the fields of one rule, and not a holder of several."""
    if value.kind == "call":
        return True
    if value.kind == "map":
        own = [item for item in value.items if item.key and _PATTERN_KEY.fullmatch(item.key.text)]
        named = any(item.key and item.key.text.lower() in ("id", "rule_id") for item in value.items)
        return any(item.value.is_string or item.value.kind == "call" or named for item in own)
    leaves = [leaf for _, leaf in value.leaves()]
    if len(leaves) != len(value.items) and value.kind != "tuple":
        return False
    described = any(
        leaf.kind == "atom" or words.looks_like_prose(leaf.text) or words.decision_word(leaf.text)
        for leaf in leaves
    )
    return 2 <= len(leaves) <= 4 and described and sum(leaf.is_regex for leaf in leaves) == 1


def _list_sites(value: Value, place: Place) -> Iterator[Site]:
    if not place.eager and _is_plumbing([leaf for _, leaf in value.leaves()], place):
        return
    rules = []
    for item in value.items:
        if _only_holds_records(item.value):
            yield from entry_sites(item.value, replace(place, direction=Direction.UNCLEAR))
        elif any(leaf.is_string for _, leaf in item.value.leaves()) or (
            item.value.kind == "atom"
            and (place.eager or (item.value.text.isdigit() and words.names_rules(place.name)))
        ):
            rules.append(item)
    yield from sibling_sites(rules, place)


def _map_sites(value: Value, place: Place) -> Iterator[Site]:
    keyed = [(item, item.key) for item in value.items if item.key]
    if not place.eager and any(key.text.lower() in words.PROTOCOL_KEYS for _, key in keyed):
        return
    if not place.eager and all(
        words.is_vocabulary(key.text) and item.value.kind == "call" for item, key in keyed
    ):
        return
    scalars = [
        (item, key) for item, key in keyed if not item.value.items and item.value.kind not in ("list", "map")
    ]
    keys = [key for _, key in scalars]
    is_table = place.eager or (
        (place.tested or words.names_rules(place.name))
        and not _is_plumbing(keys, place)
        and len(scalars) == len(keyed)
    )
    rules = []
    for item, key in keyed:
        if (item, key) in scalars:
            constant = item.value.is_regex or (
                item.value.is_string and _PATTERN_KEY.fullmatch(key.text) and "re" in key.text.lower()
            )
            if is_table or key.is_regex or (constant and not words.names_plumbing(key.text)):
                rules.append(item)
        elif key.is_regex or (
            is_record(item.value) and any(leaf.is_string for _, leaf in item.value.leaves())
        ):
            rules.append(item)
        else:
            yield from entry_sites(item.value, place.inside(key.text))
    # Outside a table, code asks for an entry by its key, and would fail without it.
    by_key = not (place.tested or words.names_rules(place.name) or len(rules) == len(keyed))
    for item, site in zip(
        rules, sibling_sites(rules, replace(place, positional=place.positional or by_key)), strict=True
    ):
        if item.key and not item.value.items and site.name and words.names_rules(site.name):
            site = replace(site, member=None if site.disable else site.member, kin=f"{site.kin}:{site.name}")
            site.direction = words.name_direction(site.name) or site.direction
        yield site


def _is_plumbing(leaves: list[Value], place: Place) -> bool:
    strings = [leaf for leaf in leaves if leaf.is_string]
    if not strings:
        return not words.names_rules(place.name)
    if any(leaf.is_regex for leaf in strings):
        return False
    if words.names_plumbing(place.name) or all(words.is_vocabulary(leaf.text) for leaf in strings):
        return True
    return all(words.is_weak(leaf.text) for leaf in strings) and not words.name_direction(place.name)


def _only_holds_records(value: Value) -> bool:
    """A group such as `{"matcher": "Bash", "hooks": [{...}, {...}]}`."""
    return (
        value.kind == "map"
        and not is_record(value)
        and any(
            item.value.kind == "list" and any(is_record(inner.value) for inner in item.value.items)
            for item in value.items
        )
    )


def sibling_sites(items: list[Item], place: Place) -> list[Site]:
    """One site for each item of a collection."""
    bare = Counter(
        leaf.text for item in items for key, leaf in item.value.leaves() if not key and leaf.is_string
    )
    read = [_read(item, bare, len(items)) for item in items]
    # Entries that differ in a field we do not understand may push opposite ways, whatever their list is called.
    alike = place.uniform or len({fields.traits for fields in read if not fields.direction}) <= 1
    sites = []
    for item, fields in zip(items, read, strict=True):
        disable = tuple(pattern.disabled for pattern in fields.patterns) if fields.can_disable else ()
        sites.append(
            Site(
                item.span,
                "entry",
                name=fields.name,
                scopes=place.scopes,
                patterns=tuple(pattern.text for pattern in fields.patterns),
                direction=fields.direction or (place.direction if alike else Direction.UNCLEAR),
                kin=f"{items[0].span.start}:{fields.direction}:{fields.traits}",
                member=None if place.positional and disable else item.member,
                disable=disable,
            )
        )
    return sites


@dataclass(frozen=True)
class _Fields:
    name: str | None
    patterns: list[Value]
    direction: Direction | None
    traits: tuple[str, ...]
    can_disable: bool


def _read(item: Item, bare: Counter[str], siblings: int) -> _Fields:
    leaves = [(key.lower(), leaf) for key, leaf in item.value.leaves()]
    if item.key is None and not item.value.items:
        name, direction, trait = read_line(item.value.text)
        return _Fields(name, [item.value], direction, (trait,), item.value.is_string)

    named = next(
        (
            leaf
            for wanted in _NAME_KEYS
            for key, leaf in leaves
            if key == wanted and leaf.text and not leaf.is_regex
        ),
        None,
    )
    strings = [
        (key, leaf)
        for key, leaf in leaves
        if leaf.is_string and leaf is not named and key not in _COMMENT_KEYS
    ]
    sure = [leaf for key, leaf in strings if _PATTERN_KEY.fullmatch(key)] or [
        leaf for _, leaf in strings if leaf.is_regex
    ]
    name = named.text if named else None
    if item.key and item.key.is_string:
        key_is_name = not item.key.is_regex and (
            bool(sure)
            or (
                not words.looks_like_prose(item.value.text)
                and bool(re.fullmatch(r"\w+([_-]\w+)+", item.key.text))
            )
        )
        if key_is_name:
            name = name or item.key.text
        else:
            sure = [item.key]
    patterns = (
        sure
        or [leaf for _, leaf in strings if not words.decision_word(leaf.text)]
        or [leaf for _, leaf in leaves if leaf.is_string]
    )
    if not sure and len(patterns) > 1 and item.value.kind != "list":
        # ("rm -rf", "a recursive delete", "A"): the first field is the pattern, unless it reads as a name.
        first = 1 if re.fullmatch(r"[a-z]+([_-][a-z\d]+)+", patterns[0].text) else 0
        name, named = (name or patterns[0].text, named or patterns[0]) if first else (name, named)
        patterns = [
            patterns[first],
            *(leaf for leaf in patterns[first + 1 :] if not words.looks_like_name(leaf.text)),
        ]

    directions, traits = [], []
    for key, leaf in leaves:
        if leaf is named or leaf in patterns:
            continue
        word = leaf.text.rpartition(".")[2].lower()
        if direction := words.decision_word(word) if leaf.kind != "code" else None:
            directions.append(direction)
        elif (direction := words.decision_word(key)) and word in ("true", "false"):
            if word == "true" or direction is not Direction.ASK:
                directions.append(direction if word == "true" else direction.opposite)
        elif key in _COMMENT_KEYS or (" " in leaf.text and leaf.is_string) or leaf.text.startswith("re."):
            continue
        elif re.fullmatch(r"[-+]?[\d.]+", leaf.text):
            traits.append(f"{key}{'-' if leaf.text[0] == '-' else '+' if leaf.text.strip('+0.') else '0'}")
        elif (
            not name
            and not key
            and leaf.is_string
            and bare[leaf.text] == 1
            and words.looks_like_name(leaf.text)
            and (siblings > 3 or re.search(r"[_-]", leaf.text))
        ):
            name = leaf.text
        elif not words.is_vocabulary(leaf.text) or word in ("true", "false"):
            traits.append(f"{key}={leaf.text}")
    opaque = not sure and any(leaf.kind == "code" for _, leaf in leaves)
    inverted = any(_INVERTING_KEY.search(key) for key, _ in leaves)
    direction = words.agreed(directions) if directions else None
    return _Fields(name, patterns, direction, tuple(traits), bool(patterns) and not opaque and not inverted)


def read_line(text: str) -> tuple[str | None, Direction | None, str]:
    """The name, direction and leading sign of a rule that is one string, such as `allow|git status` or `!*.md`."""
    head = re.match(r"\s*([A-Za-z][\w.-]*)[|:\t ]", text)
    direction = words.decision_word(head[1]) if head and head[1].lower() not in ("ignore", "skip") else None
    return None, direction, text[:1] if re.match(r"!|[+-] ", text) else ""
