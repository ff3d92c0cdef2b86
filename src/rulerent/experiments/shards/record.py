"""What a shard holds."""

from msgspec import Struct

from rulerent.experiments.stored_observations import StoredObservations


class Options(Struct, frozen=True):
    rule: str | None = None
    policy: str | None = None
    exhaustive: bool = False


class Sighting(Struct):
    """The observations of some of a policy's cases, with what it takes to join them to others."""

    places: list[int] | None
    """Of the cases in the corpus. None for all of them."""
    seen: StoredObservations
    failed_at: dict[str, int] = {}
    """For a rule that failed, the place of the first case on which it did."""
    loudest: tuple[int, int] = (0, 0)
    """The most complaints from grep on one case, and that case's place. Refused rules are sought there."""


class Work(Struct):
    """What a shard did for one policy."""

    sightings: list[Sighting]
    samples: dict[str, str] = {}
    """The untouched policy's answers to a few cases that every shard runs."""


class Shard(Struct):
    index: int
    count: int
    options: Options
    plan: dict[str, str]
    """A hash of each thing that the result depends on, by a name that a message can use."""
    trials: int
    work: dict[str, Work]
    """By policy."""
    cached: int = 0
    engine_runs: int = 0
