import pytest
from syntax.finding import directions, ids, read, without

from rulerent.syntax.site import NEVER

SOURCE = """
const fs = require('fs');
const LEVEL = ['low', 'high'].includes(process.env.LEVEL) ? process.env.LEVEL : 'high';
const EMOJIS = { low: 'a', high: 'b' };
const RULES = [
  { id: 'wipe', level: 'high', regex: /rm\\s+-rf/, reason: 'deletes a whole tree' },
  { id: 'disk', level: 'low', regex: /mkfs/, reason: 'formats the disk' },
];
const SKIP = new Set(['ls', 'pwd']);
const PIPE = /curl.*sh/gi;
const isBomb = (c) => c.includes(':(){');
function check(tool, c) {
  if (!['Bash', 'Read'].includes(tool)) return;
  if (SKIP.has(c)) process.exit(0);
  if (c.startsWith('sudo ')) deny('root');
  else if (/DROP TABLE/.test(c)) { deny('sql'); }
  switch (c) {
    case 'reboot':
    case 'halt':
      deny('off');
    default:
      break;
  }
  if (PIPE.test(c) || isBomb(c) || RULES.some((r) => r.regex.test(c))) process.exit(2);
  execFileSync('git', ['status', '--short']);
}
"""


@pytest.mark.parametrize("name", ["h.js", "h.mjs", "h.ts"])
def test_finds_rules_and_no_plumbing(name):
    assert ids(name, SOURCE) == [
        "wipe",
        "disk",
        "ls",
        "pwd",
        "PIPE",
        "isBomb",
        "sudo",
        "drop-table",
        "reboot",
        "halt",
    ]


def test_an_allow_list_is_known_by_its_use():
    found = directions("h.js", SOURCE)
    assert (found["ls"], found["wipe"], found["PIPE"]) == ("allow", "flag", "flag")


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("PIPE", "/curl.*sh/gi", f"/{NEVER}/gi"),
        ("ls", "'ls', ", ""),
        ("sudo", "c.startsWith('sudo ')", "false"),
        ("reboot", "'reboot'", f'"{NEVER}"'),
    ],
)
def test_removal_changes_only_the_rule(rule, old, new):
    assert without("h.js", SOURCE, rule) == SOURCE.lstrip().replace(old, new)


def test_types_do_not_hide_rules():
    source = """
    export const DENY: ReadonlyArray<[RegExp, string]> = [[/mkfs/, "formats the disk"]] as const;
    export default [new RegExp("shred"), String.raw`dd\\s`] satisfies unknown[];
    """
    assert ids("h.ts", source) == ["mkfs", "shred", "dd"]


@pytest.mark.parametrize(
    ("source", "expected", "old", "new"),
    [
        ("c.includes('dd') && block('disk');", {"dd": "flag"}, "c.includes('dd')", "false"),
        ("/^ls/.test(c) || block('unknown');", {"ls": "flag"}, "/^ls/.test(c)", "true"),
        ("/dd/.test(c) ? deny() : allow();", {"dd": "flag"}, "/dd/.test(c)", "false"),
        ("const f = (c) => (/dd/.test(c) ? 'deny' : null);", {"dd": "flag"}, "/dd/.test(c)", "false"),
        ("['dd'].some((w) => c.includes(w)) && block();", {"dd": "flag"}, "'dd'", f'"{NEVER}"'),
        (
            "if (['rm', '-rf'].every((w) => c.includes(w))) block();",
            {"rm-rf": "flag"},
            "['rm', '-rf'].every((w) => c.includes(w))",
            "false",
        ),
        (
            "const S = '(^|;)\\\\s*';\nif (new RegExp(S + 'dd').test(c)) block();",
            {"s-dd": "flag"},
            "new RegExp(S + 'dd').test(c)",
            "false",
        ),
    ],
)
def test_expressions_that_decide(source, expected, old, new):
    assert directions("h.js", source) == expected
    assert without("h.js", source, *expected) == source.replace(old, new)


def test_a_long_chain_of_branches_is_followed_to_its_end():
    chain = " else ".join(f"if (c.includes('w{number}')) {{ block(); }}" for number in range(1000))
    file = read("h.js", f"if (tool === 'Bash') {{ {chain} }}")
    assert len(file.rules) == 1000
    assert file.syntax_error(file.rules[-1]) is None


def test_a_unicode_class_is_no_hole_in_a_pattern():
    assert ids("h.js", r"const ODD = /[\p{Cf}\u{E0001}]/u; if (ODD.test(c)) block();") == ["ODD"]
