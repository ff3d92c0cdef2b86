"""One `.rules` file: the rules that it declares, or why Codex refuses it."""

import ast
import inspect
import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from rulerent.agents.codex.files import Fault
from rulerent.agents.codex.prefix import DECISIONS, Entry, Hosts, absolute, by_program, matching
from rulerent.agents.codex.starlark import Evaluator
from rulerent.agents.codex.starlark_syntax import Doubt, Invalid, Stop, parse
from rulerent.core.finding import Place
from rulerent.core.hints import pasting_slip
from rulerent.core.rule import Span

_ABSENT: Any = object()
_SEMICOLON = re.compile(rb"(?: *; *)?")
_PROTOCOLS = ("http", "https", "socks5_tcp", "socks5_udp")


@dataclass(frozen=True)
class RulesFile:
    shown: str
    content: bytes = b""
    entries: tuple[Entry, ...] = ()
    hosts: Hosts = field(default_factory=dict)
    error: Fault | None = None
    """Why Codex refuses to start."""
    doubt: Fault | None = None
    """What could not be evaluated. `entries` stops there."""
    is_link: bool = False
    """Codex passes over a symbolic link without a word."""


def parse_rules(content: bytes | str, shown: str) -> RulesFile:
    content = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    reader = _Reader(content, shown)
    try:
        reader.read()
    except Stop as stop:
        line = b"".join(content.split(b"\n")[stop.line - 1 : stop.line]).decode(errors="replace")
        fault = Fault(shown, stop.line, stop.reason, line.strip(), pasting_slip(line.removeprefix("\ufeff")))
        if isinstance(stop, Invalid):
            return RulesFile(shown, content, error=fault)
        return RulesFile(shown, content, tuple(reader.entries), reader.hosts, doubt=fault)
    return RulesFile(shown, content, tuple(reader.entries), reader.hosts)


class _Reader:
    def __init__(self, content: bytes, shown: str) -> None:
        self.entries: list[Entry] = []
        self.hosts: dict[str, list[str]] = {}
        self._content, self._shown = content, shown
        self._line_starts = [0, *accumulate(len(line) + 1 for line in content.split(b"\n"))]
        self._examples: list[tuple[Entry, list[str], bool]] = []
        self._span = Span(0, 0)
        own = (self.prefix_rule, self.host_executable, self.network_rule)
        self._functions = {function.__name__: self._checked(function) for function in own}
        self._evaluator = Evaluator(self._functions)

    def read(self) -> None:
        try:
            text = self._content.decode()
        except UnicodeDecodeError as error:
            raise Invalid(self._content.count(b"\n", 0, error.start) + 1, "the file is not UTF-8") from None
        for statement in parse(text, self._functions).body:
            span, before = self._span_of(statement), len(self.entries)
            semicolon = _SEMICOLON.match(self._content, span.end)
            self._span = Span(span.start, semicolon.end() if semicolon else span.end)
            self._evaluator.run(statement)
            if len(self.entries) == before + 1 and _only_declares(statement):
                self.entries[-1] = replace(self.entries[-1], is_alone=True)
        for entry, words, is_wanted in self._examples:
            if bool(matching(words, by_program([entry]), self.hosts, "/")) != is_wanted:
                fault = "`match` example {} does not match" if is_wanted else "`not_match` example {} matches"
                raise Invalid(entry.place.line, f"the {fault.format(repr(shlex.join(words)))} its rule")

    def prefix_rule(
        self,
        pattern: Any,
        decision: Any = "allow",
        match: Any = _ABSENT,
        not_match: Any = _ABSENT,
        justification: Any = _ABSENT,
    ) -> None:
        if decision not in DECISIONS:
            raise self._invalid('the decision must be "allow", "prompt" or "forbidden"')
        if justification is not _ABSENT and not (isinstance(justification, str) and justification.strip()):
            raise self._invalid("the justification must be a string that is not empty")
        if not isinstance(pattern, list) or not pattern:
            raise self._invalid("the pattern must be a list of words that is not empty")
        words = tuple(
            (part,) if isinstance(part, str) else tuple(self._strings(part, "each part of a pattern"))
            for part in pattern
        )
        call = self._evaluator.calls[0]
        span = self._span_of(call)
        place = Place(self._shown, call.lineno, self._content[span.start : span.end].decode())
        self.entries.append(entry := Entry(words, decision, place, self._span, False))
        for examples, is_wanted in ((not_match, False), (match, True)):
            if examples is not _ABSENT and not isinstance(examples, list):
                raise self._invalid("examples must be given as a list")
            given = [] if examples is _ABSENT else examples
            self._examples += [(entry, self._example(example), is_wanted) for example in given]

    def host_executable(self, name: Any, paths: Any) -> None:
        if not isinstance(name, str) or name in ("", ".", "..") or "/" in name:
            raise self._invalid("a host executable's name must be a bare program name")
        listed = [] if paths == [] else self._strings(paths, "`paths`")
        if not all(
            path.startswith("/") and posixpath.basename(absolute(path, "/")) == name for path in listed
        ):
            raise self._invalid(f"each of the paths must be absolute and end in {name!r}")
        self.hosts[name] = [absolute(path, "/") for path in listed]

    def network_rule(self, host: Any, protocol: Any, decision: Any, justification: Any = "none") -> None:
        """It decides no command, but a fault in it keeps Codex from starting."""
        if decision not in (*DECISIONS, "deny") or not isinstance(host, str) or "*" in host or "/" in host:
            raise self._invalid("a network rule needs one host's name and a known decision")
        if protocol not in _PROTOCOLS or not re.fullmatch(r"[\w.-]*\w", host) or not str.strip(justification):
            raise Doubt(self._evaluator.calls[-1].lineno, "this form of network rule is not modelled")

    def _example(self, example: object) -> list[str]:
        if isinstance(example, str):
            try:
                words = shlex.split(example)
            except ValueError:
                raise self._invalid(f"the example {example!r} is not valid shell") from None
            if any(word.startswith("#") for word in words):
                if re.search(r"""["'\\\n]""", example):
                    raise Doubt(self._evaluator.calls[-1].lineno, "an example may hold a comment")
                words = re.split(r"(?:^|\s)#", example)[0].split()
            example = words
        return self._strings(example, "each example")

    def _strings(self, value: object, what: str) -> list[str]:
        if not (isinstance(value, list) and value and all(isinstance(item, str) for item in value)):
            raise self._invalid(f"{what} must be a string or a list of strings that is not empty")
        return list(value)

    def _checked(self, function: Callable[..., None]) -> Callable[..., None]:
        signature = inspect.signature(function)

        def call(*arguments: Any, **named: Any) -> None:
            try:
                signature.bind(*arguments, **named)
            except TypeError as error:
                raise self._invalid(f"{function.__name__}: {error}") from None
            function(*arguments, **named)

        return call

    def _invalid(self, reason: str) -> Invalid:
        return Invalid(self._evaluator.calls[-1].lineno, reason)

    def _span_of(self, node: ast.stmt | ast.expr) -> Span:
        start = self._line_starts[node.lineno - 1] + node.col_offset
        return Span(start, self._line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0))


def _only_declares(statement: ast.stmt) -> bool:
    """Any further call could change a list that a later rule reads."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Name(id="prefix_rule"))):
            return sum(isinstance(node, ast.Call) for node in ast.walk(statement)) == 1
    return False
