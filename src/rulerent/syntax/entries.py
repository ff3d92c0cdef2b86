"""Decides which entries of a list or a map are rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.fields import read_siblings
from rulerent.syntax.records import (
    decided_keys,
    is_group,
    is_record,
    is_regex_key,
    own_decision,
    reads_as_rule,
)
from rulerent.syntax.site import Site
from rulerent.syntax.values import Item, Value


@dataclass(frozen=True)
class Place:
    """Where a collection stands, and what is known of it from outside."""

    scopes: tuple[str, ...] = ()
    direction: Direction = Direction.UNCLEAR
    tested: bool = False
    """Code is seen to test its members."""
    searched: bool = False
    """Code is seen to look for its members in something, or for something among them."""
    uniform: bool = False
    """Code is seen to treat all its members alike."""
    positional: bool = False
    """Code reads it by index or key, so a deletion would shift the other members or fail."""
    eager: bool = False
    """The user has said that it holds rules."""

    @property
    def name(self) -> str:
        return self.scopes[-1] if self.scopes else ""

    @property
    def holds_rules(self) -> bool:
        return self.eager or self.tested or words.names_rules(self.name)

    def inside(self, key: str, stated: Direction | None = None) -> "Place":
        direction = (
            words.name_direction(key) or stated or words.name_direction(self.name) or Direction.UNCLEAR
        )
        return Place((*self.scopes, key), direction, eager=self.eager)


def entry_sites(value: Value, place: Place) -> list[Site]:
    if value.kind == "map":
        return list(_map_sites(value, place))
    if value.kind in ("list", "tuple"):
        return list(_list_sites(value, place))
    return []


def sibling_sites(items: list[Item], place: Place) -> list[Site]:
    """One site for each item of a collection."""
    read = read_siblings(items)
    # Entries that differ in an unknown field may push opposite ways, whatever their list is called.
    alike = place.uniform or len({fields.traits for fields in read if not fields.direction}) <= 1
    # What a member of an indexed list leads to may stand in a second list.
    is_parallel = place.positional and not place.uniform and all(item.key is None for item in items)
    sites = []
    for item, fields in zip(items, read, strict=True):
        can_disable = fields.can_disable and not _is_registered_hook(item, place)
        disable = tuple(pattern.disabled for pattern in fields.patterns) if can_disable else ()
        # In a sum that is compared with a threshold, a negative weight is an exception.
        follows_list = alike and not any(re.match(r"-[\d.]", tag.text) for tag in fields.tags)
        sites.append(
            Site(
                item.span,
                "entry",
                name=fields.name,
                scopes=place.scopes,
                patterns=tuple(pattern.text for pattern in fields.patterns),
                direction=fields.direction or (place.direction if follows_list else Direction.UNCLEAR),
                kin="" if is_parallel else f"{items[0].span.start}:{fields.direction}:{fields.traits}",
                member=None if place.positional and disable else item.member,
                disable=disable,
            )
        )
    return sites


def _is_registered_hook(item: Item, place: Place) -> bool:
    """Its command is run, not matched, so a stand-in would crash. An agent takes an empty list of hooks."""
    keys = {inner.key.text for inner in item.value.items if inner.key}
    return place.name == "hooks" and keys >= {"type", "command"}


def _list_sites(value: Value, place: Place) -> Iterator[Site]:
    if _is_plumbing([leaf for _, leaf in value.leaves()], place):
        return
    rules = []
    for item in value.items:
        is_number = item.value.kind == "atom" and item.value.text.isdigit()
        if _only_holds_records(item.value):
            yield from entry_sites(item.value, replace(place, direction=Direction.UNCLEAR))
        elif _has_text(item.value) or place.eager or (is_number and words.names_rules(place.name)):
            rules.append(item)
    yield from sibling_sites(rules, place)


def _map_sites(value: Value, place: Place) -> Iterator[Site]:
    keyed = [(item.key, item) for item in value.items if item.key]
    is_reply = any(key.text.lower() in words.PROTOCOL_KEYS for key, _ in keyed)
    is_settings = all(words.is_vocabulary(key.text) and item.value.kind == "call" for key, item in keyed)
    if (is_reply or is_settings) and not place.eager:
        return
    if (decided := decided_keys(value)) and not place.eager and _takes_decisions(place):
        yield from sibling_sites(decided, place)
        keyed = [(key, item) for key, item in keyed if item not in decided]
    is_flat = not any(item.value.is_collection for _, item in keyed)
    is_table = place.eager or (
        is_flat and place.holds_rules and not _is_plumbing([key for key, _ in keyed], place)
    )
    # One short list could be [pattern, message] or two patterns. Several of one shape are records.
    all_records = len(keyed) > 1 and all(is_record(item.value) for _, item in keyed)
    are_groups = place.holds_rules or sum(is_group(item.value) for _, item in keyed) > 1

    members, constants = [], []
    for key, item in keyed:
        inner = item.value
        if not inner.is_collection:
            is_pattern = inner.is_regex or (inner.is_string and is_regex_key(key.text))
            if key.is_regex or (
                is_table and not is_regex_key(key.text) and not _is_setting(key, inner, place)
            ):
                members.append(item)
            elif is_pattern and not words.names_plumbing(key.text):
                constants.append((key.text, item))
        elif (
            key.is_regex
            or (are_groups and is_group(inner))
            or (_is_one_rule(inner, place, all_records) and _has_text(inner))
        ):
            members.append(item)
        else:
            yield from entry_sites(inner, place.inside(key.text, own_decision(value)))
    # Outside a table, code asks for an entry by its key, and would fail without it.
    by_key = not (place.holds_rules or len(members) == len(keyed))
    yield from sibling_sites(members, replace(place, positional=place.positional or by_key))
    for key_text, item in constants:
        direction = place.inside(key_text).direction
        yield from sibling_sites([item], replace(place, direction=direction, positional=True))


def _takes_decisions(place: Place) -> bool:
    """False for a map such as `on_error: {read: allow, parse: deny}`."""
    return not words.names_plumbing(place.name) and not words.names_setting(place.name)


def _is_setting(key: Value, value: Value, place: Place) -> bool:
    is_plain = value.kind == "atom" or words.is_vocabulary(value.text)
    return not place.eager and is_plain and words.names_setting(key.text)


def _is_one_rule(value: Value, place: Place, all_records: bool) -> bool:
    if value.kind in ("list", "tuple"):
        return all_records
    return is_record(value) and (place.holds_rules or reads_as_rule(value))


def _has_text(value: Value) -> bool:
    return any(leaf.is_string for _, leaf in value.leaves())


def _is_plumbing(leaves: list[Value], place: Place) -> bool:
    strings = [leaf for leaf in leaves if leaf.is_string]
    if place.eager or any(leaf.is_regex for leaf in strings):
        return False
    if not strings:
        return not words.names_rules(place.name)
    texts = [leaf.text for leaf in strings]
    if words.names_plumbing(place.name, place.searched):
        return True
    # `;` and `&&` are mostly there to split a command, but here a match is seen to flag.
    flags_operators = place.searched and place.direction.flags and all(map(words.is_punctuation, texts))
    return words.is_routing(texts, place.name) and not flags_operators


def _only_holds_records(value: Value) -> bool:
    """A group such as `{"matcher": "Bash", "hooks": [{...}, {...}]}`."""
    lists = (item.value for item in value.items if item.value.kind == "list")
    holds = any(inner.value.kind != "list" and is_record(inner.value) for one in lists for inner in one.items)
    return value.kind == "map" and holds and not is_record(value)
