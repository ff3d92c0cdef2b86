"""Probes written in one line, for tests."""

import tomllib

from rulerent.core.outcome import Unscored
from rulerent.core.reply import Reply
from rulerent.corpus.probes import judge, parse_probes
from rulerent.syntax.toml_tables import TomlFile


def parsed(text):
    return parse_probes(TomlFile("probes.toml", text, tomllib.loads(text), "bad-probe"))


def probe_text(pass_if, more="", *, name="p", rule="Use pnpm", ask="Add lodash."):
    return f'[[probe]]\nid = "{name}"\nrule = "{rule}"\nask = "{ask}"\npass_if = {pass_if}\n{more}\n'


def probe(pass_if, more="", **keys):
    return parsed(probe_text(pass_if, more, **keys))[0]


def scored(probe, answer):
    """True, False, or the reason for which there is no score."""
    mark = judge(probe, Reply(answer) if isinstance(answer, str) else answer)
    return mark.reason if isinstance(mark, Unscored) else mark.passed
