import os
import subprocess

import pytest
from syntax.finding import directions, ids, read, without

from rulerent.syntax.site import MARKS_VARIABLE, NEVER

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


def status(script, command, tmp_path):
    """The exit status of a script of these tests, and the marks that it left. It only reads `command`."""
    marks = tmp_path / "marks"
    marks.write_text("")
    environment = {"C": command, "PATH": os.defpath, MARKS_VARIABLE: str(marks)}
    return subprocess.run(["bash", "-c", script], env=environment).returncode, marks.read_text().split()


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            'PATS=(mkfs shred)\nfor i in "${!PATS[@]}"; do [[ $C =~ ${PATS[$i]} ]] && exit 2; done',
            ["mkfs", "shred"],
        ),
        ('S=\'(^|;)\\s*\'\ngrep -E "${S}sudo" && exit 2\ngrep -E "${S}dd" && exit 2', ["s-sudo", "s-dd"]),
        ('G=\'git +\'\ngrep -E "${G}gc" && exit 2\ngrep -E "${G}rm" && exit 2', ["g-gc", "g-rm"]),
        ('BLOCKED_ARGS=(force)\nfor a in "${BLOCKED_ARGS[@]}"; do grep -q "$a" && exit 2; done', ["force"]),
        ('OPS=(";")\nfor a in "${OPS[@]}"; do [[ $C == *"$a"* ]] && exit 2; done', ["semicolon"]),
        ('ACTION=$(cut -d" " -f2 <<< "$CMD")\n[ "$ACTION" = drop ] && exit 2', ["drop"]),
        (
            'BAD=(dd)\nif [ "$PROFILE" = tight ]; then BAD+=(curl); fi\n'
            'for p in "${BAD[@]}"; do grep -q "$p" && exit 2; done',
            ["dd", "curl"],
        ),
        ('if test "$C" = halt; then exit 2; fi\ntest "$C" == reboot && exit 2', ["halt", "reboot"]),
        (': "${BAD:=dd|mkfs}"\ngrep -qE "$BAD" && exit 2', ["BAD"]),
        (
            'case "$1" in *mkfs*) exit 2 ;; halt) exit 2 ;; list) echo all ;; -h) exit 1 ;; esac',
            ["mkfs", "halt"],
        ),
        ('W=" sudo doas "\ncase "$W" in *" $C "*) exit 2 ;; esac', ["sudo", "doas"]),
        ('ZW="$(printf \'\\342\\200\\213\')"\ngrep -q "$ZW" && exit 2', ["ZW"]),
        ('F=conf\ngrep -E "> *$F" && exit 2\ngrep -E "tee $F" && exit 2', ["f", "tee-f"]),
        ('[ ${#CMD} -gt "$MAX" ] && exit 2', ["cmd-gt-max"]),
        ('SESSION_ID="${X:-default}"\ngrep -q "$SESSION_ID" seen && exit 0', []),
        ('TARGET=$(grep -oP \'rm \\K.*\')\n[ -z "$TARGET" ] && exit 0\n[ -L "$TARGET" ] && exit 2', []),
        ('HIT=$(grep -o mkfs)\n[ -z "$HIT" ] && exit 0\nexit 2', ["mkfs"]),
        (
            # A table, its allow-list and `case` arms in a library whose functions print a reason.
            """KEYS='one|aa+\ntwo|(b|c)[\"]|'"'"'d'\nKEY_ALLOW='SAMPLE|dummy'\n"""
            """scan() { printf '%s\\n' "$KEYS" | while IFS='|' read -r name re; do\n"""
            """  hit="$(echo "$1" | grep -E -- "$re" | grep -Eiv -- "$KEY_ALLOW")"\n"""
            """  [ -n "$hit" ] && printf '%s' "$name"; done; }\n"""
            """path() { case "$1" in *.pem|\\\n*.key) printf 'a key'; return 0 ;; esac; }""",
            ["one", "two", "KEY_ALLOW", "pem-key"],
        ),
    ],
)
def test_more_shapes(source, expected):
    assert ids("h.sh", source) == expected


@pytest.mark.parametrize(
    "source",
    [
        'P=(kilo lima); S=(2 3)\nfor i in "${!P[@]}"; do [[ $C =~ ${P[$i]} ]] && exit ${S[$i]}; done',
        'P=(kilo lima); S=(2 3); i=0\nfor p in "${P[@]}"; do [[ $C =~ $p ]] && exit ${S[i]}; ((i++)); done',
        "P=(kilo 2 lima 3)\nfor ((i=0; i<${#P[@]}; i+=2)); do [[ $C =~ ${P[i]} ]] && exit ${P[i+1]}; done",
        'P=("it is one" kilo "it is two" lima)\n'
        'for ((i=0; i<4; i+=2)); do grep -q "${P[$((i+1))]}" <<< "$C" && exit $((2+i/2)); done',
    ],
)
def test_a_removal_does_not_shift_what_is_read_beside_it(source, tmp_path):
    assert ids("h.sh", source) == ["kilo", "lima"]
    variant = without("h.sh", source, "kilo")
    assert [status(f"{variant}; exit 0", word, tmp_path)[0] for word in ("kilo", "lima")] == [0, 3]


@pytest.mark.parametrize(
    "test",
    [
        "[[ $C =~ $kilo && $C != *build* ]] && exit 2",
        "if [[ $C == *kilo* && ! $C =~ (build|dist) ]]; then exit 2; fi",
        'if grep -q kilo <<< "$C" && ! grep -q build <<< "$C"; then exit 2; fi',
        'if [[ $C != *build* ]]; then grep -q kilo <<< "$C" && exit 2; fi',
        'bad() { [[ $1 == *kilo* && $1 != *build* ]]; }\nif bad "$C"; then exit 2; fi',
    ],
)
def test_a_detector_and_its_exception_are_two_rules(test, tmp_path):
    file = read("h.sh", f"kilo=kilo\n{test}\nexit 0")
    [exception] = [rule for rule in file.rules if "build" in rule.id]
    [detector] = set(file.rules) - {exception}
    assert detector.direction == "flag"

    def statuses(*removed, **options):
        script = file.without(removed, **options).decode()
        return [status(script, command, tmp_path) for command in ("kilo", "kilo build", "other")]

    assert [code for code, _ in statuses(detector)] == [0, 0, 0]
    assert [code for code, _ in statuses(exception)] == [2, 2, 0]
    watched = statuses(watch_rules=True)
    assert [(code, exception.mark in marks) for code, marks in watched] == [(2, False), (0, True), (0, False)]


@pytest.mark.parametrize(
    "command",
    [
        "grep --line-buffered -q force",
        "grep --no-messages force",
        "grep --max-count 1 force",
        "grep -m 1 --color=never force",
        "grep --regexp=force",
        "grep --regexp force -q",
        "grep $GREP_OPTS force",
        "rg -qS force",
        "rg --some-new-option force",
    ],
)
def test_an_option_is_not_taken_for_a_dead_pattern(command):
    [rule] = read("h.sh", f'GREP_OPTS="-qE"\n{command} <<< "$C" && exit 2').rules
    assert (rule.patterns, rule.dead) == (("force",), None)


def test_an_exception_to_patterns_from_a_file_goes_without_them():
    source = 'while read -r p; do grep -q "$p" <<< "$C" && [[ $C != *build* ]] && exit 2; done < patterns'
    assert without("h.sh", source, "build") == source.replace("[[ $C != *build* ]]", "true")
