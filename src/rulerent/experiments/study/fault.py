"""Something that is wrong with a design."""

from typing import NamedTuple

from rulerent.syntax.toml_tables import Steps


class DesignFault(NamedTuple):
    message: str
    steps: Steps = ()
    is_fatal: bool = True
