"""Help for everything, and a hint for each slip."""

import tomllib
from pathlib import Path

import pytest

from rulerent import InputError
from rulerent.cli.arguments import build_parser, parse_arguments
from rulerent.cli.descriptions import DESCRIPTIONS
from rulerent.cli.parser import commands_of
from rulerent.disk.extras import EXTRAS


def test_every_command_has_a_description_and_every_flag_a_help_text():
    commands = dict(commands_of(build_parser()))
    assert set(commands) == set(DESCRIPTIONS)
    for name, command in commands.items():
        assert DESCRIPTIONS[name].split()[0] in command.format_help()
        bare = [one.dest for one in command._actions if not one.help and one.dest != "action"]
        assert not bare, name


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("scna", "Did you mean `scan`?"),
        ("weight", "Did you mean `weigh`?"),
        ("suggest", "Did you mean `cases suggest`?"),
        ("study regster x", "Did you mean `register`? See `rulerent study --help`"),
        ("ablate --prse", "Did you mean `--prose`? See `rulerent ablate --help`"),
        ("ablate --max-cots=3", "Did you mean `--max-cost`?"),
        ("ablate -prose", "Did you mean `--prose`?"),
        ("ablate --exh", "Did you mean `--exhaustive`?"),
        ("--jsno", "Did you mean `--json`?"),
        ("scan --zebra", "has no flag --zebra. See"),
        ("weigh --by secton", "Did you mean `section`?"),
        ("scan --agent claude", "Did you mean `claude-code`?"),
        ("weigh --by zebra", "Choose one of section, rule, sentence."),
        ("explain git push -f", "Quote the whole command."),
        (".", "write `-C .`"),
        ("scan .", "write `-C .`"),
    ],
)
def test_a_slip_gets_what_was_meant(words, hint):
    with pytest.raises(InputError) as refusal:
        parse_arguments(words.split())
    assert (refusal.value.slug, hint in str(refusal.value)) == ("usage", True), refusal.value


def test_the_packages_that_a_message_names_are_those_of_the_extra():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    declared = {
        extra: tuple(name.partition(";")[0] for name in names)
        for extra, names in project["optional-dependencies"].items()
        if extra not in ("dev", "fuzz")
    }
    assert declared == EXTRAS
