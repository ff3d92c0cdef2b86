"""A rule's pattern is the very string that its file's language gives."""

import json

import pytest

from rulerent.core.errors import InputError
from rulerent.project.project import Project


def read(project, name, content, **keys):
    (project.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    [policy] = Project(project.policy(kind="patterns", files=[name], **keys).root).policies()
    return policy


def regexes(policy):
    entries = policy.files[0].entries
    return [
        f"{one.text}{one.flags and '/' + one.flags}" for rule in policy.rules for one in entries[rule].regexes
    ]


EXACT = {
    "lines.txt": ("# note\n\nallow me\r\n!x\ty \n\\#z", ["allow me", "!x\ty ", r"\#z"]),
    "utf16.txt": ("é+\r\nb\r\n".encode("utf-16"), ["é+", "b"]),
    "list.json": (json.dumps({"version": "1", "deny": ["a\\s", "\u00e9\n"]}), ["a\\s", "é\n"]),
    "names.json": (
        json.dumps({"AWS key": "AKIA[A-Z]{16}", "PEM": "BEGIN KEY"}),
        ["AKIA[A-Z]{16}", "BEGIN KEY"],
    ),
    "keys.json": (json.dumps({r"rm\s+-rf": "deletes a tree", "mkfs": "formats"}), [r"rm\s+-rf", "mkfs"]),
    "rows.json": (json.dumps([["wipe", r"rm\s"], ["disk", r"dd\s"]]), [r"rm\s", r"dd\s"]),
    "scalars.yml": (
        "- one\n  two\n- 'it''s'\n- \"a\\tb\"\n- |\n  kept\n- >-\n  fol\n  ded\n- &x a\\.b\n- *x\n",
        ["one two", "it's", "a\tb", "kept\n", "fol ded", r"a\.b", r"a\.b"],
    ),
    "wrapped.yml": (
        "patterns:\n  - pattern:\n      name: a.*\n      regex: x+\n      confidence: low\n",
        ["x+"],
    ),
    "groups.yml": ("rules:\n  - id: disk\n    patterns: [dd, mkfs]\n    message: (a|b).*\n", ["dd", "mkfs"]),
    "rules.toml": (
        "title = 't'\n[[rules]]\nid = 'a'\nregex = '''x\\b'''\nkeywords = ['k']\n"
        '[[rules.allowlists]]\nregexes = ["y"]\n[[rules]]\nid = "b"\nregex = "z\\\\d\\b"\n',
        [r"x\b", "z\\d\b"],
    ),
    "list.py": (
        'import re\nDENY = [r"a\\b", "b\\b", "c" "d" + "e", re.compile("f", re.I | re.DOTALL),\n'
        '  ("sudo", "runs a command as root")]\n',
        [r"a\b", "b\b", "cde", "f/is", "sudo"],
    ),
    "list.js": (
        'const DENY = [/a\\b/gi, "b\\b\\s", new RegExp("c\\\\d", "m"), String.raw`d\\s`];\n',
        [r"a\b/i", "b\bs", r"c\d/m", r"d\s"],
    ),
    "again.js": ('const DENY = [new RegExp(/a\\s/, "i"), new RegExp(/b\\s/i, "")];\n', [r"a\s/i", r"b\s"]),
    "added.py": ('DENY = [r"a\\s", r"b\\s"]\nDENY.append(r"c\\s")\n', [r"a\s", r"b\s", r"c\s"]),
    "array.sh": ("""DENY=('a\\.b' "c\\.d\\$" $'e\\tf' g\\ h)\n""", [r"a\.b", r"c\.d$", "e\tf", "g h"]),
}


@pytest.mark.parametrize("name", EXACT)
def test_patterns_are_exact(project, name):
    content, expected = EXACT[name]
    assert regexes(read(project, name, content)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("f.py", 'DENY = [r"a\\s", f"{START}sudo"]\n'),
        ("sum.py", 'DENY = [r"a\\s", START + "sudo"]\n'),
        ("flags.py", 'DENY = [re.compile(r"a\\s", FLAGS)]\n'),
        ("own.py", 'DENY = [re.compile(r"a\\s", options.s)]\n'),
        ("escaped.py", 'DENY = [r"a\\s", re.compile(re.escape("a.b"))]\n'),
        ("glob.py", 'DENY = [r"a\\s", fnmatch.translate("*.pem")]\n'),
        ("escaped.js", 'const DENY = [/a\\s/, escapeRegExp("a.b")];\n'),
        ("two.py", 'DENY = [(r"a\\s", r"b\\s")]\n'),
        ("hole.js", "const DENY = [/a\\s/, `${start}sudo`];\n"),
        ("hole.sh", "DENY=('a\\.b' \"${START}sudo\")\n"),
        ("latin.txt", b"caf\xe9\n"),
        ("number.json", '[{"regex": 5}]'),
    ],
)
def test_a_pattern_that_is_not_spelled_out_is_an_error(project, name, content):
    with pytest.raises(InputError) as raised:
        read(project, name, content)
    assert raised.value.slug == "unknown-pattern"


