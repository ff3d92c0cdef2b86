"""Fills the templates. Every value is escaped, and none is put into a script or a style."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from rulerent.core.overview import EntryStatus, Overview
from rulerent.reports import overview_words
from rulerent.reports.html.rows import Keys, rows
from rulerent.reports.html.token_map import token_map
from rulerent.reports.layout import count, printable
from rulerent.reports.study import parts, result_sections, result_words

_UNUSUAL = re.compile(r"[^\n\t -~]")
_BLANK = frozenset("\u034f\u115f\u1160\u2800\u3164\uffa0")
"""Python calls these printable, though they show nothing."""


def html_report(overview: Overview) -> str:
    assets = {name: _asset(f"page.{name}") for name in ("css", "js")}
    return _environment().get_template("page.html").render(overview=overview, keys=Keys(overview), **assets)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_spelt_out,
    )
    environment.filters |= {
        "visible": _visible,
        "sentence": _sentence,
        "number": "{:,}".format,
        "digest": _digest,
    }
    environment.globals |= {
        "words": overview_words,
        "study_parts": parts,
        "sections": result_sections,
        "study_words": result_words,
        "EntryStatus": EntryStatus,
        "count": count,
        "rows": rows,
        "token_map": token_map,
    }
    return environment


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text("utf-8"))


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _spelt_out(value: object) -> object:
    """A bidi control in a name or a note would reorder the words around it."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return _UNUSUAL.sub(lambda found: _spelling(found[0]), value)
    return value


def _visible(text: str) -> Markup:
    """Invisible characters may be the point of a rule or a case, so they stand out."""

    def shown(found: re.Match[str]) -> str:
        spelt = _spelling(found[0])
        return spelt if spelt == found[0] else f'<span class="unseen">{spelt}</span>'

    return Markup(_UNUSUAL.sub(shown, str(escape(text.replace("\r\n", "\n")))))


def _sentence(text: str) -> Markup:
    """rulerent's messages quote with backticks. Where one is left over, a quote holds its own."""
    parts = text.split("`")
    if len(parts) % 2 == 0 or "" in parts[1:-1]:
        return _visible(text)
    shown = map(_visible, parts)
    return Markup().join(Markup("<code>%s</code>") % one if at % 2 else one for at, one in enumerate(shown))


def _spelling(char: str) -> str:
    is_blank = char in _BLANK or "\U000e0100" <= char <= "\U000e01ef"
    return f"\\u{{{ord(char):X}}}" if is_blank else printable(char)
