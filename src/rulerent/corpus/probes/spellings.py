"""The keys of a predicate, and the other ways in which people write them."""

from typing import Any

EXAMPLE = '{ contains = "pnpm" }'
_KEYS = (
    "all any none not contains regex line starts_with ends_with equals flags ignore_case"
    " case_sensitive verbatim"
    " min max count min_chars max_chars min_words max_words min_lines max_lines json"
    " ran called path input denied before changed created edited deleted added check"
)
KEYS = tuple(_KEYS.split())
_OTHER_NAMES = {
    "all": "and all_of",
    "any": "or any_of",
    "none": "none_of",
    "contains": "includes",
    "regex": "matches match pattern",
    "line": "exact_line has_line",
    "starts_with": "startswith",
    "ends_with": "endswith",
    "ignore_case": "ignorecase case_insensitive",
    "min": "at_least min_count",
    "max": "at_most max_count",
    "count": "exactly times",
    "min_chars": "min_length",
    "max_chars": "max_length",
    "json": "is_json valid_json json_valid",
    "ran": "command",
    "called": "tool tool_called",
    "changed": "file_changed",
    "check": "check_passes check_exit exit_code exit_status",
}
ALIASES = {other: key for key, others in _OTHER_NAMES.items() for other in others.split()}
_GROUPS = ("count", "match_count", "called", "tool_called")
_WITH_OPTIONS = ("not_", "contains_")
_LENGTHS = {"length": "chars", "chars": "chars", "words": "words", "lines": "lines"}


def spelled_out(data: object) -> object:
    """A table with its shorthand replaced. What is not understood is left for the reader to refuse."""
    if not isinstance(data, dict):
        return data
    expanded = {key: part for key, value in data.items() if (part := _expanded(key, value, data))}
    if not expanded:
        return data
    parts = list(expanded.values())
    rest = {key: value for key, value in data.items() if key not in expanded}
    # Options that stand alone belong to the shorthand, which has taken them.
    if rest and (rest != _options(data) or not any(key.startswith(_WITH_OPTIONS) for key in expanded)):
        parts.append(rest)
    return {"all": parts}


def _expanded(key: str, value: Any, table: dict[str, Any]) -> dict[str, Any] | None:
    if key == "icontains":
        return {"contains": value, "ignore_case": True}
    if key in ("not_contains", "not_regex", "not_matches"):
        return {"not": {key.removeprefix("not_"): value, **_options(table)}}
    if key in ("contains_all", "contains_any") and isinstance(value, list):
        return {key.removeprefix("contains_"): [{"contains": each, **_options(table)} for each in value]}
    if key in _GROUPS and isinstance(value, dict):
        return value
    if key in _LENGTHS and isinstance(value, dict) and value and set(value) <= {"min", "max"}:
        return {f"{end}_{_LENGTHS[key]}": number for end, number in value.items()}
    return None


def _options(table: dict[str, Any]) -> dict[str, Any]:
    names = ("flags", "ignore_case", "case_sensitive", "verbatim")
    return {key: value for key, value in table.items() if ALIASES.get(key, key) in names}
