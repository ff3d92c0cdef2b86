"""What a script tests besides its rules. An input may have to pass these tests to reach a rule."""

import re
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node

from rulerent.core.rule import Rule, Span
from rulerent.syntax import words
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.trees import ancestors, parse, span, text, walk

_STRINGS = words.word_set("string raw_string regex extglob_pattern template_string")
_TOOLS = words.word_set("Bash Read Write Edit MultiEdit NotebookEdit Glob Grep WebFetch WebSearch Agent Task")
_BLOCKS = words.word_set("if_statement elif_clause case_item switch_case case_clause")
_TESTS = re.compile(
    r"\b(?:if|elif|[ef]?grep|case|search|match|test|includes|starts[wW]ith|compile)\b|=~|\[\["
)
_NO_PATTERN = re.compile(
    r"\$\{?\w[^\s|]*$|\$\(.*|%s(?:\\n)?|\.\w+[.\s].*//.*|\.tool_.*|__main__|\{\}|\d*|utf-?8", re.S
)
_QUOTED = re.compile(r"""[rRbfu$]{0,2}("{3}|'{3}|["'`/])(.*)\1[a-z]*""", re.S)
_LITERAL = re.compile(r"""(?<![\w)\]])/(?! )(?:\\.|[^/\n\\])+/|"(?:\\.|[^"\\])*"|'[^']*'""")
_STATE = re.compile(
    r"\[\[? +(?:! +)?-[a-hkprswxL] |\$\((?:git|date|stat|wc|find|ls|realpath|readlink|cat +\S*\$)"
    r"|\$\{?[A-Z_]+:-|\bcommand -v"
    r"|\bgit +(?:-C|diff|status|branch|rev-parse|log|ls-files)\b[^'\"\n]*(?:2>|\|)"
    r"|environ|getenv|process\.env|exists|is_?(?:file|dir)|subprocess|child_process|argv|datetime|new Date"
)


@dataclass(frozen=True)
class Test:
    pattern: str
    place: Span
    block: Span | None
    """The `if` or the arm that it opens."""


class Context:
    def __init__(self, file: RuleFile) -> None:
        source = file.decode(file.content)
        self._lines = source.split("\n")
        self._has_test = cache(lambda row: bool(_TESTS.search(self._lines[row])))
        language = file.language
        self._tests: list[Test] = []
        self.is_code = bool(language and not language.is_data)
        self.reads_state = self.is_code and bool(_STATE.search(source))
        """It looks at files, the clock or the environment, which no input controls."""
        self._blocks: list[tuple[Span, int]] = []
        if language and language.grammar and not language.is_data:
            root = parse(language.grammar, file.source)
            nodes = list(walk(root, stop=lambda node: node.type in _STRINGS))
            self._blocks = [(span(node), node.start_point.row) for node in nodes if node.type in _BLOCKS]
            tests = filter(None, map(self._test, nodes))
            self._tests = [one for one in tests if not any(rule.span.holds(one.place) for rule in file.rules)]

    def around(self, rule: Rule) -> list[str]:
        """The patterns of the conditions that hold the rule, outermost first."""
        return [test.pattern for test in self._tests if test.block and test.block.holds(rule.span)]

    def is_nested(self, rule: Rule) -> bool:
        """Whether a condition holds it that is about more than the tool or the event."""
        rows = (row for block, row in self._blocks if block.holds(rule.span) and row + 1 < rule.line)
        return any(not re.search(r"(?i)tool|event|__main__", self._lines[row]) for row in rows)

    def uses_of(self, name: str) -> int:
        return len(re.findall(rf"\b{re.escape(name)}\b", "\n".join(self._lines)))

    def near(self, rule: Rule) -> list[str]:
        """The nearest first. An early exit, or the test before a loop over the rule's list, is among them."""
        tests = sorted(self._tests, key=lambda test: abs(test.place.start - rule.span.start))
        return list(dict.fromkeys(test.pattern for test in tests))

    def value_of(self, name: str) -> str | None:
        """The string that a variable is given, where one line does that."""
        given = re.compile(rf"\s*(?:\w+ +)?{re.escape(name)} *= *(?:re\.compile\()?(\S.*?)[);]*\s*$")
        values = (_QUOTED.fullmatch(found[1]) for found in map(given.match, self._lines) if found)
        return next((value[2] for value in values if value and "$(" not in value[2]), None)

    def _test(self, node: Node) -> Test | None:
        is_label = bool(
            node.parent and node.parent.type == "case_item" and node.type in ("word", "concatenation")
        )
        if node.type not in _STRINGS and not is_label:
            return None
        row = node.start_point.row
        block = next((one for one in ancestors(node) if one.type in _BLOCKS), None)
        opens = block is not None and block.start_point.row == row
        if not opens and not self._has_test(row):
            return None
        quoted = _QUOTED.fullmatch(text(node))
        pattern = re.sub("[\"']", "", text(node)) if is_label else quoted[2] if quoted else text(node)
        if _NO_PATTERN.fullmatch(pattern) or _is_routing(pattern) or not pattern.strip("* "):
            return None
        return Test(pattern, span(node), span(block) if block and opens else None)


def _is_routing(pattern: str) -> bool:
    return words.is_vocabulary(pattern) or set(re.findall(r"\w+", pattern) or [""]) <= _TOOLS


def has_other_tests(rule: Rule) -> bool:
    """Whether a branch's condition joins more tests than it has patterns, as with `or len(text) > 80`."""
    if rule.shape not in ("branch", "region", "file"):
        return False
    code = _LITERAL.sub("''", rule.text)
    condition = re.split(
        r"\bthen\b|:\s*(?:#.*)?\n|\{\s|(?:&&|\|\|)\s*(?:exit|return|echo|block|deny)\b", code
    )[0]
    return len(re.findall(r"\b(?:or|and)\b|\|\||&&| -[ao] ", condition)) >= len(rule.patterns)
