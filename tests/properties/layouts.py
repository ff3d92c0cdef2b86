"""Files with known rules, in each language and in many layouts."""

import json
import shlex

from hypothesis import strategies as st

WORDS = ("alder", "b\u00e9rk", "cedar", "\u65e5\u672c", "elm", "fir")
_REMARK = "w\u00e4rum, ] it's"
_gaps = st.sampled_from(["", " ", "\n", "\n  ", "\n\n  "])


def _pattern(draw, word):
    return word + draw(st.sampled_from([".*", r"\s+'", r"\b,]", '.*"#']))


def _quoted(draw, text):
    return json.dumps(text, ensure_ascii=draw(st.booleans()))


def _listed(draw, items, comment=None, trailing=True):
    """With commas, which may stand after a comment or start a line."""
    gaps = _gaps | st.just(f" {comment} {_REMARK}\n  ") if comment else _gaps
    commas = [*"," * (len(items) - 1), "," if trailing and draw(st.booleans()) else ""]
    return "".join(
        draw(gaps) + item + draw(st.just("") | gaps) + comma
        for item, comma in zip(items, commas, strict=True)
    ) + draw(gaps)


def _python(draw, words):
    strings = [_quoted(draw, _pattern(draw, word)) for word in words]
    records = [f'("rule-{n}", {one}, "say why it is")' for n, one in enumerate(strings)]
    tests = [f'"{word}" in command' for word in words]
    action = draw(st.sampled_from([" sys.exit(2)\n", f"  # {_REMARK}\n   print('no')\n   sys.exit(2)\n"]))
    return draw(
        st.sampled_from(
            [
                *(f"DENY = {a}{_listed(draw, strings, '#')}{b}\n" for a, b in ("[]", "()", "{}")),
                f"DENY = [{_listed(draw, records, '#')}]\n",
                "DENY = {" + _listed(draw, [f'{one}: "say why it is"' for one in strings], "#") + "}\n",
                f"DENY = {', '.join(strings)}\n",
                'DENY = """\n' + "\n".join(words) + '\n""".split()\n',
                "".join(f"DENY_{n} = re.compile({one}, re.I)\n" for n, one in enumerate(strings)),
                "".join(f"if {test}:{action}" for test in tests),
                "el".join(f"if ({test}):{action}" for test in tests),
                "match command:\n" + "".join(f' case "{word}":{action}' for word in words),
            ]
        )
    )


def _javascript(draw, words, typed=False):
    strings = [
        draw(st.sampled_from([_quoted(draw, _pattern(draw, word)), f"/{word}[,/]/i", f"`{word}.*`"]))
        for word in words
    ]
    records = [f'{{ id: "rule-{n}", regex: {one} }}' for n, one in enumerate(strings)]
    name, end = ("DENY: readonly unknown[]", " as const") if typed else ("DENY", "")
    end += draw(st.sampled_from([";\n", "\n"]))
    tests = [f'command{"!" * typed}.includes("{word}")' for word in words]
    action = draw(st.sampled_from([" process.exit(2)\n", f" {{ /* {_REMARK} */ process.exit(2); }}\n"]))
    return draw(
        st.sampled_from(
            [
                f"const {name} = [{_listed(draw, strings, '//')}]{end}",
                f"const {name} = [{_listed(draw, records, '//')}]{end}",
                f"const DENY = new Set([{_listed(draw, strings, '//')}])\n",
                "".join(f"const DENY_{n} = {one}\n" for n, one in enumerate(strings)),
                "".join(f"if ({test}){action}" for test in tests),
                "else ".join(f"if({test}){action}" for test in tests),
                "".join(f"{test} && process.exit(2)\n" for test in tests),
                "switch (command) {\n" + "".join(f'case "{word}":{action}' for word in words) + "}\n",
            ]
        )
    )


