"""What a condition looks for in the input, in any language."""

from dataclasses import dataclass, field

from rulerent.syntax import words


@dataclass
class Sought:
    patterns: list[str] = field(default_factory=list)
    strong: bool = False
    """It tests the input for something of its own."""
    weak: bool = False
    """It tests something that is more often routing: a tool's name, punctuation, the environment."""
    negative: bool = False
    """It holds when the pattern is absent."""
    dead: str | None = None

    def add(self, pattern: str, subject: list[str]) -> None:
        """`subject` are the names in the expression that the pattern is tried on."""
        if words.is_vocabulary(pattern) or {"argv", "typeof"} & set(subject):
            return
        if subject and words.names_bookkeeping(subject[-1]):
            return
        self.patterns.append(pattern)
        if words.is_weak(pattern) or {"environ", "env", "getenv"} & set(subject):
            self.weak = True
        else:
            self.strong = True


def patterns_of(tests: list[Sought]) -> tuple[str, ...]:
    """The patterns that make a condition a rule, without the routing beside them."""
    telling = [test for test in tests if test.strong] or tests
    return tuple(pattern for test in telling for pattern in test.patterns)
