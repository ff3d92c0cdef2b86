"""A file past a limit is refused. Without the limits, some of these would end the process."""

import pytest
from syntax.finding import read

from rulerent.core.errors import InputError
from rulerent.core.limits import INDENTATION, SYNTAX_NESTING, YAML_LINES


def stairs(line, last, depth):
    return "".join(f"{' ' * at}{line}\n" for at in range(depth)) + f"{' ' * depth}{last}\n"


def nested(depth):
    return "[" * depth + '"foo.*"' + "]" * depth


def chained(test, joint, count):
    return joint.join(test.replace("#", str(number)) for number in range(count))


REFUSED = {
    "deep.json": (nested(900), SYNTAX_NESTING),
    "deep.js": (f"const DENY = {nested(2000)}", SYNTAX_NESTING),
    "deep.ts": (f"const DENY = {nested(2000)}", SYNTAX_NESTING),
    "deep.toml": ("a." * 2000 + "regex = 'foo.*'", SYNTAX_NESTING),
    "deep.yaml": (nested(900), SYNTAX_NESTING),
    "deep.py": ("x = " + "not " * 7000 + "y", SYNTAX_NESTING),
    "deep.sh": (chained("foo#", " && ", 2000), SYNTAX_NESTING),
    "indented.py": (stairs("if x:", 'x = f"{y}"', 600), INDENTATION),
    "indented.yaml": (stairs("a:", "b: c", 300), INDENTATION),
    "dashes.yaml": ("- " * 300 + "a", INDENTATION),
    "long.yaml": ("deny:\n" + "- foo\n" * YAML_LINES.most, YAML_LINES),
}
READ = {
    "deep.json": nested(200),
    "chain.py": "if " + chained('"foo#" in command', " or ", 200) + ": exit(2)",
    "indented.yaml": stairs("a:", "regex: foo.*", 80),
    "long.yaml": "\n" * (YAML_LINES.most - 2) + "deny:\n- foo.*\n",
}


@pytest.mark.parametrize("split", ["syntax", "file"])
@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused_by_name(name, split):
    source, limit = REFUSED[name]
    with pytest.raises(InputError) as refusal:
        read(name, source.encode(), split=split)
    assert (refusal.value.slug, refusal.value.file) == ("over-limit", name)
    assert limit.subject in str(refusal.value)


@pytest.mark.parametrize("name", READ)
def test_a_file_near_a_limit_gives_its_rule(name):
    file = read(name, READ[name].encode())
    assert (len(file.rules), file.warnings) == (1, [])


def test_a_list_that_passes_through_a_thousand_variables_is_refused():
    source = 'v0 = ["foo.*"]\n' + "".join(f"v{number + 1} = v{number}\n" for number in range(1000))
    with pytest.raises(InputError, match="too many variables"):
        read("guard.py", source)
