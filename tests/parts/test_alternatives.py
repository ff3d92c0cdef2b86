"""Which alternatives are found in the text as written, and what switching one off does to it."""

import ast
import json
import random
import re
import shutil
import subprocess
import tomllib
from itertools import product

import pytest
import yaml

from rulerent.syntax.alternatives.finder import PatternFinder
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.site import NEVER

READ_RULES = """while IFS='|' read -r name p; do grep -qE "$p" <<< "$c" && exit 2; done <<< "$RULES"\n"""


def python(test):
    return "g.py", f"import re, sys\nc = sys.stdin.read()\nif {test}:\n    print('no a|b')\n    sys.exit(2)\n"


def javascript(test):
    return "g.js", f"const c = require('fs').readFileSync(0, 'utf8');\nif ({test}) {{ process.exit(2); }}\n"


def shell(test):
    return "g.sh", f"c=$(cat)\nif {test}; then\n  echo 'no a|b' >&2\n  exit 2\nfi\n"


def patterns_in(name, text, encoding="utf-8"):
    file = RuleFile(name, text.encode(encoding), Namer())
    assert file.rules
    finder = PatternFinder(file)
    return file, [pattern for rule in file.rules for pattern in finder.patterns(rule)]


def texts(name, text):
    return [part.text for pattern in patterns_in(name, text)[1] for part in pattern.parts]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (python(r're.search(r"rm (-r|-f)|dd", c)'), ["rm (-r|-f)", "-r", "-f", "dd"]),
        (python(r're.search("rm\\s|dd\\|x", c)'), [r"rm\s", r"dd\|x"]),
        (python(r're.search("\\brm\t|\x64d", c)'), ["\\brm\t", "dd"]),
        (python('re.search(r"(?i)rm|"  # a|b\n  "d" \'d\', c)'), ["rm", "dd"]),
        (python(r're.search(r"rm[|]x[]|]y[\]|]|dd\\", c)'), [r"rm[|]x[]|]y[\]|]", r"dd\\"]),
        (
            python('re.search(r"""\n rm  # a | (b\n | dd [ #|]\n""", c, re.I | re.VERBOSE)'),
            ["rm", "dd [ #|]"],
        ),
        (python('re.search(r"(?x) rm | dd # a|b", c)'), ["rm", "dd"]),
        (python(r're.search(rf"rm {HOME}|dd{{2}}|{MORE}", c)'), ["rm {HOME}", "dd{2}"]),
        (python(r're.search(START + r"(rm|" + "dd)", c)'), ["rm", "dd"]),
        (python(r're.search(r"(rm)?(?(1)x|y)(?#a|b)", c)'), []),
        (python(r're.search(r"rm(x|)", c)'), ["x", ""]),
        (python('"curl|sh" in c'), []),
        (
            ("g.py", 'import re\nDENY = [re.compile(re.escape("curl|sh")), re.compile("rm|dd")]\n'),
            ["rm", "dd"],
        ),
        (javascript(r"/rm\/|dd[/|]|x\|y/i.test(c)"), [r"rm\/", "dd[/|]", r"x\|y"]),
        (javascript(r"/rm[^]|dd[x]/.test(c)"), ["rm[^]", "dd[x]"]),
        (javascript(r'new RegExp("rm\\s|dd\\|x").test(c)'), [r"rm\s", r"dd\|x"]),
        (javascript(r"new RegExp(`rm ${home}|dd`).test(c)"), ["rm ${home}", "dd"]),
        (javascript('c.includes("curl|sh")'), []),
        (shell(r"""echo "$c" | grep -qE 'rm|dd\|x|[\]|y'"""), ["rm", r"dd\|x", r"[\]", "y"]),
        (
            shell(r"""echo "$c" | grep -q 'rm\|curl|sh\|x\(a\|b\)'"""),
            ["rm", "curl|sh", r"x\(a\|b\)", "a", "b"],
        ),
        (shell(r'''echo "$c" | grep -q "rm\\|dd $HOME"'''), ["rm", "dd $HOME"]),
        (shell(r"""echo "$c" | egrep -q 'rm|'"dd" """), ["rm", "dd"]),
        (shell(r"""echo "$c" | grep -qE --regexp='rm|dd'"""), ["rm", "dd"]),
        (shell(r"""echo "$c" | grep -qF 'curl|sh'"""), []),
        (shell(r"""echo "$c" | grep -q 'curl|sh'"""), []),
        (shell(r'[[ $c =~ ^(rm|dd\ if|"a|b") ]]'), ["rm", r"dd\ if", "a|b"]),
        (shell('[[ $c =~ "curl|sh" ]]'), []),
        (shell('[[ $c == *"curl|sh"* ]]'), []),
        (
            ("g.sh", 'c=$(cat)\ncase "$c" in\n  *rm* | *"a|b"*|\\\n dd*) exit 2;;\nesac\n'),
            ["*rm*", "*a|b*", "dd*"],
        ),
        (("g.sh", 'DENY="${DENY:-rm|dd}"\ngrep -qE "$DENY" && exit 2\n'), ["rm", "dd"]),
        (
            ("g.sh", 'DENY=(\'rm|dd\' mkfs)\nfor p in "${DENY[@]}"; do grep -qE "$p" && exit 2; done\n'),
            ["rm", "dd"],
        ),
        (("r.json", r'[{"pattern": "rm\\s|\u0064d", "message": "not a|b here"}]'), [r"rm\s", "dd"]),
        (("r.yaml", "- pattern: 'rm''s|dd'\n  reason: no rm|dd\n- pattern: a|b\n"), ["rm's", "dd", "a", "b"]),
        (("r.yaml", "- pattern: |\n    (?x)\n    rm  # a|b\n    | dd\n  reason: no\n"), ["rm", "dd"]),
        (("r.toml", "[[rule]]\npattern = '''\nrm\\s|dd'''\nmessage = 'a|b'\n"), [r"rm\s", "dd"]),
        (python('re.search("rm|dd|", c)'), ["rm", "dd", ""]),
        (("g.sh", 'DENY="mkfs"\nDENY="$DENY|rm|dd"\ngrep -qE "$DENY" && exit 2\n'), ["rm", "dd"]),
        (("g.sh", f"RULES=$(cat <<'END'\nwipe|rm|dd\nformat|mkfs\nEND\n)\n{READ_RULES}"), ["rm", "dd"]),
        (("g.sh", f"RULES='wipe|rm|dd\nformat|mkfs'\n{READ_RULES}"), ["rm", "dd"]),
        (("g.ts", "export const DENY: RegExp[] = [/rm|dd/, /mkfs/];\n"), ["rm", "dd"]),
        (("r.txt", "# a|b\nwipe|rm|dd\r\nformat|mkfs\r\n"), ["rm", "dd"]),
        (("r.txt", "(rm|dd) x\tdo not use a|b here\n(unclosed|x\tno\n"), ["rm", "dd"]),
    ],
)
def test_finds_the_alternatives(source, expected):
    assert texts(*source) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_alternative_changes(encoding):
    text = "# \u00e9\r\n\u00e9(x|\u00fc)\r\n"
    file, [pattern] = patterns_in("r.txt", text, encoding)
    part = pattern.parts[1]
    assert (part.line, part.column) == (2, 5)
    assert file.without([], inserted=[part.off]) == text.replace("|", f"|{NEVER}").encode(encoding)


