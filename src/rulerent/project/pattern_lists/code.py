"""Patterns in a program's lists and constants. The program is not run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rulerent.core.rule import Span
from rulerent.project.pattern_lists.entry import Entry, Findings
from rulerent.project.pattern_lists.lines import add_lines
from rulerent.project.pattern_lists.literals import Literals
from rulerent.project.pattern_lists.surroundings import changing_call, unapplied
from rulerent.syntax import markers, words
from rulerent.syntax.languages import Language
from rulerent.syntax.site import Coverage, Site, disjoint


def read_code(path: str, source: bytes, language: Language, named: bool | None) -> Findings:
    assert language.grammar
    found, literals = Findings(), Literals(language.grammar, source)
    surveyed = language.survey(source).sites
    sites = disjoint(markers.corrected(surveyed, list(markers.regions(path, source)), source, language))
    tables: dict[tuple[str, ...], list[tuple[Site, str]]] = defaultdict(list)
    for site in sites:
        if site.shape not in ("entry", "line", "constant"):
            found.note('this code is not run. To measure it too, use kind = "command".', site.span.start)
            continue
        entry = _entry(site, literals, found)
        is_row = site.shape == "line" or (site.shape == "entry" and language.grammar == "bash")
        if is_row and entry.regexes:
            tables[site.scopes].append((site, entry.regexes[0].text))
        else:
            found.entries.append(entry)
        if language.name.endswith("Script"):
            found.note("this is read in the policy's dialect, which is not JavaScript's.", site.span.start)
    for rows in tables.values():
        add_lines(found, path, rows, named)
    for member in _passed_over(source, sites, surveyed):
        found.note("this member of a list is not spelled out, so it is passed over.", member.start)
    return found


def _entry(site: Site, literals: Literals, found: Findings) -> Entry:
    places = [Span(edit.start, edit.end) for edit in site.disable]
    known = [regex for place in places if (regex := literals.at(place))]
    if not known or len(known) < len(places):
        return Entry(site, (), "it is not one plain literal with plain flags")
    # In `("sudo", "runs a command as root")`, the second string is a message.
    if not all(words.looks_like_prose(regex.text) for regex in known[1:]):
        return Entry(site, (), "several of its strings could be the regex")
    node = literals.node_at(places[0])
    assert node
    if function := changing_call(node, site.span):
        return Entry(site, (), f"it is given to `{function}`, which is not run")
    conditions = list(unapplied(node, site.span))
    for name in conditions:
        found.note_unapplied(name, site.span.start)
    return Entry(site, (known[0],), has_conditions=bool(conditions))


def _passed_over(source: bytes, sites: Sequence[Site], surveyed: Sequence[Site]) -> Iterator[Span]:
    """Members beside the rules that are none themselves, and do not name any that are."""
    taken = Coverage(len(source), [*sites, *surveyed])
    names = {name for site in sites for name in (site.name, *site.scopes)}
    for holder in dict.fromkeys(site.member[0] for site in sites if site.member):
        for at, member in enumerate(holder.items):
            name = source[slice(*member)].decode(errors="replace").lstrip("*.")
            if at not in holder.blanks and not taken.touches(member) and name not in names:
                yield member
