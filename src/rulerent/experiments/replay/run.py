"""The stages of a replay: read the logs, put each distinct call to the rules, and count."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.logs.files import Logs
from rulerent.agents.protocol import strongest
from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.outcome import Decision
from rulerent.core.traffic import DistinctCall, PolicyUse, Reading, Replay, Traffic
from rulerent.corpus.draft import check_target
from rulerent.disk.inside import refuse_detour
from rulerent.experiments.progress import Progress, Silent
from rulerent.experiments.replay.hooks import HookReplay
from rulerent.experiments.replay.ledger import Ledger, open_database
from rulerent.experiments.replay.permissions import PermissionReplay, open_permissions
from rulerent.experiments.replay.selection import Selection
from rulerent.experiments.replay.tallies import Draft, Prompts
from rulerent.experiments.trials import check_jobs
from rulerent.project.root import find_root


def replay(
    paths: Sequence[str | PathLike[str]],
    project: str | PathLike[str] = ".",
    *,
    draft: str | PathLike[str] | None = None,
    hooks: bool = True,
    all_projects: bool = False,
    user: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Replay:
    """`paths` and `draft` start from `project`, the folder in which the agents are taken to start."""
    check_jobs(jobs)
    start, progress = Path(project), progress or Silent()
    launch = Launch.at(start, find_root(start), user=user)
    target = None if draft is None else launch.cwd / draft
    if target:
        refuse_detour(launch.root, target)
        check_target(target)
    selection = Selection(launch, hooks)
    files = [start / path for path in paths]
    logs = Logs(files)

    with open_database() as database:
        ledger = Ledger(database, launch.root, all_projects)
        traffic = _read(logs, ledger, progress)
        # Logs that were brought from another machine, or from before the project moved, are meant for it.
        if not traffic.calls and ledger.is_from_a_copy():
            ledger.start_again_with_all()
            logs = Logs(files)
            traffic = _read(logs, ledger, progress)
            logs.reading.warnings.append(
                f"None of the calls was made in {launch.root}. They are all judged as if made there, "
                "but their absolute paths stay as they are."
            )
        _require_calls(traffic, launch)
        permissions = {agent: open_permissions(agent, launch) for agent in traffic.by_agent}
        prompts = Prompts(database, launch)
        rows = Draft(database, launch, target) if target else None
        with selection.opened(jobs) as guards:
            progress.begin("logs", "replaying distinct calls", traffic.distinct)
            for batch in ledger.batches():
                _replay_batch(batch, permissions, guards, prompts, rows, progress)
        judges: list[PermissionReplay | HookReplay] = [*permissions.values(), *guards]
        warnings = [
            *_about(logs.reading),
            *selection.warnings,
            *(warning for judge in judges for warning in judge.finish()),
        ]
        policies = tuple(judge.use for judge in judges)
        if rows is None:
            _require_answers(policies, warnings)
        return Replay(
            logs.reading,
            traffic,
            policies,
            prompts.total,
            prompts.most_frequent(),
            sum(guard.trials for guard in guards),
            rows.write() if rows else None,
            tuple(dict.fromkeys(warnings)),
        )


def _read(logs: Logs, ledger: Ledger, progress: Progress) -> Traffic:
    progress.begin("logs", "reading megabytes", max(logs.megabytes, 1))
    ledger.fill(logs.read(progress.advance))
    return ledger.traffic()


def _replay_batch(
    batch: list[DistinctCall],
    permissions: Mapping[str, PermissionReplay],
    guards: Sequence[HookReplay],
    prompts: Prompts,
    draft: Draft | None,
    progress: Progress,
) -> None:
    by_guard = [guard.run(batch) for guard in guards]
    for index, call in enumerate(batch):
        ruling = permissions[call.agent].run(call)
        answers = [decisions[index] for decisions in by_guard]
        said = strongest([answer for answer in answers if answer])
        hooks = "failed" if None in answers and said is not Decision.DENY else str(said)
        if ruling.decision == "ask" and not ruling.rules and hooks == Decision.NOTHING:
            prompts.add(call)
        if draft:
            today = {"permissions": "sandboxed" if ruling.sandboxed else str(ruling.decision)}
            draft.add(call, today | ({"hooks": hooks} if guards else {}))
        progress.advance()


def _require_calls(traffic: Traffic, launch: Launch) -> None:
    if not traffic.calls:
        raise InputError(
            f"None of the {traffic.elsewhere:,} logged calls was made in {launch.root}, so nothing was "
            "replayed. Name the project with -C, or take every call with --all-projects.",
            slug="no-calls-here",
        )


def _require_answers(policies: Sequence[PolicyUse], warnings: Sequence[str]) -> None:
    """It is a result that there are no rules. It is none that there are some, and none could be asked."""
    asked = [policy for policy in policies if policy.rules and (policy.decisions or policy.undecided)]
    if asked and not any(policy.decisions for policy in asked):
        names = ", ".join(repr(policy.name) for policy in asked)
        raise MeasurementError(
            " ".join([f"No call got an answer from {names}, so no rule was measured.", *warnings]),
            slug="baseline-failed",
        )


def _about(reading: Reading) -> list[str]:
    warnings = list(reading.warnings)
    if reading.bad_lines:
        warnings.append(
            f"{reading.bad_lines:,} of {reading.lines:,} lines could not be read and were skipped. "
            f"The first is {reading.first_bad_line}."
        )
    if reading.unproven:
        warnings.append(
            "Codex's scripts hold calls that the log does not show to be made, or not with what input. "
            f"These are left out: {reading.unproven:,}."
        )
    return warnings
