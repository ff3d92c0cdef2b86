"""More seeds, and the words of a format, taken from the strings of the tests and of the parser."""

import ast
from textwrap import dedent

from fuzz import ROOT

LONGEST = 2048


def seeds_for(target):
    found = []
    for path in _files(ROOT / "tests", target.tests):
        texts = _strings(path) if path.suffix == ".py" else path.read_text().splitlines()
        found += [dedent(text).lstrip("\n").encode(errors="replace") for text in texts if len(text) > 12]
    return [*target.seeds, *(seed for seed in dict.fromkeys(found) if len(seed) <= LONGEST)]


def words_for(target):
    texts = (text for path in _files(ROOT / "src/rulerent", target.sources) for text in _strings(path))
    words = {word for text in texts if not text.endswith(".") for word in text.split() if len(word) <= 32}
    return sorted(word.encode(errors="replace") for word in words)


def _files(top, globs):
    return [path for glob in globs.split() for path in sorted(top.glob(glob))]


def _strings(path):
    constants = (
        node.value for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant)
    )
    return [value for value in constants if isinstance(value, str)]
