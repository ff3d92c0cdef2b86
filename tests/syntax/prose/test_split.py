import pytest

from rulerent.core.errors import InputError
from rulerent.syntax.prose import split_prose
from rulerent.syntax.prose.front_matter import front_matter


def texts(text, by="rule"):
    return [rule.text for rule in split_prose(text, by)]


def ids(text, by="rule"):
    return [rule.id for rule in split_prose(text, by)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\n  wrapped\nlazy\n- b\n", ["- a\n  wrapped\nlazy", "- b"]),
        (
            "1. a\n   - child\n\n   ```\n   x\n   ```\n\n2. b",
            ["1. a\n   - child\n\n   ```\n   x\n   ```", "2. b"],
        ),
        ("Run:\n\n```\n- x\n# y\n```\n\nAfter.\n", ["Run:\n\n```\n- x\n# y\n```", "After."]),
        ("- Like so:\n\n```\nx\n```\n", ["- Like so:\n\n```\nx\n```"]),
        ("- a\n- b\n\n```\nx\n```\n", ["- a", "- b", "```\nx\n```"]),
        ("| h | i |\n|---|---|\n| a | b |\n| c | d |\n", ["| a | b |", "| c | d |"]),
        ("> a\n>\n> b\n", ["> a\n>\n> b"]),
        ("<rules>\n- a\n- b\n</rules>\nAfter\n", ["- a", "- b", "After"]),
        ("<tool_use>\n    - a\n    - b\n</tool_use>\n", ["    - a", "    - b"]),
        ("<rules>\n<rule>a</rule>\n<rule>b</rule>\n</rules>\n", ["<rule>a</rule>", "<rule>b</rule>"]),
        ("<rules>\n- a\n  - child\n\nb\n</rules>\n", ["- a\n  - child", "b"]),
        ("<details>\n<summary>More</summary>\n\na\n</details>\n", ["a"]),
        ("<name> is filled in\n- a\n", ["<name> is filled in", "- a"]),
        ("---\nglobs: **/*\n- x\n---\na\n", ["a"]),
        ("---\n\na\n", ["a"]),
        ("Title\n=====\n\n<!--\n- x\n-->\n\n***\n\n[r]: https://example.com\n\n}\n", []),
        ("<!-- x --> a\n", ["<!-- x --> a"]),
        ("<!-- never closed\n\n- a\n", ["<!-- never closed", "- a"]),
        ("@a.md\n@docs/b.md\n", ["@a.md", "@docs/b.md"]),
        ("\ufeff- a\r\n- b\r- c\u2028- d", ["- a", "- b", "- c\u2028- d"]),
        ("", []),
    ],
)
def test_what_is_a_rule(text, expected):
    assert texts(text) == expected


def test_a_rule_knows_its_place_in_bytes_characters_and_lines():
    text = "\ufeff# 題\r\n\r\n- 一つ\r\n  続き\r\n- two\u2028still\r\n"
    first, second = split_prose(text)
    assert (first.line, first.end_line, second.line, second.end_line) == (3, 4, 5, 5)
    assert text.encode()[slice(*second.span)].decode() == text[slice(*second.chars)] == "- two\u2028still"


def test_sections_are_the_headings_and_paired_tags_above():
    text = "# A\n## B\n<rules when='x'>\n# C\none\n</rules>\ntwo\n<lone>\n## D\nthree\n"
    assert [rule.sections for rule in split_prose(text)] == [
        ("A", "B", "<rules>", "C"),
        ("A", "B"),
        ("A", "D"),
    ]


def test_a_section_runs_to_the_next_heading_and_is_named_after_its_own():
    text = "Intro\n# Git\n| h |\n|-|\n| a |\n\n- b\n## Empty\n## Push rules\nc\n\n---\n"
    assert texts(text, "section") == ["Intro", "| h |\n|-|\n| a |\n\n- b", "c"]
    assert ids(text, "section") == ["intro", "git", "push-rules"]


def test_an_item_knows_the_line_that_gives_it_its_meaning():
    text = "**Never:**\n- push\n  - or pull\n\nPlain.\n- test\n"
    assert [rule.lead_in for rule in split_prose(text)] == [None, 1, None, None]
    assert [rule.lead_in for rule in split_prose(text, "sentence")] == [None, 1, 2, None, None]


def test_an_id_survives_moves_renumbering_wrapping_and_other_edits():
    before = ids("1. Don't use **npm** here\n2. Other\n")[0]
    assert before == ids("New\n\n# H\n- [x] Don't use\n  npm here\n")[1] == "dont-use-npm-here"


def test_ids_of_equals_and_of_other_scripts():
    assert ids("- Same\n- Same\n- same!\n") == ["same", "same~2", "same~3"]
    assert ids("- 탭 대신 공백\n- ใช้ภาษาไทย\n- ⚠️ Mind [it](https://example.com/a)\n") == [
        "탭-대신-공백",
        "ใช้ภาษาไทย",
        "mind-it",
    ]
    assert ids("確認時は、判断を分ける根拠と影響をいつも必ず示します。") == [
        "確認時は-判断を分ける根拠と影響をいつも"
    ]


@pytest.mark.parametrize(
    "expected",
    [
        ["Use a tool, e.g. Ruff.", "Then stop!", "Why?", "`make` knows."],
        ["Edit README.md or v1.2.", "See a vs. B, i.e. Both."],
        ["Run `echo a. B` now.", "Read [this. Too](a.md).", "Say (no. Never) so."],
        ["**Stop. Think.**", "Then _go. Fast_ on.", "**Bold.**", 'Say "no. Never."', "End"],
        ["Keep snake_case.", "Match src/*.py and more_names."],
        ["Steps: 1. Build it.", "Wait... Then go."],
        ["Stop. - Not a bullet. # Not a heading"],
        ["공백을 사용합니다.", "파일도 같습니다."],
    ],
)
def test_sentences(expected):
    assert texts(" ".join(expected), "sentence") == expected


def test_cjk_sentences_need_no_space():
    expected = ["短く書く。", "**太字。強く。**", "「はい。いいえ。」と言う。"]
    assert texts("".join(expected), "sentence") == expected


def test_sentences_reach_into_children_and_the_last_keeps_the_code():
    text = "- [ ] One. Two\n  lines.\n  - Child. Run:\n    ```\n    A. B\n    ```\n"
    assert texts(text, "sentence") == ["One.", "Two\n  lines.", "Child.", "Run:\n    ```\n    A. B\n    ```"]


def test_five_thousand_lines():
    rules = split_prose("".join(f"## Part {n}\n\n- Rule {n}\n  - child\n\n" for n in range(1000)))
    assert (len(rules), rules[-1].id, rules[-1].end_line) == (1000, "rule-999-child", 4999)


def test_an_unknown_grain_is_refused():
    with pytest.raises(InputError, match="section, rule or sentence"):
        split_prose("a", "word")


def test_front_matter_is_found_whether_or_not_it_is_yaml():
    text = "\ufeff---\r\nname: a\r\n---\r\nBody"
    assert (front_matter(text).source, text[front_matter(text).end :]) == ("name: a\r\n", "Body")
    assert front_matter("---\nglobs: **/*\n---\n").source == "globs: **/*\n"
    assert front_matter("---\n---").source == ""
    assert front_matter("\n---\na: 1\n---\n") is None
