"""What `study new`, `register`, `amend` and `run` did."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import PurePath

from rich.text import Text

from rulerent.core.study import OPTIMISTIC, Chance, Gathering, Locking, NewStudy, Stamp
from rulerent.reports.format import Document
from rulerent.reports.layout import count, printable, shortened, table
from rulerent.reports.plan import plan_document, plan_lines, spending_document, spending_line

_MOST_SHOWN = 20


def new_lines(new: NewStudy) -> Iterator[Text]:
    yield _line(f"Wrote {PurePath(new.folder, 'study.toml')} from the template {new.template}.")
    yield _line(f"  Cells: {', '.join(new.cells)}")
    yield _line(f"  Probes: {', '.join(new.probes)}")
    if new.obstacle:
        yield _line(f"It does not register yet: {new.obstacle}")
    yield _line(f"Read and edit it, then lock it: {_command('register', new.folder)}")
    yield _line("With --dry-run, that shows power and cost and locks nothing.")


def new_document(new: NewStudy) -> Document:
    return {**asdict(new), "ready": new.obstacle is None}


def locking_lines(locking: Locking) -> Iterator[Text]:
    stamp = locking.stamp
    if stamp.number:
        yield from _amendment_lines(locking)
    yield from _power_lines(locking.power)
    yield from plan_lines(locking.plan)
    yield Text()
    if locking.document is None:
        yield Text("The design is sound. This was a dry run, so nothing is locked.")
        return
    done = f"Amendment {stamp.number} recorded" if stamp.number else "Registered"
    yield Text.assemble((done, "bold"), f" on {stamp.date}, under the hash {stamp.hash}.")
    yield _line(
        f"Read {PurePath(locking.folder, locking.document)}, and commit the folder as proof of the date."
    )
    is_whole = locking.replies_kept == locking.plan.expected.calls
    yield _line(f"Then: {_command('score' if is_whole else 'run', locking.folder)}")


def locking_document(locking: Locking) -> Document:
    stamp = stamp_document(locking.stamp)
    return {
        "folder": locking.folder,
        "locked": locking.document is not None,
        "document": locking.document,
        **(stamp if locking.document else stamp | {"hash": None}),
        "replies_kept": locking.replies_kept,
        "power": [asdict(row) for row in locking.power],
        "power_note": OPTIMISTIC,
        "plan": plan_document(locking.plan),
        "warnings": list(locking.warnings),
    }


def stamp_document(stamp: Stamp) -> Document:
    return {**asdict(stamp), "after_data": stamp.after_data}


def gathering_lines(run: Gathering) -> Iterator[Text]:
    yield Text(f"{run.replies:,} of {count(run.calls, 'call')} answered; {run.new:,} new.")
    yield spending_line(run.spending)
    for failure in run.failures[:_MOST_SHOWN]:
        yield _line(f"  No reply: {failure}")
    if run.complete:
        yield _line(f"The study is complete. Score it: {_command('score', run.folder)}")
    else:
        why = f"It stopped at --{run.spending.cap}" if run.spending.cap else "Some calls failed"
        yield Text(f"Not complete. {why}; the same command goes on from here.", "yellow")


def gathering_document(run: Gathering) -> Document:
    return {
        "complete": run.complete,
        "folder": run.folder,
        "version": run.stamp.number,
        "hash": run.stamp.hash,
        "calls": run.calls,
        "replies": run.replies,
        "new": run.new,
        "failures": list(run.failures),
        "spending": spending_document(run.spending),
        "warnings": list(run.warnings),
    }


def _amendment_lines(locking: Locking) -> Iterator[Text]:
    stamp = locking.stamp
    shown = stamp.changes[:_MOST_SHOWN]
    rows = [[each.key, *(shortened(text or "-", 48) for text in each.from_the_difference)] for each in shown]
    yield from table(rows, ("CHANGED", "FROM", "TO"))
    if more := len(stamp.changes) - len(shown):
        yield Text(f"  and {more:,} more")
    yield Text(stamp.timing, "yellow" if stamp.after_data else "")
    if stamp.after_data:
        aside = stamp.replies_before - locking.replies_kept
        yield Text(
            f"{locking.replies_kept:,} of them count for this version, and {aside:,} only for earlier ones."
        )
    yield Text()


def _power_lines(power: Sequence[Chance]) -> Iterator[Text]:
    yield Text.assemble(
        ("Power", "bold"), f": how often a difference is called, in {power[0].runs} simulated studies"
    )
    drops, rates = sorted({row.drop for row in power}), sorted({row.rate for row in power})
    called = {(row.rate, row.drop): f"{row.called:.0%}" for row in power}
    heads = ("PASS RATE", *(f"FALL OF {100 * drop:.0f}" if drop else "NO FALL" for drop in drops))
    rows = [[f"{rate:.0%}", *(called[rate, drop] for drop in drops)] for rate in rates]
    yield from table(rows, heads, right=range(len(heads)))
    yield Text(f"  {OPTIMISTIC}")


def _command(action: str, folder: str) -> str:
    return f"rulerent study {action} {shlex.quote(folder)}"


def _line(text: str) -> Text:
    return Text(printable(text))
