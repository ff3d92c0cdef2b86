"""The rules that were found."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from rulerent.core.record import ListedRule, Listing
from rulerent.reports.layout import count, printable, shortened, table


def listing_lines(listing: Listing) -> Iterator[Text]:
    for policy in dict.fromkeys(listed.policy for listed in listing.rules):
        rules, excluded = (
            [listed for listed in some if listed.policy == policy]
            for some in (listing.rules, listing.excluded)
        )
        yield Text.assemble((printable(policy), "bold"), f": {count(len(rules), 'rule')}")
        yield from _table(rules)
        if excluded:
            scopes = ", ".join(
                dict.fromkeys(".".join(listed.rule.scopes) or listed.rule.id for listed in excluded)
            )
            yield Text(
                printable(f"  `only` and `exclude` leave out {count(len(excluded), 'rule')}, in {scopes}."),
                "dim",
            )
        yield Text()


def _table(rules: Sequence[ListedRule]) -> Iterator[Text]:
    rows = [
        [
            rule.id,
            f"{rule.file}:{rule.line}",
            ".".join(rule.scopes),
            shortened(" ".join(rule.text.split()), 70),
        ]
        for rule in (listed.rule for listed in rules)
    ]
    return table(rows, ("RULE", "WHERE", "INSIDE", "TEXT"))
