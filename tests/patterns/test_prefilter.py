"""A prefilter may let too much through, but never drop a text that the dialect's engine matches."""

import os
import random
import subprocess
import sys
from array import array
from importlib.util import find_spec

import pytest

from rulerent.policies.patterns import prefilter
from rulerent.policies.patterns.doubts import doubt
from rulerent.policies.patterns.matcher import Job, Matcher
from rulerent.policies.patterns.needles import folded, meeting, needs_of
from rulerent.policies.patterns.outline import outline
from rulerent.policies.patterns.sieve import Sieve
from rulerent.project.pattern_lists.entry import Regex

EXAMPLES = int(os.environ.get("RULERENT_EXAMPLES", "200"))
WORDS = ["a", "b", "k", "s", "i", "ab", "ask", "kiss", "AB", "1", "12", " ", "-", "_", "é", "É", "ß", "]"]
ODD = ["\n", "\t", "\x1c", "\xa0", "\u212a", "\u017f", "\u0130", "\u0131", "\u0663", "\u1e9e", "{", ":", "\\"]
COMMON = [
    ".",
    "^",
    "$",
    r"\.",
    r"\-",
    "[ab]",
    "[a-k]",
    "[^a]",
    "[]a]",
    "[A-Z1]",
    "[a-]",
    "[_-k]",
    "[Kk]",
    "[é]",
]
CLASSES = ["[[:space:]]", "[[:upper:]]", "[^[:alpha:]]", "[[:digit:]k]", "[[:alnum:]|]", "[\\s]", "[[.a.]]"]
_PERL = r"\s \S \w \W \d \b \B \A \x41 \n [\w-] [\d\s] [\]a] [\x61-\x6b] \141 (?i) { {,2} {} \u212a \Z"
PERL = [*_PERL.split(), r"\x00", "\0"]
ATOMS = {
    "python": [*PERL, r"\1", "(?#a)", r"\N{LATIN SMALL LETTER K}", "(?x)", "(?a)", "\ud800"],
    "re2": [*PERL, *CLASSES, r"\pL", r"\p{Lu}", r"\x{212a}", r"\Qa|\E", r"\z", r"\C", "{01}", "(?-i)"],
    "posix": CLASSES,
}
GROUPS = {
    "python": ["(", "(?:", "(?i:", "(?=", "(?!", "(?<!", "(?>", "(?s:", "(?x:"],
    "re2": ["(", "(?:", "(?i:", "(?P<n>", "(?m:"],
    "posix": ["("],
}
REPEATS = ["*", "+", "?", "{2}", "{0}", "{1,2}", "{2,}", "{0,1}", "+?", "*+"]


def pattern(chance, dialect, depth=0):
    def piece():
        kind = chance.random()
        if kind < 0.2 and depth < 2:
            atom = f"{chance.choice(GROUPS[dialect])}{pattern(chance, dialect, depth + 1)})"
        else:
            atom = chance.choice(WORDS if kind < 0.7 else [*COMMON, *ATOMS[dialect]])
        return atom + (chance.choice(REPEATS) if chance.random() < 0.2 else "")

    rows = range(chance.choice([1, 1, 1, 2, 3]))
    return "|".join("".join(piece() for _ in range(chance.randint(1, 4))) for _ in rows)


def sample(dialect, pieces):
    chance = random.Random(dialect)
    made = (Regex(pattern(chance, dialect), chance.choice(["", "i"])) for _ in range(EXAMPLES))
    regexes = [regex for regex in dict.fromkeys(made) if not doubt(regex, dialect)]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 7))) for _ in range(400)]
    answers = Matcher(dialect, 10, bool).answers(texts, list(map(Job, regexes)))
    return texts, {one: answer for one, answer in zip(regexes, answers, strict=True) if not answer.refused}


@pytest.mark.parametrize("extra", ["fast", None])
@pytest.mark.parametrize("dialect", ["python", "re2", "posix"])
def test_every_match_is_a_candidate(dialect, extra, monkeypatch):
    if (dialect == "re2" and not find_spec("re2")) or (extra and not find_spec("hyperscan")):
        pytest.skip("needs the extra `fast`")
    if not extra:
        monkeypatch.setitem(sys.modules, "hyperscan", None)
    monkeypatch.setattr(prefilter, "WORTH_SIFTING", 0)
    texts, answers = sample(dialect, [*WORDS * 3, *ODD, "\0", "\ud800"])
    folds = list(map(folded, texts))
    candidates = prefilter.Prefilter(list(answers), dialect, len(texts)).candidates(texts)
    for (regex, answer), places in zip(answers.items(), candidates, strict=True):
        needs = needs_of(outline(regex, dialect))
        assert not [texts[at] for at in set(answer.hits) - set(array("I", places))], regex
        assert list(meeting(needs, folds, answer.hits)) == list(answer.hits), regex
    assert sum(len(answer.hits) for answer in answers.values()) > len(answers) * len(texts) / 20
    assert sum(map(len, candidates)) / 4 < 0.7 * len(answers) * len(texts)


def test_a_pattern_that_is_slow_to_compile_is_kept_from_hyperscan():
    pytest.importorskip("hyperscan")
    sources = [r"\w{60}-?", r"(\w{60}-?){5}"]
    assert Sieve({at: outline(Regex(one), "python") for at, one in enumerate(sources)}).taken == [0]


def test_posix_matches_what_grep_does():
    texts, answers = sample("posix", [*WORDS * 3, *ODD])
    lines = [(at, line) for at, text in enumerate(texts) for line in text.removesuffix("\n").split("\n")]
    given = "".join(f"{line}\n" for _, line in lines).encode()
    for regex, answer in answers.items():
        command = ["grep", f"-anE{regex.flags}", "-e", regex.text]
        done = subprocess.run(
            command, input=given, capture_output=True, env={**os.environ, "LC_ALL": "C.UTF-8"}
        )
        numbers = [int(line.partition(b":")[0]) for line in done.stdout.split(b"\n")[:-1]]
        assert done.returncode < 2, regex
        assert not [texts[at] for at in {lines[number - 1][0] for number in numbers} ^ set(answer.hits)], (
            regex
        )
    assert len(answers) > EXAMPLES / 3


def test_the_cases_of_every_letter_fold_alike():
    for char in map(chr, range(0x20000)):
        cases = {char, *(one for one in (char.lower(), char.upper(), char.casefold()) if len(one) == 1)}
        assert len(cases) == 1 or len(set(map(folded, cases))) == 1, hex(ord(char))


@pytest.mark.parametrize(
    ("source", "needs"),
    [
        (r"(?i)\bAKIA[0-9A-Z]{16}", [{"akia"}]),
        (r"rm\s+-(?:rf|fr)", [{"-rf", "-fr"}]),
        (r"curl.*\|\s*(?:sudo )?bash", [{"curl"}, {"bash"}]),
        (r"wipe|", []),
        (r"(?!safe)\d+", []),
        (r"start(\w+\s?)+end", [{"start"}]),
    ],
)
def test_the_needles_are_the_words_that_a_match_must_hold(source, needs):
    assert needs_of(outline(Regex(source), "python")) == needs
