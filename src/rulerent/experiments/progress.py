"""How an experiment tells of its progress."""

from typing import Protocol


class Progress(Protocol):
    def begin(self, policy: str, stage: str, steps: int) -> None: ...

    def advance(self) -> None:
        """One step of the current stage is done. May be called from any thread."""


class Silent:
    def begin(self, policy: str, stage: str, steps: int) -> None:
        pass

    def advance(self) -> None:
        pass
