"""Probes: how they are written, asked together and scored."""

from rulerent.core.probe import Probe
from rulerent.corpus.probes.files import load_probes, parse_probes
from rulerent.corpus.probes.judging import describe, judge
from rulerent.corpus.probes.numbering import numbered, split_numbered
from rulerent.corpus.probes.writing import probes_toml

__all__ = [
    "Probe",
    "describe",
    "judge",
    "load_probes",
    "numbered",
    "parse_probes",
    "probes_toml",
    "split_numbered",
]
