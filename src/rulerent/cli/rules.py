"""`rulerent rules`."""

from argparse import Namespace

from rulerent.cli import output
from rulerent.experiments.listing import list_rules
from rulerent.reports.documents import listing_document
from rulerent.reports.listing import listing_lines


def run(arguments: Namespace) -> int:
    listing = list_rules(arguments.folder, policy=arguments.policy, prose=arguments.prose)
    output.show(arguments.json, listing_document(listing), listing_lines(listing))
    return 0