def _shell(draw, words):
    strings = [shlex.quote(_pattern(draw, word)) for word in words]
    gaps = st.sampled_from([" ", "\n  ", " \\\n  ", f" # {_REMARK}\n"])
    tests = [
        draw(st.sampled_from([f'grep -qE {one} <<<"$text"', f'echo "$text" | grep -q -- {one}']))
        for one in strings
    ]
    then = draw(st.sampled_from(["; then exit 2;", f" # {_REMARK}\nthen\n  exit 2\n"]))
    loop = 'do grep -q -- "$p" <<<"$text" && exit 2; done\n'
    lines = "\n".join(f"{word}.*" for word in words)
    return draw(
        st.sampled_from(
            [
                f'DENY=({"".join(one + draw(gaps) for one in strings)})\nfor p in "${{DENY[@]}}"; {loop}',
                "for p in " + draw(st.sampled_from([" ", " \\\n  "])).join(strings) + f"; {loop}",
                f'DENY="{" ".join(words)}"\nfor p in $DENY; {loop}',
                f"DENY='{lines}'\necho \"$DENY\" | while read -r p; {loop}",
                f"while read -r p; {loop[:-1]} <<'EOF'\n{lines}\nEOF\n",
                "".join(f"if {test}{then} fi\n" for test in tests),
                " el".join(f"if {test}{then}" for test in tests) + " fi\n",
                "".join(f"{test} && {{ echo no; exit 2; }}\n" for test in tests),
                "".join(f"[[ $text == *{word}* ]] && exit 2\n" for word in words),
                'case "$text" in\n' + "".join(f"  *{word}*) exit 2 ;;\n" for word in words) + "esac\n",
            ]
        )
    )


def _json(draw, words):
    strings = [_quoted(draw, _pattern(draw, word)) for word in words]
    members = draw(
        st.sampled_from([strings, [f'{{"id": "rule-{n}", "regex": {one}}}' for n, one in enumerate(strings)]])
    )
    named = [f'"rule-{n}": {{"pattern": {one}}}' for n, one in enumerate(strings)]
    return draw(
        st.sampled_from(
            [
                f'{{"deny": [{_listed(draw, members, trailing=False)}], "version": 1}}\n',
                f'{{"rules": {{{_listed(draw, named, trailing=False)}}}}}\n',
            ]
        )
    )


def _yaml(draw, words):
    indent = draw(st.sampled_from(["", "  "]))
    patterns = [_pattern(draw, word) for word in words]
    scalars = [draw(st.sampled_from([_quoted(draw, one), one, f"|-\n      {one}"])) for one in patterns]
    end = st.sampled_from(["\n", "\n\n", f"\n# {_REMARK}\n"])
    flow = _listed(draw, [_quoted(draw, one) for one in patterns], "#").replace("\n", "\n ")
    return draw(
        st.sampled_from(
            [
                "deny:\n" + "".join(f"{indent}- {one}{draw(end)}" for one in scalars) + "version: 1\n",
                "rules:\n"
                + "".join(
                    f"{indent}- id: rule-{n}\n{indent}  regex: {one}{draw(end)}"
                    for n, one in enumerate(scalars)
                ),
                "rules:\n"
                + "".join(f"  rule-{n}:\n    regex: {one}{draw(end)}" for n, one in enumerate(scalars)),
                f"deny: [{flow}]\n",
            ]
        )
    )


def _toml(draw, words):
    strings = [
        draw(st.sampled_from([_quoted(draw, _pattern(draw, word)), f"'''{word}.*'''"])) for word in words
    ]
    end = st.sampled_from(["\n", f" # {_REMARK}\n\n", "\n[rules.notes]\nlevel = 1\n"])
    inline = [f'{{ id = "rule-{n}", regex = {one} }}' for n, one in enumerate(strings)]
    return draw(
        st.sampled_from(
            [
                f"deny = [{_listed(draw, strings, '#')}]\nversion = 1\n",
                f"rules = [{_listed(draw, inline, '#')}]\n",
                "".join(
                    f'[[rules]]\nid = "rule-{n}"\nregex = {one}{draw(end)}' for n, one in enumerate(strings)
                ),
                "".join(f"[rules.rule-{n}]\nregex = {one}\n\n" for n, one in enumerate(strings)),
            ]
        )
    )


def _lines(draw, words):
    return "".join(
        _pattern(draw, word) + draw(st.sampled_from(["\n", "\n\n", f"\n# {_REMARK}\n"])) for word in words
    )


def _codex(draw, words):
    calls = (_listed(draw, [f'pattern=["{word}"]', 'decision="forbidden"'], "#") for word in words)
    ends = st.sampled_from(["\n", "; ", ";\n", f"  # {_REMARK}\n\n"])
    return "".join(f"prefix_rule({call}){draw(ends)}" for call in calls) + "\n"


WRITERS = {
    "guard.py": _python,
    "guard.js": _javascript,
    "guard.ts": lambda draw, words: _javascript(draw, words, typed=True),
    "guard.sh": _shell,
    "rules.json": _json,
    "rules.yaml": _yaml,
    "rules.toml": _toml,
    "rules.txt": _lines,
    "default.rules": _codex,
}


@st.composite
def files(draw, name):
    """A text with LF line ends, and the words of which each marks one of its rules."""
    words = draw(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4, unique=True))
    text = WRITERS[name](draw, words)
    return text.rstrip("\n") if draw(st.booleans()) else text, words
