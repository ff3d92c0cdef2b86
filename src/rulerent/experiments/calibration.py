"""What instruction files cost by a model's own count. Each file is counted; its parts are scaled."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from rulerent.core.counting import count
from rulerent.core.digest import digest
from rulerent.core.errors import InputError, MeasurementError
from rulerent.core.pile import Loads, Pile, PileFile
from rulerent.core.plan import Plan
from rulerent.core.reply import Answer, NoReply
from rulerent.core.weight import Calibration, Tokens, Weight
from rulerent.disk.home import expanded
from rulerent.disk.inside import real
from rulerent.experiments.calls import Call, Scheduler, Terms, estimate_calls, open_scheduler
from rulerent.experiments.progress import Progress
from rulerent.experiments.weighing import pile_to_weigh, weigh_on
from rulerent.models.counting import agent_of, counting_request, make_counter
from rulerent.models.model import Model
from rulerent.project.prose_files import may_send, refusal
from rulerent.project.prose_project import ProseProject
from rulerent.syntax.prose import Grain
from rulerent.tokens.estimate import estimate
from rulerent.tokens.scale import calibrated, ratio_of, scale_for

_SEAM = 2
"""Tokens that may form, or part, where a text meets its frame."""
_BELIEVABLE = 4
"""A count may lie so many times below the band of all known tokenizers."""


def calibrate(
    project: Path | str = ".",
    *,
    model: str | None = None,
    agent: str | None = None,
    user: bool = True,
    files: Sequence[Path | str] = (),
    by: Grain | None = None,
    price: float | None = None,
    family: str | None = None,
    outside: Collection[Path | str] = (),
    terms: Terms | None = None,
    progress: Progress | None = None,
) -> Weight:
    """As `weigh`, but the files are sent to a model. `outside` are those beyond the project that may be."""
    found = ProseProject(project, model=model)
    counter = make_counter(found)
    pile = pile_to_weigh(project, agent or agent_of(counter) or found.config.agent, user, files)
    scale = scale_for(pile.agent, family or counter.card.family)
    sent, barred = _divided(pile, [real(found.cwd / expanded(path)) for path in outside])
    counting = _Counting(counter, sent, barred)
    with open_scheduler(found.root, [counter], counting.plan, terms or Terms(), progress) as scheduler:
        counts = counting.run(scheduler)
    name, spending = counter.card.name, scheduler.spending
    if not counts and not spending.cap:
        raise MeasurementError(f"No file could be counted. {' '.join(counting.warnings)}", slug="model-error")
    stop = [f"It stopped at --{spending.cap}. The same command counts the rest."] if spending.cap else []
    weight = weigh_on(calibrated(scale, counts, name) if counts else scale, pile, by or "rule")
    calibration = Calibration(name, ratio_of(scale, counts), spending, (*counting.warnings, *stop))
    return replace(weight, by=by, price=price, calibration=calibration)


def _divided(pile: Pile, allowed: list[Path]) -> tuple[list[PileFile], list[str]]:
    """The files to send, those of the total first in case of a cap; and a warning for each of the others."""
    sent, barred = [], []
    for file in sorted(pile.files, key=lambda file: file.loads is not Loads.ALWAYS):
        if file.loads is Loads.NEVER or not file.text:
            continue
        if may_send(file, allowed):
            sent.append(file)
        else:
            barred.append(refusal(file))
    if not sent:
        raise InputError(" ".join(["There is no text to count.", *barred]), slug="nothing-to-count")
    return sent, barred


class _Counting:
    def __init__(self, counter: Model, files: list[PileFile], warnings: list[str]) -> None:
        self._counter, self.warnings = counter, warnings
        self._names = {file.text: file.shown for file in files}
        self._subject = f"count the tokens of {count(len(files), 'file')}"
        # The second is made anew whenever a file changes, so that an overhead that has moved shows.
        self._baselines = [self._call(""), self._call("", digest(*self._names))]
        self._samples = [self._call(text) for text in self._names]

    def plan(self) -> Plan:
        calls = [(call, 1.0) for call in (*self._baselines, *self._samples)]
        figures = estimate_calls(calls), estimate_calls(calls, largest=True)
        return Plan(self._subject, (self._counter.card,), *figures, warnings=tuple(self.warnings))

    def run(self, scheduler: Scheduler) -> dict[str, Tokens]:
        """By text. The baselines go first, so that a model which reports no tokens is sent no file."""
        answers = scheduler.ask(self._baselines, "overhead")
        overheads = [self._sent(answer) for answer in answers if answer is not None]
        if len(overheads) < len(answers):
            return {}
        counts = {}
        for text, answer in zip(self._names, scheduler.ask(self._samples, "counting"), strict=True):
            if answer is None:
                continue
            found = self._count(answer, overheads, text)
            if isinstance(found, Tokens):
                counts[text] = found
            else:
                self.warnings.append(f"{self._names[text]} was not counted: {found.rstrip('.')}.")
        return counts

    def _count(self, answer: Answer, overheads: list[int], text: str) -> Tokens | str:
        """The text's own tokens, or why they are not known."""
        if isinstance(answer, NoReply):
            return answer.detail
        if answer.work and answer.work.calls:
            return "the agent called a tool, so its usage covers more than one turn"
        return _less(self._sent(answer), overheads, text)

    def _call(self, text: str, draw: str = "") -> Call:
        return Call(self._counter, counting_request(self._counter, text, draw))

    def _sent(self, answer: Answer) -> int:
        name = self._counter.card.name
        if isinstance(answer, NoReply):
            raise MeasurementError(
                f"{name} does not answer: {answer.detail.rstrip('.')}.", slug="model-error"
            )
        if answer.usage is None or not answer.usage.sent:
            message = f"{name} reports no token counts, so it cannot calibrate. Try --tokenizer instead."
            raise MeasurementError(message, slug="no-usage")
        return answer.usage.sent


def _less(sent: int, overheads: list[int], text: str) -> Tokens | str:
    number, drift = sent - round(sum(overheads) / len(overheads)), max(overheads) - min(overheads)
    slack = _SEAM + drift
    least, most = estimate(text, "unknown").low / _BELIEVABLE, len(text.encode(errors="replace")) + slack
    if not max(least, 1) <= number <= most:
        return (
            f"the server's figures give {number:,} tokens, which cannot be right for {len(text):,} characters"
        )
    return Tokens(max(number - slack, 1), number, number + slack)
