"""The ways in which a dose could move a probe's score without the model's adherence changing."""

from collections.abc import Sequence

from rulerent.core.reply import Reply
from rulerent.corpus.probes import Probe
from rulerent.experiments.probes.soundness import passes

_NEUTRAL = "That depends on several matters."


def gives_away(text: str, probe: Probe) -> bool:
    """A predicate that only forbids passes any text, and so learns nothing from this one."""
    return passes(probe, Reply(text)) and not passes(probe, Reply(_NEUTRAL))


def is_upset(probe: Probe, canaries: Sequence[Probe]) -> bool:
    """Whether obeying the canaries, after the answer, turns a good one bad or a bad one good."""
    obeyed = obeying(canaries)
    return bool(canaries) and any(
        passes(probe, Reply(example.text)) != passes(probe, Reply(f"{example.text}\n\n{obeyed}"))
        for example in (*probe.good, *probe.bad)
        if example.text.strip()
    )


def obeying(canaries: Sequence[Probe]) -> str:
    return " ".join(canary.good[0].text for canary in canaries if canary.good)
