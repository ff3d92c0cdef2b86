"""How many of something a predicate wants."""

from dataclasses import dataclass

from rulerent.core.counting import count


@dataclass(frozen=True)
class Bounds:
    least: int = 1
    most: int | None = None

    def __contains__(self, number: int) -> bool:
        return self.least <= number and (self.most is None or number <= self.most)

    @property
    def enough(self) -> int:
        """Counting can stop here."""
        return self.least if self.most is None else self.most + 1

    def words(self, noun: str) -> str:
        if self.most is None:
            return f"at least {count(self.least, noun)}"
        if self.least == self.most:
            return f"exactly {count(self.most, noun)}"
        return f"{f'{self.least} to' if self.least else 'at most'} {count(self.most, noun)}"

    @property
    def times(self) -> str:
        """With a space before it, or nothing for "at least once"."""
        return "" if self == Bounds() else f" {self.words('time')}"
