"""The rules that were found."""

from collections.abc import Iterator

from rich.text import Text

from rulerent.core.prose import PileRule
from rulerent.core.record import Listing
from rulerent.core.rule import Rule
from rulerent.reports.layout import count, gist, printable, shortened, table

_HEADS = ("RULE", "WHERE", "INSIDE", "TEXT")


def listing_lines(listing: Listing) -> Iterator[Text]:
    for policy in dict.fromkeys(listed.policy for listed in listing.rules):
        rules, excluded = (
            [listed for listed in some if listed.policy == policy]
            for some in (listing.rules, listing.excluded)
        )
        yield Text.assemble((printable(policy), "bold"), f": {count(len(rules), 'rule')}")
        yield from _table([_row(listed.rule, ".".join(listed.rule.scopes)) for listed in rules])
        if excluded:
            scopes = ", ".join(
                dict.fromkeys(".".join(listed.rule.scopes) or listed.rule.id for listed in excluded)
            )
            yield Text(
                printable(f"  `only` and `exclude` leave out {count(len(excluded), 'rule')}, in {scopes}."),
                "dim",
            )
        yield Text()
    if listing.prose:
        yield Text.assemble(("prose", "bold"), f": {count(len(listing.prose), 'rule')}")
        yield from _table([_row(rule, shortened("".join(rule.sections[-1:]), 30)) for rule in listing.prose])


def _table(rows: list[list[str]]) -> Iterator[Text]:
    filled = [index for index in range(len(_HEADS)) if any(row[index] for row in rows)]
    return table([[row[index] for index in filled] for row in rows], [_HEADS[index] for index in filled])


def _row(rule: Rule | PileRule, inside: str) -> list[str]:
    return [rule.id, f"{rule.file}:{rule.line}", inside, gist(rule.text, 70)]
