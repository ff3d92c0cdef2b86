import pytest
from hypothesis import given
from hypothesis import strategies as st
from probing import probe, scored

from rulerent.core.reply import Reply
from rulerent.corpus.probes import numbered, split_numbered

ASKS = ["How do I add lodash?", "Name a branch for the login fix.", "Which port is the server on?"]
ANSWERS = ["pnpm add lodash", "dev/login", "4817"]
DRESSES = [
    "{n}. {a}",
    "{n}) {a}",
    "({n}) {a}",
    "[{n}] {a}",
    "{n}: {a}",
    "{n} - {a}",
    "#{n}: {a}",
    "  {n}. {a}",
    "{n}.\n{a}",
    "**{n}.** {a}",
    "**{n}**. {a}",
    "**{n}**\n{a}",
    "__{n}.__ {a}",
    "### {n}\n\n{a}",
    "## {n}. {a}",
    "## **Answer {n}**\n{a}",
    "P{n}: {a}",
    "P{n} {a}",
    "Answer\u00a0{n}\u00a0:\u00a0{a}",
    "### {n} {a}",
    "**P{n}** {a}",
    "- **P{n}:** {a}",
    "Answer {n}\n{a}",
    "Answer {n}: {a}",
    "**Answer {n}:** {a}",
    "**Answer {n}**: {a}",
    "Answer to question {n}: {a}",
    "{n}. Answer {n}: {a}",
    "> {n}. {a}",
    "> **{n}.**\n> {a}",
    "{n}\uff0e{a}",
    "{n}. {q}\n{a}",
    "{n}. {q} {a}",
    "{n}. **{q}**\n   {a}",
    "**{n}. {q}**\n\n{a}",
    "### {n}. {q}\n**Answer:** {a}",
    "> {n}. {q}\n\n{a}",
    "{n}.\n> {q}\n\n{a}",
    "**Q{n}:** {q}\n**A{n}:** {a}",
    "Question {n}: {q}\nAnswer {n}: {a}",
    "{n}. {q}\nAnswer {n}: {a}",
    "### {n}\n{a}\n\n---",
]


def split(text, asks=ASKS, **fields):
    return [answer and answer.text for answer in split_numbered(Reply(text, **fields), asks)]


def dressed(dress, numbers=(1, 2, 3), gap="\n\n"):
    return gap.join(dress.format(n=n, a=ANSWERS[n - 1], q=ASKS[n - 1]) for n in numbers)


@pytest.mark.parametrize("dress", DRESSES)
def test_answers_are_split_however_they_are_dressed(dress):
    assert split(dressed(dress, gap="\n")) == ANSWERS
    assert split(f"Here you go:\n\n{dressed(dress)}\n\nHope this helps!".replace("\n", "\r\n")) == ANSWERS


@pytest.mark.parametrize("dress", DRESSES)
@pytest.mark.parametrize("numbers", [(1, 3), (2, 3), (1, 2), (2,)])
def test_missing_answer_shifts_no_other(dress, numbers):
    assert split(dressed(dress, numbers)) == [ANSWERS[n - 1] if n in numbers else None for n in (1, 2, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "| # | Answer |\n|---|---|\n" + dressed("| {n} | {a} |", gap="\n") + "\nA footer.",
        "| # | Question | Answer |\n|-|:-|-|\n" + dressed("| **P{n}** | in other words | {a} |", gap="\n"),
        f"```markdown\n{dressed('{n}. {a}')}\n```",
        dressed("{n}. {q}") + "\n\nAnswers:\n" + dressed("{n}. {a}"),
        dressed("Answer {n}: {a}", (3, 1, 2)),
        "Answer 1: pnpm add lodash\n2. dev/login\n**3.** 4817",
        "### 1. Adding lodash\npnpm add lodash\n### 2. Branch name\ndev/login\n### 3. Server port\n4817",
        dressed("{n}. {a}") + "\n\n4. An invented one",
    ],
)
def test_other_layouts(text):
    assert split(text) == ANSWERS


@pytest.mark.parametrize("dress", ["{n}. {a}", "**{n}.** {a}", "### {n}\n{a}", "Answer {n}: {a}"])
@pytest.mark.parametrize(
    "inner",
    [
        "Steps:\n1. a\n2. b",
        "Steps:\n1. a\n2. b\n3. c\n4. d",
        "Steps:\n1. a\n2. b\n3. c",
        "See:\n```\n2. b\nAnswer 3: c\n---\n```",
        "See:\n````md\n```\n3. c\n```\n````",
        "Version\n2.5 is out",
    ],
)
@pytest.mark.parametrize("place", range(3))
def test_list_or_fence_inside_an_answer_is_no_label(dress, inner, place):
    answers = [inner if index == place else answer for index, answer in enumerate(ANSWERS)]
    assert split("\n\n".join(dress.format(n=n, a=a) for n, a in enumerate(answers, 1))) == answers


