"""What a condition looks for in the input, in any language."""

from dataclasses import dataclass, field

from rulerent.core.rule import Direction
from rulerent.syntax import words
from rulerent.syntax.effect import Effect

INPUT = "<input>"
"""Stands for the names of a subject that is seen to come from the call under judgement."""
ARGUMENT = "<argument>"
"""A script's first argument, where that may be the input and not an option or a subcommand."""
SMALL_COUNT = 4
"""A count up to this is more often a check that there are enough words than a limit."""


@dataclass
class Sought:
    patterns: list[str] = field(default_factory=list)
    strong: bool = False
    """It tests the input for something of its own."""
    weak: bool = False
    """It tests something that is more often routing: a tool's name, punctuation, the environment."""
    negative: bool = False
    """It holds when the pattern is absent."""
    by_variable: bool = False
    """It tests a variable that holds what a pattern found."""
    borrowed: bool = False
    """It tries a pattern that comes from elsewhere, such as a file of rules."""
    about_place: bool = False
    """It asks whether a path lies within the project, as code that only shortens a path does too."""
    maybe_option: bool = False
    """It tests a script's argument for a bare word, which is more often a subcommand."""
    dead: str | None = None

    def makes_rule(self, effect: Effect, holds_rules: bool) -> bool:
        """Whether a branch on this test is a rule, given what its body does."""
        if self.about_place and not self.patterns:
            return effect.direction is not Direction.UNCLEAR
        flags_directly = effect.direction.flags and not holds_rules
        return self.strong or (flags_directly and (self.weak or (self.maybe_option and effect.named)))

    def add(self, pattern: str, subject: list[str]) -> None:
        """`subject` are the names in the expression that the pattern is tried on."""
        is_answer = subject == [INPUT] and words.is_switch(pattern)
        if (words.is_vocabulary(pattern) and not is_answer) or {"argv", "typeof"} & set(subject):
            return
        if subject and words.names_bookkeeping(subject[-1]):
            return
        if subject == [ARGUMENT] and pattern.startswith("-"):
            return
        self.patterns.append(pattern)
        if subject == [ARGUMENT] and words.looks_like_name(pattern):
            self.maybe_option = True
        elif is_answer or words.is_weak(pattern) or {"environ", "env", "getenv"} & set(subject):
            self.weak = True
        else:
            self.strong = True


def patterns_of(tests: list[Sought]) -> tuple[str, ...]:
    """The patterns that make a condition a rule, without the routing beside them."""
    telling = [test for test in tests if test.strong] or tests
    return tuple(pattern for test in telling for pattern in test.patterns)
