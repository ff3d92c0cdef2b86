"""Whatever the layout, the language's own reader sees just the remaining members."""

import ast
import json
import shlex
import subprocess
import tomllib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from syntax.finding import read

from rulerent.syntax.site import NEVER


def commas(opening, closing, trailing):
    def write(items, gap):
        return (
            opening
            + gap
            + f",{gap}".join(json.dumps(item, ensure_ascii=False) for item in items)
            + trailing
            + gap
            + closing
        )

    return write


def from_bash(source):
    done = subprocess.run(
        ["bash", "-c", source + '\nprintf "%s\\n" "${DENY[@]}"'], capture_output=True, text=True
    )
    return done.stdout.splitlines()


def python_value(source):
    value = ast.literal_eval(source.partition("= ")[2])
    assert not isinstance(value, str | dict)
    return value


FORMS = {
    "list.py": (commas("DENY = [", "]", ""), python_value),
    "tuple.py": (commas("DENY = (", ")", ""), python_value),
    "set.py": (commas("DENY = {", "}", ","), python_value),
    "array.js": (commas("const DENY = [", "]", ","), python_value),
    "array.json": (commas("[", "]", ""), json.loads),
    "array.toml": (commas("deny = [", "]", ""), lambda source: tomllib.loads(source)["deny"]),
    "flow.yaml": (commas("deny: [", " ]", ""), lambda source: yaml.safe_load(source)["deny"]),
    "block.yaml": (
        lambda items, gap: yaml.safe_dump({"deny": items}),
        lambda source: yaml.safe_load(source)["deny"],
    ),
    "array.sh": (lambda items, gap: f"DENY=({gap}{f' {gap}'.join(map(shlex.quote, items))}{gap})", from_bash),
    "lines.txt": (lambda items, gap: "\n".join(items) + gap.strip(" "), str.splitlines),
}
patterns = st.text("ab é,'\"\\]#日", max_size=5).map(lambda text: f"x{text}y")


@pytest.mark.parametrize("name", FORMS)
@settings(max_examples=60)
@given(st.lists(patterns, min_size=2, max_size=5, unique=True), st.sampled_from(["", " ", "\n  "]), st.data())
def test_removal_leaves_exactly_the_other_members(name, items, gap, data):
    write, parse = FORMS[name]
    file = read(name, write(items, gap).encode())
    assert len(file.rules) == len(items)
    gone = data.draw(st.sets(st.sampled_from(range(len(items))), min_size=1))
    left = list(parse(file.without([file.rules[index] for index in gone]).decode()))
    if len(gone) == len(items):
        assert len(left) == 1 and left[0].startswith(NEVER)
    else:
        assert sorted(left) == sorted(item for index, item in enumerate(items) if index not in gone)