def test_groups_keep_their_numbers_and_look_behinds_their_width():
    _, [pattern] = patterns_in(*python(r're.search(r"(?<!x|y)(?:(a)|(?P<n>b))\2(?!c(?!d|e))", c)'))
    assert [(part.text, part.widens) for part in pattern.parts] == [
        ("x", True),
        ("y", True),
        ("(a)", False),
        ("(?P<n>b)", False),
        ("d", False),
        ("e", False),
    ]
    assert not any(map(pattern.refusal, pattern.parts))
    assert re.search(pattern.without([pattern.parts[2]]), "bb")[2] == "b"
    assert re.search(pattern.without([pattern.parts[0]]), "xbb")


ATOMS = ["a", "b", "a", "b", r"\|", "[|a]", "[^b]", "a?", "'", '"', r"\\", " "]
INPUTS = ["".join(one) for size in (1, 2, 3) for one in product("ab|'\"\\ ", repeat=size)]


def alternation(chance, depth, looks):
    """A list of alternatives. Each is a list of atoms and of (opening, alternation)."""

    def item():
        if depth and chance.random() < 0.3:
            return chance.choice(["(", "(?:", "(?!", "(?="] if looks else ["("]), alternation(
                chance, depth - 1, looks
            )
        return chance.choice(ATOMS)

    return [
        [chance.choice("ab")] + [item() for _ in range(chance.randint(0, 2))]
        for _ in range(chance.randint(2, 3))
    ]


