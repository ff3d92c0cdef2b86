"""Inputs whose time grew with the square of their length, or worse: a start, a piece to repeat and an end.

They are tried here and not in the tests, which take no times.
"""

ONCE_SLOW = {
    "python": [
        (b"# rulerent: begin a", b" ", b"b\n"),
        (b"", b'DENY.append("foo")\n', b"for p in DENY: p in c"),
    ],
    "shell": [(b"case $c in\n", b"*foo*) exit 2;;\n", b"esac"), (b"", b"a=(", b"")],
    "lines": [(b"", b"foobar|baz", b""), (b"a|b", b"[", b"")],
    "regex-outline": [(b"foo", b"[", b"")],
    "loading": [(b"---\na: [b", b" ", b"c\n---\n")],
    "command-line": [(b"foo ", b")", b""), (b"", b"a|", b"|")],
    "claude-entries": [(b"Edit(", b"*.[", b"])\na"), (b"Read({a", b",b", b")\na")],
    "claude-settings": [
        (b'{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "foo', b" ", b'bar"}]}]}}')
    ],
    "probes": [(b"", b"[[probe]]\nid = 1\n", b"")],
}
