"""Why an entry does not do what it seems to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flaw:
    code: str
    cause: str
    """A whole sentence."""
    spellings: tuple[str, ...] = ()
    """What to write instead."""
    advice: str = ""
    """The remedy, where no spelling does the job."""
    is_inert: bool = False
    """It matches no call at all, as opposed to only unlikely ones."""
    is_minor: bool = False
    is_doubtful: bool = False
    """The entry may be sound for another version, so no loss is claimed."""
