"""Gathers what a report shows. Nothing is run, no model is called and no file is written."""

from rulerent.experiments.overview.gathering import overview

__all__ = ["overview"]