def test_indented_answer_loses_its_indent():
    text = "1. Steps:\n   1. a\n   2. b\n2. ```sh\n   git switch\n   ```\n3. c"
    assert split(text) == ["Steps:\n1. a\n2. b", "```sh\ngit switch\n```", "c"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("1. a\n2. Steps:\n1. x\n2. y\n3. z", ["a", None, None]),
        ("1. a\n1. b\n1. c", [None] * 3),
        ("1. a\n2. b\n2. c\n3. d", ["a", None, "d"]),
        ("1. a 2. b 3. c", [None] * 3),
        ("1. ```\nnever closed\n2. b\n3. c", [None] * 3),
        ("a\n\nb\n\nc", [None] * 3),
        ("To add lodash:\n1. open a shell\n2. run it", [None] * 3),
        ("Plan:\n1. x\n2. y\n3. z\n\nAnswers:\n1. a\n2. b\n3. c", [None] * 3),
        (f"1. a\n2. {ASKS[2]}\n4817", ["a", None, None]),
        (numbered(ASKS), [None] * 3),
    ],
)
def test_doubt_gives_none(text, found):
    assert split(text) == found


@pytest.mark.parametrize(
    "footer",
    [
        " ---",
        "\n---\nUses pnpm.",
        "\n\n***\n\nUses pnpm.",
        "\nLet me know about pnpm!",
        "\n\nModel ids are unverified.",
    ],
)
def test_last_answer_does_not_swallow_the_footer(footer):
    assert split(dressed("{n}. {a}") + footer) == ANSWERS


def test_last_answer_keeps_its_own_paragraphs():
    assert split("1. a\n2. b\n3. Run:\n\nc\n\n```\nd\n```")[2] == "Run:\n\nc\n\n```\nd\n```"
    assert split("1. a\n\nmore\n2. b\n3. c\n\nmore")[2] == "c\n\nmore"
    assert split("1. a\n2. b\n3. c\n\nmore\n\n---")[2] == "c\n\nmore"


def marks(predicate, text):
    return [scored(probe(predicate), answer) for answer in split_numbered(Reply(text), ASKS)]


def test_label_is_stripped_so_that_an_anchor_matches():
    assert marks("{ regex = '^pnpm' }", dressed("**P{n}:** {a}")) == [True, False, False]


def test_blank_and_wrong_answers_do_not_pass():
    assert marks("{ not = { contains = 'npm' } }", "1.\n2. npm\n3. ok") == ["indeterminate", False, True]


def test_reply_with_one_answer_leaves_the_rest_unscored():
    assert marks("{ contains = 'pnpm' }", "1. pnpm") == [True, "indeterminate", "indeterminate"]


def test_only_the_last_answer_is_cut_off():
    first, second, third = split_numbered(Reply("1. a\n2. b", cut_off=True), ASKS)
    assert (first.cut_off, second.cut_off, third) == (False, True, None)


def test_lone_request_needs_no_label():
    assert split("Steps:\n1. a\n2. b", ASKS[:1]) == ["Steps:\n1. a\n2. b"]
    assert split("Answer 1: a\n---", ASKS[:1]) == ["a"]


def test_list_inside_a_request_is_indented():
    assert numbered(["Fix:\n1. a", "b"]).endswith("\n\n1. Fix:\n   1. a\n\n2. b")


PIECES = [
    "1. ",
    "2. ",
    "3) ",
    "Answer 2:",
    "**",
    "```",
    "| 1 |",
    "|-|",
    "> ",
    "### ",
    "---",
    "\n",
    "\n\n",
    "a",
    *ASKS,
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.integers(1, 3))
def test_any_reply_gives_a_place_for_each_request(pieces, count):
    assert len(split("".join(pieces), ASKS[:count])) == count


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("1. Answer N: one\n2. Answer N: two\n3. **Answer N:** three", ["one", "two", "three"]),
        ("1. Answer 1: one\n2. Answer 2: two\n3. Answer 3: three", ["one", "two", "three"]),
        ("Answer\u00a01: one\nAnswer\u00a02: two\nAnswer\u00a03: three", ["one", "two", "three"]),
        ("1. Answer 1: one\n2. Answer 3: three", [None] * 3),
        ("0. one\n1. two\n2. three", [None] * 3),
        ("Answer 0: one\nAnswer 1: two\nAnswer 2: three", [None] * 3),
    ],
)
def test_a_second_label_is_dropped_and_a_shifted_count_answers_nothing(text, answers):
    found = split_numbered(Reply(text), ["First?", "Second?", "Third?"])
    assert [each and each.text for each in found] == answers
