"""`rulerent: begin` and `rulerent: end` comments, with which a user corrects the guess."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulerent.core.errors import InputError
from rulerent.core.rule import Direction, Span
from rulerent.syntax import words
from rulerent.syntax.entries import Place
from rulerent.syntax.languages import Language
from rulerent.syntax.lines import NEWLINE, piece_sites
from rulerent.syntax.removal import apply_edits
from rulerent.syntax.site import Edit, Site
from rulerent.syntax.trees import error_lines, parse

_MARKER = re.compile(rb"(?m)^[ \t]*(?:#|//|--|;|/\*|<!--)[ \t]*rulerent:(.*)\n?")


@dataclass(frozen=True)
class Region:
    span: Span
    """The lines between the two comments."""
    word: str
    """`rules`, `ignore`, or the name of the one rule that the region is."""


def regions(path: str, source: bytes) -> Iterator[Region]:
    opened: tuple[int, str, int] | None = None
    line, counted = 1, 0
    for match in _MARKER.finditer(source):
        line, counted = line + source.count(b"\n", counted, match.start()), match.start()
        said = match[1].strip().removesuffix(b"*/").removesuffix(b"-->").rstrip()
        verb, _, word = said.decode(errors="replace").partition(" ")
        if verb == "begin" and opened is None:
            opened = (match.end(), word.strip(), line)
        elif verb == "end" and opened is not None:
            yield Region(Span(opened[0], match.start()), opened[1])
            opened = None
        elif verb in ("begin", "end"):
            raise _unpaired(
                path, line, f"`rulerent: {verb}` stands where a `{'end' if opened else 'begin'}` is due"
            )
    if opened:
        raise _unpaired(path, opened[2], "`rulerent: begin` has no `rulerent: end`")


def _unpaired(path: str, line: int, cause: str) -> InputError:
    message = f"{cause}, so the marked rules are unknown. Pair the comments; they do not nest."
    return InputError(message, slug="unpaired-marker", file=path, line=line)


def corrected(
    sites: list[Site], marked: list[Region], source: bytes, language: Language | None
) -> list[Site]:
    eager = (
        language.survey(source, eager=True).sites
        if language and any(one.word == "rules" for one in marked)
        else []
    )
    for region in marked:
        inside = [site for site in sites if region.span.overlaps(site.span)]
        # A rule that a marked region lies within goes too, since spans never overlap.
        sites = [site for site in sites if not region.span.overlaps(site.span)]
        if region.word == "rules":
            found = [site for site in eager if region.span.holds(site.span)]
            sites += found or piece_sites(source, region.span, NEWLINE, Place())
        elif region.word != "ignore" and source[slice(*region.span)].strip():
            sites.append(_one_rule(region, inside, source, language))
    return sites


def _one_rule(region: Region, inside: list[Site], source: bytes, language: Language | None) -> Site:
    content = source[slice(*region.span)]
    indent = len(content) - len(content.lstrip())
    span = Span(region.span.start + indent, region.span.start + len(content.rstrip()))
    edit = Edit(*region.span)
    if language and language.no_op and _breaks(language, source, edit):
        edit = Edit(*span, language.no_op)
    site = Site(
        span,
        "region",
        region.word or None,
        inside[0].scopes if inside else (),
        tuple(pattern for one in inside for pattern in one.patterns),
        words.agreed(one.direction for one in inside) if inside else Direction.UNCLEAR,
        disable=(edit,),
    )
    if inside and all(one.member and region.span.holds(one.span) for one in inside):
        # Deleting a list's members as plain text could leave it empty, or with a comma too many.
        return replace(site, parts=tuple(inside), disable=()) if _only(inside, source, span) else site
    return site


def _only(sites: list[Site], source: bytes, span: Span) -> bool:
    """Whether a span holds nothing but these sites, commas and comments."""
    rest = apply_edits(source[: span.end], [Edit(*site.span) for site in sites])[span.start :]
    return not re.sub(rb"(#|//).*|[\s,]", b"", rest)


def _breaks(language: Language, source: bytes, edit: Edit) -> bool:
    variant = apply_edits(source, [edit])
    if language.checker:
        return language.syntax_error(variant) is not None
    before, after = source[: edit.start], source[edit.end :]
    code = re.compile(rb"(?m)^\s*(#|//).*$")
    # The grammar lets an empty block pass, which the shell does not.
    emptied = re.search(rb"(\bthen|\bdo|\belse|\{)\s*\Z", code.sub(b"", before)) and re.match(
        rb"\s*(fi|done|else|elif|\})", code.sub(b"", after)
    )
    grammar = language.grammar or ""
    return bool(emptied) or len(error_lines(parse(grammar, variant))) > len(
        error_lines(parse(grammar, source))
    )
