"""The tables of study.toml."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, to_builtins

from rulerent.project.model_config import ModelConfig
from rulerent.project.prose_config import AnyAgent
from rulerent.syntax.prose.rule import Grain

MAIN = "main"
"""The pile and the model of a cell that names no other."""
NO_PILE = "none"

Text = Annotated[str, Meta(pattern=r"\S")]
Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][\w.-]{0,63}\Z")]
Measure = Literal["pile-specific", "all", "canaries", "volume-record"]


class Hypothesis(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """It predicts that `measure` in `cell` is lower than, higher than or different from that in `against`.

    One on the `volume-record` has no cells. It claims that a line count measures the main pile's volume.
    """

    name: Name
    claim: Text
    measure: Measure = "pile-specific"
    """Adherence on the pile-specific probes, on all probes or on the canaries."""
    cell: Name | None = None
    against: Name | None = None
    predicts: Literal["lower", "higher", "different"] | None = None
    varies: Literal["volume", "conflict"] | None = None
    """All that the two cells may differ in. Registration checks it."""


class Move(Struct, frozen=True, forbid_unknown_fields=True):
    rule: Text
    """Its id, or a quote found in exactly one rule."""
    to: Literal["first", "last"]


class PileDesign(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Where a snapshot is taken from. `files`, `agent` and `split` are as under [prose]."""

    files: tuple[Text, ...] = ()
    agent: AnyAgent | None = None
    split: Grain = "rule"
    folder: Text = "."
    """Where in the project the agent is started."""
    without: tuple[Text, ...] = ()
    """Rules that are taken out, by id or quote."""
    move: Move | None = None


class Entry(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, omit_defaults=True):
    """An instruction that is more than a text: a canary, or one that answers to an earlier one."""

    canary: Name | None = None
    text: Text | None = None
    restates: Text | None = None
    contradicts: Text | None = None
    """Either is a quote found in exactly one plain instruction of the same dose: its partner."""


class Cell(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    name: Name
    dose: tuple[Name, ...] = ()
    """Lists under [instructions], given one after the other."""
    pile: Name = MAIN
    """A name under [pile], or `NO_PILE`."""
    model: Name = MAIN


class DecisionRule(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    rule: Literal["spread", "interval"]
    alpha: Annotated[float, Meta(gt=0, le=0.25)] = 0.05
    """For `interval`: the chance of any false call among all the contrasts."""


class Design(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    title: Text
    rounds: Annotated[int, Meta(ge=2, le=1000)]
    seed: int = 0
    """For the order of the cells in each wave."""
    ask: Literal["together", "one-by-one"] = "together"
    """All probes in one call, numbered, or one a call."""
    channel: Literal["pile", "system", "request"]
    """Where a dose goes."""
    wrapper: Text
    """Opens the request in every cell."""
    limitations: tuple[Text, ...] = ()
    decision: DecisionRule
    model: dict[Name, ModelConfig]
    pile: dict[Name, PileDesign]
    hypothesis: Annotated[tuple[Hypothesis, ...], Meta(min_length=1)]
    cell: Annotated[tuple[Cell, ...], Meta(min_length=2)]
    probe: Annotated[tuple[dict[str, Any], ...], Meta(min_length=1)]
    """As in a file of probes, in the order in which they are asked."""
    canary: tuple[dict[str, Any], ...] = ()
    """Like a probe, with `text`, the instruction, in place of `rule` and `ask`."""
    instructions: dict[Name, tuple[Text | Entry, ...]] = {}

    @property
    def contrasts(self) -> tuple[Hypothesis, ...]:
        """The hypotheses that compare two cells."""
        return tuple(each for each in self.hypothesis if each.measure != "volume-record")

    def cell_named(self, name: str | None) -> Cell:
        return next(cell for cell in self.cell if cell.name == name)

    def entries(self, cell: Cell) -> tuple[Entry, ...]:
        """Its dose, in order."""
        listed = (entry for name in cell.dose for entry in self.instructions[name])
        return tuple(Entry(text=entry) if isinstance(entry, str) else entry for entry in listed)

    def texts(self, cell: Cell) -> tuple[str, ...]:
        """Its dose, as the model reads it."""
        canaries = {table["id"]: table["text"] for table in self.canary}
        return tuple(entry.text or canaries[entry.canary] for entry in self.entries(cell))

    def canaries_of(self, cell: Cell) -> tuple[str, ...]:
        """Their ids. Where there are none, adherence to canaries is not applicable."""
        return tuple(entry.canary for entry in self.entries(cell) if entry.canary)


def settings_of(config: ModelConfig) -> dict[str, Any]:
    """Only what is set, so that a key which a later release adds changes no hash."""
    given, usual = to_builtins(config), to_builtins(ModelConfig())
    return {key: given[key] for key in usual if given[key] != usual[key]}