@pytest.mark.parametrize(
    ("name", "content"),
    [("list.txt", "wipe|rm|del\ndisk|dd\n"), ("list.sh", "DENY='wipe|rm|del\ndisk|dd'\n")],
)
@pytest.mark.parametrize(
    ("named", "expected"), [(True, ["rm|del", "dd"]), (False, ["wipe|rm|del", "disk|dd"]), (None, None)]
)
def test_only_the_config_says_whether_a_bar_ends_a_name(project, name, content, named, expected):
    if expected:
        assert regexes(read(project, name, content, named=named)) == expected
        return
    with pytest.raises(InputError, match="named = true"):
        read(project, name, content)


def test_what_is_not_applied_is_told(project):
    content = (
        "[allowlist]\nregexes = ['x']\n[[rules]]\nid = 'a'\nregex = 'a'\nentropy = 3\n[[rules]]\npath = 'p'\n"
    )
    warnings = "\n".join(read(project, "l.toml", content).files[0].warnings)
    assert "l.toml:6: `entropy` is not applied" in warnings
    assert "l.toml:7: this entry is no string" in warnings
    assert "l.toml:2: the patterns of `allowlist` flag" in warnings


@pytest.mark.parametrize(
    ("member", "told"),
    [
        ('(r"b\\s", re.I)', "`re.I` is not applied"),
        ('{"pattern": r"b\\s", "flags": re.I, "level": "high"}', "`flags` is not applied"),
        ('Rule(r"b\\s", enabled=False)', "`enabled` is not applied"),
        ('r"b\\s%s" % END', "passed over"),
        ("*imported.MORE", "passed over"),
        ('Rule(re.compile(r"b\\s", flags=re.I), reason="it is not safe")', None),
        ("*DENY_TOO", None),
    ],
)
def test_what_is_not_applied_of_a_program_is_told(project, member, told):
    content = f'DENY_TOO = [r"c\\s", r"d\\s"]\nDENY = [r"a\\s", r"e\\s",\n {member}]\n'
    warnings = read(project, "l.py", content).files[0].warnings
    assert [one.startswith("l.py:3") and told in one for one in warnings] == [True] * bool(told)


@pytest.mark.parametrize("key", ["allow", "skip"])
def test_a_name_that_fits_no_rule_is_an_error(project, key):
    with pytest.raises(InputError, match=f"`{key}` .* names no rule"):
        read(project, "list.txt", "a\n", **{key: ["typo"]})


@pytest.mark.parametrize(("named", "expected"), [(True, ["sudo"]), (False, ["root"]), (None, [])])
def test_a_map_of_plain_words_is_read_as_the_config_says(project, named, expected):
    policy = read(project, "map.json", '{"root": "sudo"}', named=named)
    assert regexes(policy) == expected
    assert named or policy.files[0].warnings


@pytest.mark.parametrize(
    ("name", "content"),
    [("l.json", '{"a": "x.*", "a": "y.*"}'), ("l.toml", "a.regex = 'x'\nb.regex = 'y'\n")],
)
def test_a_repeated_key_is_an_error(project, name, content):
    with pytest.raises(InputError, match="twice"):
        read(project, name, content)
