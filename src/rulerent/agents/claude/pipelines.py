"""Rules for a whole pipeline that the allow rules get around."""

from collections.abc import Iterator, Sequence

from rulerent.agents.claude.command_pattern import command_pattern
from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.permissions import Permissions
from rulerent.agents.claude.steps import brief
from rulerent.core.finding import Finding, Severity


def guards_pipeline(entry: Entry) -> bool:
    return entry.tool == "Bash" and entry.list_name != "allow" and "|" in (entry.specifier or "")


def bypassed_pipelines(permissions: Permissions, sound: Sequence[Entry]) -> Iterator[Finding]:
    for entry in filter(guards_pipeline, sound):
        example = "x".join(command_pattern(entry.specifier or "").shapes[0])
        ruling = permissions.decide("Bash", {"command": example})
        if ruling.decision == "allow":
            consequence = (
                f"This {entry.list_name} does not stop {brief(example)}. Every command in that pipeline is "
                "allowed, so Claude Code runs it without trying a wildcard on the whole."
            )
            remedy = "Narrow the allow rule for one of its commands, or use a hook."
            place, related = entry.place, next(iter(ruling.rules), None)
            yield Finding(
                "pipeline-bypassed",
                Severity.ERROR,
                place.file,
                place.line,
                entry.text,
                consequence,
                remedy,
                related,
            )