def written(tree, gone=None):
    return "|".join(
        "".join(one if isinstance(one, str) else f"{one[0]}{written(one[1], gone)})" for one in branch)
        for branch in tree
        if branch is not gone
    )


def branches(tree):
    for branch in tree:
        yield branch
        for one in branch:
            if not isinstance(one, str):
                yield from branches(one[1])


def split_python(pattern, chance):
    cut = chance.randint(0, len(pattern))
    return f"import re\nDENY = re.compile({pattern[:cut]!r}\n  {pattern[cut:]!r})\n"


def matched(pattern):
    return [text for text in INPUTS if re.fullmatch(pattern, text)]


FORMS = {
    "g.py": (split_python, lambda text: ast.parse(text).body[1].value.args[0].value),
    "r.json": (lambda one, _: json.dumps([{"pattern": one}]), lambda text: json.loads(text)[0]["pattern"]),
    "r.yaml": (
        lambda one, chance: yaml.dump(
            [{"pattern": one}], default_style=chance.choice([None, "'", '"', "|"]), width=30
        ),
        lambda text: yaml.safe_load(text)[0]["pattern"],
    ),
    "r.toml": (
        lambda one, _: f"[[rule]]\npattern = {json.dumps(one)}\n",
        lambda text: tomllib.loads(text)["rule"][0]["pattern"],
    ),
}


def variants(name, write, count, looks):
    """Each file with one alternative off, and the regex with that alternative really deleted."""
    for seed in range(count):
        chance = random.Random(f"{name}{seed}")
        tree = [*alternation(chance, 2, looks), ["b", "b"]]
        file, patterns = patterns_in(name, write(written(tree), chance))
        for part, branch in zip(patterns[0].parts, branches(tree), strict=True):
            yield file.without([], inserted=[part.off]).decode(), written(tree, branch)


@pytest.mark.parametrize("name", FORMS)
def test_a_variant_matches_exactly_what_the_other_alternatives_do(name):
    write, read = FORMS[name]
    for variant, others in variants(name, write, 25, looks=True):
        assert matched(read(variant)) == matched(others), variant


def basic(pattern):
    return re.sub(
        r"\[.*?\]|\\.|[|()?]",
        lambda one: {r"\|": "|"}.get(one[0]) or "\\" * (len(one[0]) == 1) + one[0],
        pattern,
    )


@pytest.mark.parametrize(("option", "dialect"), [("-E", str), ("-G", basic)])
def test_so_it_does_in_grep(option, dialect, tmp_path):
    def write(pattern, _):
        quoted = re.sub(r'(["\\])', r"\\\1", dialect(pattern))
        return f'if grep -x {option} "{quoted}" <<< "$command"; then exit 2; fi\n'

    pairs = list(variants("g.sh", write, 8, looks=False))
    script = "command=$(cat)\n" + "".join(f"{text.replace('exit 2', ':')}echo END\n" for text, _ in pairs)
    (tmp_path / "g.sh").write_text(script)
    done = subprocess.run(
        ["bash", tmp_path / "g.sh"], input="\n".join(INPUTS), capture_output=True, text=True
    )
    assert [one.splitlines() for one in done.stdout.split("END\n")[:-1]] == [matched(one) for _, one in pairs]


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_so_it_does_in_node():
    def write(pattern, chance):
        return f"const DENY = {chance.choice([f'/{pattern}/', f'new RegExp({json.dumps(pattern)})'])};\n"

    pairs = list(variants("g.js", write, 20, looks=True))
    show = "console.log(JSON.stringify(inputs.filter(one => RegExp(`^(?:${DENY.source})$`).test(one))))"
    script = f"const inputs = {json.dumps(INPUTS)};\n" + "".join(f"{{{text}{show}}}\n" for text, _ in pairs)
    done = subprocess.run(["node"], input=script, capture_output=True, text=True, check=True)
    assert list(map(json.loads, done.stdout.splitlines())) == [matched(one) for _, one in pairs]
