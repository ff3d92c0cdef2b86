"""What instruction files cost: lines, characters and tokens."""

from dataclasses import dataclass
from typing import Literal

from rulerent.core.pile import Fate, Kind, Loads
from rulerent.core.plan import Spending

USUAL_LINE = 43.6
"""Characters in a line of a usual instruction file."""
USUAL_LINES = 200


@dataclass(frozen=True)
class Tokens:
    """A count and its band. All three are equal where it is exact."""

    low: int = 0
    mid: int = 0
    high: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(self.low + other.low, self.mid + other.mid, self.high + other.high)


@dataclass(frozen=True)
class Method:
    kind: Literal["estimate", "exact", "calibrated"]
    family: str | None
    basis: str
    """Where the figures come from: a clause without a full stop."""


@dataclass(frozen=True)
class Size:
    lines: int = 0
    chars: int = 0
    tokens: Tokens = Tokens()
    guessed: bool = False
    """Some of the tokens were estimated, not counted."""

    def __add__(self, other: "Size") -> "Size":
        lines, chars = self.lines + other.lines, self.chars + other.chars
        return Size(lines, chars, self.tokens + other.tokens, self.guessed or other.guessed)

    @property
    def usual_files(self) -> float:
        """How many usual 200-line files hold as many characters."""
        return self.chars / (USUAL_LINE * USUAL_LINES)


@dataclass(frozen=True)
class PartWeight:
    """A section, a rule or a sentence."""

    id: str
    file: str
    loads: Loads
    line: int
    end_line: int
    text: str
    sections: tuple[str, ...]
    kind: str
    fate: Fate
    size: Size
    """Of as much of it as reaches the model."""


@dataclass(frozen=True)
class LeftOut:
    """A stretch of a file that does not reach the model with the rest."""

    fate: Fate
    why: str
    line: int
    end_line: int
    chars: int


@dataclass(frozen=True)
class FileWeight:
    path: str
    kind: Kind
    loads: Loads
    why: str
    size: Size
    """Of what reaches the model when the file loads: nothing, if it never does."""
    file_lines: int
    file_chars: int
    left_out: tuple[LeftOut, ...] = ()
    sections: tuple[PartWeight, ...] = ()
    rules: tuple[PartWeight, ...] = ()


@dataclass(frozen=True)
class Calibration:
    model: str
    ratio: float | None
    """The model's count over the estimate, for all that it counted. None if a cap let it count nothing."""
    spending: Spending
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Weight:
    agent: str | None
    basis: str
    """Of the load order: `observed`, `documented`, or `given` for files that the user named."""
    version: str | None
    method: Method
    files: tuple[FileWeight, ...]
    by: str | None = None
    price: float | None = None
    """Dollars for a million input tokens."""
    notes: tuple[str, ...] = ()
    calibration: Calibration | None = None

    @property
    def total(self) -> Size:
        """Of what loads on every call."""
        return self.total_of(Loads.ALWAYS)

    @property
    def cost(self) -> tuple[float, float, float] | None:
        """Dollars for 1,000 calls before prompt caching: low, mid and high."""
        if self.price is None:
            return None
        tokens, each = self.total.tokens, self.price / 1000
        return tokens.low * each, tokens.mid * each, tokens.high * each

    def total_of(self, loads: Loads) -> Size:
        return sum((file.size for file in self.files if file.loads is loads), Size())
