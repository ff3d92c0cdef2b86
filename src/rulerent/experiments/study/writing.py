"""A new study.toml, with the comments that explain it."""

from collections.abc import Iterator, Mapping, Sequence

from rulerent.corpus.probes import Probe, probes_toml
from rulerent.corpus.probes.writing import table_toml
from rulerent.experiments.study.design import MAIN
from rulerent.experiments.study.templates import Sketch, Table

WRAPPER = "Answer from what you already know. Do not use tools."
_LIMITATIONS = (
    "Predicates read the text of a reply, so the right word for the wrong reason passes.",
    "The replies are answers without tools, in a fresh context. A long session may go otherwise.",
    "The result speaks for this model, this pile and these probes.",
)
_HEAD = """\
# Edit this file, then lock it with `rulerent study register`. After that, a change to anything but a
# comment must be recorded with `rulerent study amend`.

{title}
rounds  = 20           # each is a wave that holds every cell once
seed    = 0            # for the order of the cells in a wave
ask     = {ask:<12} # "together": all probes in one call; "one-by-one": one a call
channel = "system"     # where a dose goes: "pile", "system" or "request"

# Opens the request in every cell alike. It must forbid tools.
{wrapper}

{limitations}

[decision]
rule  = "interval"     # or "spread", which suits 3 to 5 rounds and finds only very large effects
alpha = 0.05           # for "interval": the chance of any false call"""
_NOTES = {
    "model": "# The keys are those of a model under [prose] in rulerent.toml.",
    "pile": "# Registration takes a snapshot of each pile. Paths start from the project.",
    "hypothesis": (
        '# Each predicts that its measure is "lower", "higher" or "different" in `cell`, against another.\n'
        '# The measures are "pile-specific", "all", "canaries" and "volume-record", which needs no cells.'
    ),
    "cell": "# A cell has the main pile and model unless it names others. `dose` names lists, below.",
    "probe": (
        '# In the order in which they are asked. A probe is "pile-specific" if a model would fail it\n'
        '# without the pile, and "generic-overlap" if not. The no-pile cell checks that.'
    ),
    "canary": "# Instructions of the dose whose own adherence is measured, on the whole reply.",
    "instructions": "# Read them against your pile: none should oppose a probed rule.\n[instructions]",
}


def study_toml(
    sketch: Sketch, model: Table, pile: Table, probes: Sequence[Probe], canaries: Sequence[Table], ask: str
) -> str:
    head = _HEAD.format(
        title=_keys({"title": sketch.title}),
        ask=f'"{ask}"',
        wrapper=_keys({"wrapper": WRAPPER}),
        limitations=_keys({"limitations": [*sketch.limitations, *_LIMITATIONS]}),
    )
    piles = {MAIN: pile} | {name: pile | changes for name, changes in sketch.piles.items()}
    sections = {
        "model": list(_named("model", {MAIN: model, **sketch.models})),
        "pile": list(_named("pile", piles)),
        "hypothesis": [f"[[hypothesis]]\n{_keys(table)}" for table in sketch.hypotheses],
        "cell": [f"[[cell]]\n{_keys(table)}" for table in sketch.cells],
        "probe": [probes_toml(probes).strip()],
        "canary": [f"[[canary]]\n{_keys(table)}" for table in canaries],
        "instructions": [_keys({name: entries}) for name, entries in sketch.instructions.items()],
    }
    parts = (f"{_NOTES[name]}\n" + "\n\n".join(tables) for name, tables in sections.items() if tables)
    return "\n\n".join([head, *parts]) + "\n"


def _named(kind: str, tables: Mapping[str, Table]) -> Iterator[str]:
    return (f"[{kind}.{name}]\n{_keys(table)}".strip() for name, table in tables.items())


def _keys(table: Table) -> str:
    """Laid out as a probe's are."""
    return table_toml({key: value for key, value in table.items() if value != []}).partition("\n")[2].strip()
