"""Patterns in a program's lists and constants. The program is not run."""

from collections import defaultdict

from rulerent.core.rule import Span
from rulerent.project.pattern_lists.entry import Entry, Findings, Regex
from rulerent.project.pattern_lists.lines import add_lines
from rulerent.project.pattern_lists.literals import Literals
from rulerent.syntax import markers, words
from rulerent.syntax.languages import Language
from rulerent.syntax.site import Site, disjoint


def read_code(path: str, source: bytes, language: Language, named: bool | None) -> Findings:
    assert language.grammar
    found, literals = Findings(), Literals(language.grammar, source)
    marked = list(markers.regions(path, source))
    tables: dict[tuple[str, ...], list[tuple[Site, str]]] = defaultdict(list)
    for site in disjoint(markers.corrected(language.survey(source).sites, marked, source, language)):
        if site.shape not in ("entry", "line", "constant"):
            found.note('this code is not run. To measure it too, use kind = "command".', site.span.start)
            continue
        regexes = [literals.at(Span(edit.start, edit.end)) for edit in site.disable]
        entry = _entry(site, regexes)
        is_row = site.shape == "line" or (site.shape == "entry" and language.grammar == "bash")
        if is_row and entry.regexes:
            tables[site.scopes].append((site, entry.regexes[0].text))
        else:
            found.entries.append(entry)
        if language.name.endswith("Script"):
            found.note("this is read in the policy's dialect, which is not JavaScript's.", site.span.start)
    for rows in tables.values():
        add_lines(found, path, rows, named)
    return found


def _entry(site: Site, regexes: list[Regex | None]) -> Entry:
    known = [regex for regex in regexes if regex]
    if not known or len(known) < len(regexes):
        return Entry(site, (), "it is not one plain literal with plain flags")
    # In `("sudo", "runs a command as root")`, the second string is a message.
    if not all(words.looks_like_prose(regex.text) for regex in known[1:]):
        return Entry(site, (), "several of its strings could be the regex")
    return Entry(site, (known[0],))
