"""The rules of a whole data file."""

from dataclasses import replace

from rulerent.syntax.entries import Place, entry_sites, is_record, sibling_sites
from rulerent.syntax.site import Site, Survey
from rulerent.syntax.values import Item, Value


def survey_documents(documents: list[Value], eager: bool) -> Survey:
    sites: list[Site] = []
    for document in documents:
        if document.kind == "map" and is_record(document) and not _holds_records(document):
            [site] = sibling_sites([Item(document.span, document)], Place())
            sites.append(replace(site, shape="file" if len(documents) == 1 else "entry"))
        else:
            sites += entry_sites(document, Place(eager=eager, tested=document.kind != "map"))
    return Survey([site for site in sites if site.member or site.disable or site.shape == "file"])


def _holds_records(document: Value) -> bool:
    return any(inner.value.kind == "map" for item in document.items for inner in item.value.items)
