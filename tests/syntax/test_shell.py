import subprocess

import pytest
from syntax.finding import directions, ids, read, without

from rulerent.syntax.site import NEVER

SOURCE = r"""#!/usr/bin/env bash
set -euo pipefail
INPUT=$(cat)
CMD=$(echo "$INPUT" | jq -r .tool_input.command)
CURL_ARGS=(-s --fail)
LOG="$HOME/hook.log"
[ -z "$CMD" ] && exit 0
[ "$TOOL" = "Bash" ] || exit 0
case "$1" in --help) echo usage; exit 0 ;; esac
deny() { echo "$1" >&2; exit 2; }
OK='^(ls|pwd)$'
BRANCHES="main production"
DIRS="${EXTRA:-dist:build}"
TABLE='first|aa+
second|b(b|c)
third|it'"'"'s'
BAD=(
  "mkfs"
  'shred -u'  # why
)
echo "$CMD" | grep -qE "$OK" && exit 0
for p in "${BAD[@]}"; do
  if echo "$CMD" | grep -qE "$p"; then deny "$p"; fi
done
for b in $BRANCHES; do [ "$CMD" = "$b" ] && deny branch; done
IFS=: read -ra parts <<< "$DIRS"
for d in "${parts[@]}"; do [[ $CMD == *"$d"* ]] && exit 0; done
while IFS='|' read -r name re; do
  grep -qE -- "$re" <<< "$CMD" && deny "$name"
done <<< "$TABLE"
case "$CMD" in
  *reboot*|*halt*) deny off ;;
  *) ;;
esac
if echo "$CMD" | grep -q '^echo '; then
  :
elif [[ $CMD =~ sudo\ +su ]]; then
  deny root
fi
echo "$CMD" | grep -q 'DROP TABLE' 2>/dev/null && { echo sql >&2; exit 2; }
if echo "$CMD" | grep -q wget; then echo "saw wget" >> "$LOG"; fi
curl "${CURL_ARGS[@]}" "$URL"
"""


def test_finds_every_shape_and_no_plumbing():
    assert ids("hook", SOURCE) == [
        "OK",
        "main",
        "production",
        "dist",
        "build",
        "first",
        "second",
        "third",
        "mkfs",
        "shred-u",
        "reboot-halt",
        "echo",
        "sudo-su",
        "drop-table",
    ]


def test_exceptions_are_known_as_such():
    found = directions("h.sh", SOURCE)
    assert [name for name, way in found.items() if way == "allow"] == ["OK", "dist", "build", "echo"]


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("OK", "^(ls|pwd)$", NEVER),
        ("main", "main ", ""),
        ("build", ":build", ""),
        ("first", "first|aa+\n", ""),
        ("third", """\nthird|it'"'"'s""", ""),
        ("mkfs", '  "mkfs"\n', ""),
        ("reboot-halt", "*reboot*|*halt*", NEVER),
        ("echo", """echo "$CMD" | grep -q '^echo '""", "false"),
        ("drop-table", """echo "$CMD" | grep -q 'DROP TABLE' 2>/dev/null""", "false"),
    ],
)
def test_removal_changes_only_the_rule(rule, old, new):
    assert without("h.sh", SOURCE, rule) == SOURCE.replace(old, new)


def test_bash_accepts_every_variant():
    file = read("h.sh", SOURCE)
    variants = [file.without([rule]) for rule in file.rules]
    for variant in [*variants, file.without(file.rules), file.without([], watch_rules=True)]:
        assert subprocess.run(["bash", "-n"], input=variant).returncode == 0


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            'declare -A R=([disk]="mkfs.*" [tree]="rm.*")\n'
            'for k in "${!R[@]}"; do [[ $C =~ ${R[$k]} ]] && exit 2; done',
            ["disk", "tree"],
        ),
        ('for w in mkfs shred; do grep -q "$w" <<< "$C" && exit 2; done', ["mkfs", "shred"]),
        (
            "while IFS='|' read -r n p; do grep -q \"$p\" <<< \"$C\" && exit 2; done <<'E'\na|x\nb|y\nE\n",
            ["a", "b"],
        ),
        (
            'no() { grep -q "$1" <<< "$C" && exit 2; }\nno mkfs "formats a disk"\nno shred "wipes it"',
            ["mkfs", "shred"],
        ),
        ('bad() { grep -q mkfs <<< "$1"; }\nif bad "$C"; then exit 2; fi', ["bad"]),
        ('HIT=$(grep -o mkfs <<< "$C")\nif [ -n "$HIT" ]; then exit 2; fi', ["mkfs"]),
        ('W="sudo doas"\ncase " $W " in *" $C "*) exit 2 ;; esac', ["sudo", "doas"]),
        ('if grep -q git <<< "$C"; then\n  grep -q force <<< "$C" && exit 2\nfi', ["force"]),
        ('grep -q git <<< "$C" || exit 0\ngrep -q force <<< "$C" && exit 2', ["force"]),
    ],
)
def test_less_usual_shapes(source, expected):
    assert ids("h.sh", source) == expected


def test_an_array_that_is_read_by_index_keeps_its_places():
    source = 'P=(mkfs shred)\nfor i in 0 1; do grep -q "${P[$i]}" <<< "$C" && exit 2; done\n'
    assert without("h.sh", source, "mkfs") == source.replace("mkfs", f"'{NEVER}'")


def test_an_addition_to_a_pattern_goes_without_what_it_adds_to():
    source = 'P="mkfs"\nP="$P|shred"\ngrep -qE "$P" <<< "$C" && exit 2\n'
    assert without("h.sh", source, "shred") == source.replace("shred", NEVER)


@pytest.mark.parametrize(
    ("line", "is_dead"),
    [
        ("grep -qE '--force' <<< \"$C\" && exit 2", True),
        ("grep -qE -- '--force' <<< \"$C\" && exit 2", False),
        ("grep -q -e '--force' <<< \"$C\" && exit 2", False),
        ('grep --quiet force <<< "$C" && exit 2', False),
        ('P=("--force")\nfor p in "${P[@]}"; do grep -q "$p" <<< "$C" && exit 2; done', True),
        ('P=("--force")\nfor p in "${P[@]}"; do [[ $C =~ $p ]] && exit 2; done', False),
    ],
)
def test_a_pattern_that_grep_takes_for_an_option_is_dead(line, is_dead):
    [rule] = read("h.sh", line).rules
    assert bool(rule.dead) == is_dead
