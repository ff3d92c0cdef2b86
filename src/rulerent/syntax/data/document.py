"""The rules of a whole data file."""

from dataclasses import replace

from rulerent.syntax import words
from rulerent.syntax.entries import Place, entry_sites, sibling_sites
from rulerent.syntax.records import is_record, is_regex_key, reads_as_rule
from rulerent.syntax.site import Site, Survey
from rulerent.syntax.values import Item, Value


def survey_documents(documents: list[Value], eager: bool) -> Survey:
    sites: list[Site] = []
    for document in documents:
        if _is_one_rule(document):
            [site] = sibling_sites([Item(document.span, document)], Place())
            sites.append(replace(site, shape="file" if len(documents) == 1 else "entry"))
        else:
            sites += entry_sites(document, Place(eager=eager, tested=document.kind != "map"))
    return Survey([site for site in sites if site.member or site.disable or site.shape == "file"])


def _is_one_rule(document: Value) -> bool:
    if document.kind != "map" or not is_record(document) or not reads_as_rule(document):
        return False
    entries = {item.key.text: item.value for item in document.items if item.key}
    lists = [key for key, value in entries.items() if value.is_collection and not words.names_plumbing(key)]
    patterns = [key for key, value in entries.items() if value.is_regex or is_regex_key(key)]
    has_records = any(item.value.kind == "map" for key in lists for item in entries[key].items)
    return not has_records and ("id" in entries or (not lists and len(patterns) <= 1))
