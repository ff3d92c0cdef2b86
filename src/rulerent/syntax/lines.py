"""Rules that are the lines or words of a plain text: a pattern file, or a string in a script."""

import re
from collections.abc import Callable

from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.entries import Place
from rulerent.syntax.fields import line_direction
from rulerent.syntax.site import NEVER, Edit, Holder, Site, Survey
from rulerent.syntax.traits import field_traits

NEWLINE = rb"\r?\n"
_NAMED = re.compile(r"\s*([A-Za-z][\w.-]*)\|(?=.)")
_DIRECTED = re.compile(r"\s*[A-Za-z]+[|:\t ]\s*|!|[+-] ")


def survey_lines(source: bytes, eager: bool) -> Survey:
    return Survey(piece_sites(source, Span(0, len(source)), NEWLINE, Place()))


def has_names(lines: list[str], fewest: int = 2) -> bool:
    """Whether these are `name|regex` lines. A single one could as well be a regex with two branches."""
    content = [line for line in lines if _has_content(line)]
    heads = [_NAMED.match(line) for line in content]
    return len(content) >= fewest and all(heads)


def pieces_of(source: bytes, region: Span, separator: bytes) -> Holder:
    separators = [Span(*found.span()) for found in re.compile(separator).finditer(source, *region)]
    edges = [region.start, *(edge for span in separators for edge in span), region.end]
    items = [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    texts = (source[start:end].decode(errors="replace") for start, end in items)
    blanks = frozenset(index for index, text in enumerate(texts) if not _has_content(text))
    return Holder(items, [*separators, None], blanks, trailing_separator=False, own_lines=False)


def piece_sites(
    source: bytes,
    region: Span,
    separator: bytes,
    place: Place,
    decode: Callable[[str], str] = str,
    named: bool | None = None,
) -> list[Site]:
    """One site for each piece of `region`. `decode` undoes the quoting of the text around it."""
    holder = pieces_of(source, region, separator)
    items, blanks = holder.items, holder.blanks
    raws = [source[start:end].decode(errors="replace") for start, end in items]
    named = has_names(raws) if named is None else named

    traits = [(line_direction(raw)[1], *field_traits(re.split(_fields(named), raw.strip()))) for raw in raws]
    alike = len({one for index, one in enumerate(traits) if index not in blanks}) == 1
    sites = []
    for index, (item, raw) in enumerate(zip(items, raws, strict=True)):
        if index in blanks:
            continue
        direction, sign = line_direction(raw)
        head = _NAMED.match(raw) if named else None
        name = head[1] if head and not direction else None
        head = head or (_DIRECTED.match(raw) if direction or sign else None)
        prefix = head[0] if head else ""
        pattern = decode(raw[len(prefix) :]).strip()
        direction = direction or field_direction(re.split(_fields(named), pattern))
        kept = prefix if name is None else ""
        sites.append(
            Site(
                item,
                "line" if separator == NEWLINE else "entry",
                name=name,
                scopes=place.scopes,
                patterns=(pattern, *pattern.split("\t")) if "\t" in pattern else (pattern,),
                direction=direction or (place.direction if alike else Direction.UNCLEAR),
                kin=f"{region.start}:{direction}:{traits[index]}",
                member=(holder, index),
                disable=(Edit(*item, kept + never_like(raw[len(kept) :])),),
            )
        )
    return sites


def _fields(named: bool) -> str:
    return r"\t|\|" if named else r"\t"


def _has_content(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def never_like(line: str) -> str:
    """A line that matches nothing. It keeps its fields, since code that splits it would find an empty one."""
    separators = re.findall(r"[|\t]|[:=]+", line)[:2] or re.findall(" ", line.strip())[:1]
    return NEVER + "".join(separator + NEVER for separator in separators)


def field_direction(fields: list[str]) -> Direction | None:
    """The decision that one of a line's several fields names."""
    found = [way for field in fields if len(fields) > 1 and (way := words.decision_word(field))]
    return words.agreed(found) if found else None
