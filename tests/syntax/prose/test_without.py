import pytest
from markdown_it import MarkdownIt

from rulerent.syntax.prose import split_prose, without


def less(text, *words, by="rule"):
    return without(text, [rule for rule in split_prose(text, by) if any(word in rule.text for word in words)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- a\n- GO\n  - child\n- b\n", "- a\n- b\n"),
        ("\ufeff- GO\r\n- a\r- b\u2028c", "\ufeff- a\r- b\u2028c"),
        ("a\n\nGO", "a\n\n"),
        ("Steps\n1. GO\n2. b\n", "Steps\n\n2. b\n"),
        ("a\r\n- GO\r\n---\r\n", "a\r\n\r\n---\r\n"),
        ("a\n- GO\n\n```\nx\n```\n", "a\n\n\n```\nx\n```\n"),
        ("- a\n\nGO\n\n  b\n", "- a\n\n<!-- -->\n\n  b\n"),
        ("- GO\n---\na\n\n---\n", "\n---\na\n\n---\n"),
        ("<rules>\n- GO\n</rules>\n", "<rules>\n</rules>\n"),
    ],
)
def test_removing_a_rule(text, expected):
    assert less(text, "GO") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Now GO. Stay.\n", "- Stay.\n"),
        ("> Stay.\n> Now GO.\n> Stay too.\n", "> Stay.\n> Stay too.\n"),
        ("Stay. Now GO:\n```\nx\n```\nNext\n", "Stay.\n\nNext\n"),
        ("- a\n- Now GO. And GO.\n- b\n", "- a\n- b\n"),
        ("- a\n- GO\n  - child\n", "- a\n- \n  - child\n"),
        ("Intro\n- GO\n  - child\n", "Intro\n- <!-- -->\n  - child\n"),
    ],
)
def test_removing_a_sentence(text, expected):
    assert less(text, "GO", by="sentence") == expected


def test_a_stock_parser_still_sees_the_list_and_the_table():
    text = "Steps\n1. GO\n2. b\n\n| h |\n|---|\n| GO |\n| c |\n"
    html = MarkdownIt().enable("table").render(less(text, "GO"))
    assert '<p>Steps</p>\n<ol start="2">' in html
    assert "<th>h</th>" in html
    assert html.count("<td>") == 1


def test_grains_can_be_mixed():
    text = "# A\nOne. Two.\n# B\n- x\n- y\n"
    going = [split_prose(text, "sentence")[0], split_prose(text, "section")[1], split_prose(text)[1]]
    assert without(text, going) == "# A\nTwo.\n# B\n"


def test_a_rule_of_another_text_is_refused():
    with pytest.raises(ValueError, match="not found in this text"):
        without("- b\n- a\n", split_prose("- a\n"))
