import pytest

from rulerent.syntax.commands import Feature, parse_line


def test_a_line_gives_its_commands_with_quotes_removed():
    line = parse_line("""X=1 foo "a b" c'd' \\e 2>&1 | bar $(baz *.py) > 'o ut'""")

    assert [[word.value for word in command.words] for command in line.commands] == [
        ["foo", "a b", "cd", "e"],
        ["bar", "$(baz *.py)"],
        ["baz", "*.py"],
    ]
    assert line.commands[0].text == """X=1 foo "a b" c'd' \\e"""
    assert [each.target.value for each in line.redirects if each.names_file] == ["o ut"]
    assert (line.commands[1].words[1].is_literal, line.commands[2].words[1].has_glob) == (False, True)


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("foo 'a | $b {c,d} &'", set()),
        ("foo &", {Feature.BACKGROUND}),
        ("foo {a,b} $X", {Feature.BRACES, Feature.VARIABLE}),
        ("foo <<'E'\n$(bar)\nE", {Feature.HEREDOC}),
        ("foo <<E\n$(bar)\nE", {Feature.LIVE_HEREDOC, Feature.SUBSTITUTION}),
        ("foo -m \"$(cat <<'E'\ntext\nE\n)\"", {Feature.HEREDOC_TEXT}),
        ('foo "open', {Feature.ERROR}),
    ],
)
def test_syntax_beyond_plain_words_is_reported(text, features):
    assert parse_line(text).features == features
