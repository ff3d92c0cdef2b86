"""Find and remove the rules of an instruction file."""

from rulerent.syntax.prose.removal import without
from rulerent.syntax.prose.rule import Grain, Kind, ProseRule
from rulerent.syntax.prose.split import split_prose

__all__ = ["Grain", "Kind", "ProseRule", "split_prose", "without"]
