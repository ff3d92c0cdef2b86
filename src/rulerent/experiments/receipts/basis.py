"""The hashes in a receipt. Line ends and paths of this machine are no part of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from rulerent.core.case import Case
from rulerent.core.digest import digest
from rulerent.core.probe import Probe
from rulerent.core.prose import PileRule
from rulerent.core.receipt import Basis
from rulerent.corpus.digests import digests_of
from rulerent.project.config import PolicyConfig
from rulerent.project.rules import PolicyRules
from rulerent.syntax.words import word_set

if TYPE_CHECKING:
    from rulerent.project.model_config import ModelConfig
    from rulerent.project.prose_pile import ProsePile

_DIGITS = 12
_ALWAYS_HASHED = word_set(
    "name kind files run settings corpus only exclude keep split flags_by agent event matcher mode timeout "
    "env pass_exits min_recall min_precision"
)
_SHAPES_REPLIES = ("model", "channel", "max_tokens", "temperature", "permissions", "options")
_SHAPES_MARKS = ("ask", "pass_if", "indeterminate_if", "borderline_if", "task", "check")


def policy_bases(policy: PolicyRules, cases: Sequence[Case]) -> dict[str, Basis]:
    """By rule id."""
    context = short_hash(
        _settings(policy.config),
        [(file.path, file.decode(file.content).splitlines()) for file in (*policy.files, *policy.programs)],
        sorted([one[:_DIGITS] for one in digests_of(cases, "input", "label", "branch")]),
    )
    return {rule.id: Basis(short_hash(_lines(rule.text)), context) for rule in policy.rules}


def _settings(config: PolicyConfig) -> dict[str, object]:
    """A key that is not in every receipt counts only when it is set, so that old receipts stand."""
    defaults = msgspec.to_builtins(PolicyConfig(config.name, config.kind, config.files))
    settings = msgspec.to_builtins(msgspec.structs.replace(config, keep=[], warm=True))
    return {key: value for key, value in settings.items() if key in _ALWAYS_HASHED or value != defaults[key]}


def prose_bases(
    pile: "ProsePile", probes_of: dict[str, tuple[Probe, ...]], model: "ModelConfig"
) -> dict[str, Basis]:
    """By rule id."""
    # Sorted, since the files of a folder of rules load in the file system's order.
    context = short_hash(sorted(file.text for file in pile.variant(frozenset())))
    settings = short_hash([getattr(model, key) for key in _SHAPES_REPLIES]) if model.model else None
    return {
        rule.id: Basis(_rule_hash(rule), context, _probes_hash(probes_of.get(rule.id, ())), settings)
        for rule in pile.rules
    }


def _rule_hash(rule: PileRule) -> str:
    """Wrapping a paragraph anew does not change what it says."""
    return short_hash(rule.text.split(), (rule.lead_in or "").split())


def _probes_hash(probes: Sequence[Probe]) -> str | None:
    each = (short_hash({key: probe.written.get(key) for key in _SHAPES_MARKS}) for probe in probes)
    return short_hash(sorted(each)) if probes else None


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def short_hash(*parts: object) -> str:
    return digest(*parts)[:_DIGITS]
