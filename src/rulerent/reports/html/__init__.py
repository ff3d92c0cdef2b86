"""The report as one HTML file that asks nothing of the network."""

from rulerent.reports.html.page import html_report

__all__ = ["html_report"]
