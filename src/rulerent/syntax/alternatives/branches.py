"""Where a pattern's alternatives start and end."""

import re
from dataclasses import dataclass, field

from rulerent.syntax.alternatives.spelling import Dialect

_POSIX_CLASS = r"\[\^?\]?(?:\[:\w+:\]|\[[.=].[.=]\]|[^\]])*+\]"
_PERL_CLASS = r"\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
_PERL_OPEN = r"\((?:\?(?:<?[=!]|P?<\w+>|'\w+'|[>|]|[a-zA-Z^-]*:|\([^()]*\)))?"
_FLAGS = r"\(\?[a-zA-Z-]+\)"
_TOKENS: dict[Dialect, str] = {
    "perl": rf"\\Q.*?(?:\\E|\Z)|\\.|{_PERL_CLASS}|\(\?#[^)]*\)|(?P<flags>{_FLAGS})|(?P<open>{_PERL_OPEN})"
    r"|(?P<close>\))|(?P<bar>\|)",
    "javascript": rf"\\.|\[(?:\\.|[^\]\\])*+\]|(?P<open>{_PERL_OPEN})|(?P<close>\))|(?P<bar>\|)",
    "extended": rf"\\.|{_POSIX_CLASS}|(?P<open>\()|(?P<close>\))|(?P<bar>\|)",
    "basic": rf"(?P<open>\\\()|(?P<close>\\\))|(?P<bar>\\\|)|\\.|{_POSIX_CLASS}",
    "glob": r"(?P<open>[!@?*+]?\()|(?P<close>\))|(?P<bar>\|)",
}
_SCANNERS = {dialect: re.compile(f"{tokens}|.", re.DOTALL) for dialect, tokens in _TOKENS.items()}
_REMARK = re.compile(r"\s+|#[^\n]*")


@dataclass(frozen=True)
class Branch:
    """Offsets into the pattern, without the flags, white space and comments around it."""

    start: int
    end: int


@dataclass(eq=False)
class Alternation:
    negative: bool = False
    """Within an odd number of negations, so that the pattern matches more without a branch."""
    behind: bool = False
    """Within a look-behind, where a branch may not change its width."""
    verbose: bool = False
    conditional: bool = False
    """`(?(1)a|b)`, whose bar means `else`."""
    is_top: bool = False
    branches: list[Branch] = field(default_factory=list)
    bars: list[Branch] = field(default_factory=list)
    _current: Branch | None = None

    def extend(self, start: int, end: int) -> None:
        self._current = Branch(self._current.start if self._current else start, end)

    def end_branch(self, at: int) -> None:
        self.branches.append(self._current or Branch(at, at))
        self._current = None

    def inner(self, opening: str) -> "Alternation":
        return Alternation(
            negative=self.negative != (opening in ("(?!", "(?<!", "!(")),
            behind=self.behind or opening in ("(?<=", "(?<!"),
            verbose=_is_verbose(opening, self.verbose) if opening.endswith(":") else self.verbose,
            conditional=opening.startswith("(?("),
        )


def groups_of(pattern: str, dialect: Dialect, verbose: bool = False) -> list[Alternation]:
    """The whole pattern, then each group. None at all where the brackets do not pair up."""
    found = [Alternation(verbose=verbose, is_top=True)]
    stack, at = found[:], 0
    while at < len(pattern):
        group = stack[-1]
        if dialect == "glob" and pattern[at].isspace():
            at += 1
            continue
        if group.verbose and (remark := _REMARK.match(pattern, at)):
            at = remark.end()
            continue
        token = _SCANNERS[dialect].match(pattern, at)
        assert token is not None
        if token[0] == "[" and dialect != "glob":
            return []
        at = token.end()
        if token.lastgroup == "flags":
            group.verbose = _is_verbose(token[0], group.verbose)
        elif token.lastgroup == "bar":
            group.end_branch(token.start())
            group.bars.append(Branch(*token.span()))
        elif token.lastgroup == "close":
            if group.is_top:
                return []
            stack.pop().end_branch(token.start())
            stack[-1].extend(*token.span())
        else:
            group.extend(*token.span())
            if token.lastgroup == "open":
                stack.append(group.inner(token[0]))
                found.append(stack[-1])
    found[0].end_branch(len(pattern))
    return [group for group in found if not group.conditional] if len(stack) == 1 else []


def _is_verbose(flags: str, before: bool) -> bool:
    on, _, off = flags.partition("-")
    return "x" in on or (before and "x" not in off)
