"""What a run on a model will cost, and what it did cost."""

from collections.abc import Iterator
from dataclasses import asdict

from rich.text import Text

from rulerent.core.plan import Estimate, ModelCard, Plan, Spending
from rulerent.reports.format import Document
from rulerent.reports.layout import count, printable, table


def plan_lines(plan: Plan) -> Iterator[Text]:
    yield Text.assemble(("Plan", "bold"), printable(f": {plan.subject}"))
    for card in plan.models:
        yield Text(printable(f"  {card.name}: {card.route}"))
    rows = [["expected", *_cells(plan.expected)], ["largest", *_cells(plan.largest)]]
    yield from table(rows, ("", "CALLS", "TOKENS IN", "TOKENS OUT", "COST"), right=(1, 2, 3, 4))
    caps = [count(plan.max_calls, "call")] if plan.max_calls is not None else []
    caps += [dollars(plan.max_cost)] if plan.max_cost is not None else []
    notes = [
        *([f"It stops at {' or '.join(caps)}."] if caps else []),
        *([f"{plan.stored:,} of these or more are stored already, and cost nothing."] if plan.stored else []),
        *(["Cost is before prompt caching."] if plan.expected.cost else []),
        *(note for card in plan.models for note in card.notes),
        *plan.notes,
    ]
    for note in dict.fromkeys(notes):
        yield Text(printable(f"  {note}"))


def spending_line(spending: Spending) -> Text:
    usage = spending.usage
    parts = [count(spending.calls, "call")]
    if spending.stored:
        parts.append(f"{spending.stored:,} stored {'reply' if spending.stored == 1 else 'replies'} used")
    if spending.failed:
        parts.append(f"{spending.failed:,} without a reply")
    if usage.sent:
        cached = f" ({usage.cache_read:,} from the cache)" if usage.cache_read else ""
        parts.append(f"{usage.sent:,} tokens in{cached}, {usage.output:,} out")
    if spending.cost:
        parts.append(dollars(spending.cost))
    return Text(f"{'; '.join(parts)}.")


def dollars(cost: float | None) -> str:
    if cost is None:
        return "not known"
    return "under $0.01" if 0 < cost < 0.005 else f"${cost:,.2f}"


def plan_document(plan: Plan) -> Document:
    return {**asdict(plan), "models": [model_document(card) for card in plan.models]}


def model_document(card: ModelCard) -> Document:
    return {"name": card.name, "route": card.route, "price": card.price and asdict(card.price)}


def spending_document(spending: Spending) -> Document:
    return asdict(spending)


def _cells(estimate: Estimate) -> list[str]:
    numbers = estimate.calls, estimate.input_tokens, estimate.output_tokens
    return [*(f"{number:,}" for number in numbers), dollars(estimate.cost)]
