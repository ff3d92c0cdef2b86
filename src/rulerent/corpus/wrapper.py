"""The JSON object or YAML mapping that holds a `cases` list."""

from rulerent.corpus.fields import field_for
from rulerent.corpus.source import Row, Source


def check_wrapper(wrapper: Row, source: Source) -> None:
    """Refuse a key beside `cases` that was meant to count: more cases, or a default for them."""
    if not isinstance(wrapper.values["cases"], list):
        slug = "empty-corpus" if wrapper.values["cases"] is None else "malformed-row"
        raise source.error("'cases' is not a list. Put a list of cases under it.", slug, wrapper.line)
    for key, value in wrapper.values.items():
        if key != "cases" and (field_for(key) not in (None, "id") or _holds_case(value)):
            raise source.error(
                f"{key!r} stands beside 'cases', where it would be ignored. Move it into the cases.",
                "malformed-row",
                wrapper.line,
            )


def _holds_case(value: object) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and "input" in map(field_for, item) for item in value
    )
