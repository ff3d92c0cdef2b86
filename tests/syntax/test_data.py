import codecs

import pytest
import yaml
from syntax.finding import directions, ids, read, without

from rulerent.core.errors import InputError
from rulerent.syntax.site import NEVER

YAML = """
version: 2
log: {path: hook.log, rotate: true}
rules:
  - id: wipe   # the worst
    pattern: 'rm\\s+-rf'
    tags: [disk, files]
  - pattern: |
      mkfs
    action: allow
paths: [".env", id_rsa]
named:
  disk: {regex: dd, reason: writes to a disk}
allow_pattern: '^ls\\b'
"""
JSON = """{"version": 2, "log": {"path": "hook.log"},
 "rules": [{"id": "wipe", "pattern": "rm", "tags": ["disk"]}, {"pattern": "mkfs", "action": "allow"}],
 "paths": [".env", "id_rsa"], "named": {"disk": {"regex": "dd"}}, "allow_pattern": "^ls"}"""
TOML = """
version = 2
paths = [".env", "id_rsa"]
allow_pattern = '^ls'

[[rules]]
id = "wipe"
pattern = 'rm'
[rules.except]
paths = ["tmp"]

[[rules]]
pattern = "mkfs"
action = "allow"

[log]
path = "hook.log"

[named.disk]
regex = "dd"
"""


@pytest.mark.parametrize(("name", "source"), [("r.yaml", YAML), ("r.json", JSON), ("r.toml", TOML)])
def test_entries_are_rules_and_settings_are_not(name, source):
    found = directions(name, source)
    assert sorted(found) == ["allow_pattern", "disk", "env", "id-rsa", "mkfs", "wipe"]
    assert found["mkfs"] == found["allow_pattern"] == "allow"


def test_a_toml_rule_goes_with_its_sub_tables():
    gone = """[[rules]]\nid = "wipe"\npattern = 'rm'\n[rules.except]\npaths = ["tmp"]\n"""
    assert without("r.toml", TOML, "wipe") == TOML.lstrip().replace(gone, "")


@pytest.mark.parametrize("indent", ["", "  "])
def test_an_emptied_yaml_list_is_empty_and_not_null(indent):
    source = f"rules: # why\n{indent}- {{pattern: rm, negate: true}}\nother: 1\n"
    assert yaml.safe_load(without("r.yaml", source, "rm")) == {"rules": [], "other": 1}


def test_the_last_pattern_of_a_list_stays_but_cannot_match():
    assert yaml.safe_load(without("r.yaml", "deny:\n  - rm\n", "rm")) == {"deny": [NEVER]}


def test_an_anchored_entry_is_disabled_so_that_its_alias_still_resolves():
    variant = without("r.yaml", "a:\n  - &x rm\n  - dd\nb: *x\n", "rm")
    assert yaml.safe_load(variant) == {"a": [NEVER, "dd"], "b": NEVER}


def test_a_pattern_file_has_a_rule_a_line_and_never_gets_a_blank_one():
    source = "# why\nmkfs\r\nshred"
    assert ids("p.txt", source) == ["mkfs", "shred"]
    assert without("p.txt", source, "shred") == "# why\nmkfs"
    assert without("p.txt", source, "mkfs") == "# why\nshred"


def test_the_only_line_keeps_its_fields():
    assert without("p.txt", "disk|mkfs\n", "disk-mkfs") == f"{NEVER}|{NEVER}\n"


def test_a_file_that_is_one_rule_goes_whole_only_where_a_glob_names_it():
    source = "pattern: mkfs\nreason: formats a disk\n"
    among_many, alone = read("d/disk.yaml", source, one_of_many=True), read("d/disk.yaml", source)
    assert [rule.id for rule in among_many.rules] == ["disk"]
    assert among_many.without(among_many.rules) is None
    assert yaml.safe_load(alone.without(alone.rules))["pattern"] == NEVER


@pytest.mark.parametrize(
    ("bom", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_a_variant_keeps_the_encoding(bom, encoding):
    file = read("r.json", bom + '["é1", "b2"]'.encode(encoding))
    assert file.without(file.rules[1:]) == bom + '["é1" ]'.encode(encoding)


@pytest.mark.parametrize(
    ("name", "source", "slug"),
    [
        ("r.json", '["a",]', "bad-rule-file"),
        ("r.yaml", "a: [b", "bad-rule-file"),
        ("r.toml", "a = ", "bad-rule-file"),
        ("r.bin", b"\0\1", "not-text"),
        ("hook.rb", "exit 2 if x =~ /rm/", "unknown-language"),
    ],
)
def test_a_file_that_cannot_be_read_is_an_error(name, source, slug):
    with pytest.raises(InputError) as caught:
        read(name, source)
    assert (caught.value.slug, caught.value.file) == (slug, name)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{rm: deny, curl: ask}", {"rm": "flag", "curl": "ask"}),
        (
            "run:\n  default: allow\n  test: allow\n  git status: allow",
            {"test": "allow", "git-status": "allow"},
        ),
        ("blocked_args: [--force]\nargs: [--json]", {"force": "flag"}),
        ("notify: [slack, email]\nblock: {enabled: true, force_push: true}", {"force-push": "flag"}),
        ("on_error: {read: allow, parse: deny}\nlevels: {low: allow, high: deny}\ndefault: deny", {}),
        (
            "rules:\n  disk: {patterns: [dd, mkfs], message: bad}\n  ok: {patterns: [ls], action: allow}",
            {"disk": "unclear", "ok": "allow"},
        ),
        ("rules:\n  wipe: {all: [rm, -rf], action: deny}", {"wipe": "flag"}),
        ("all: [rm, -rf]\naction: deny", {"r": "flag"}),
        ("bash: {patterns: [ls, pwd], action: allow}", {"ls": "allow", "pwd": "allow"}),
    ],
)
def test_less_usual_shapes(source, expected):
    assert directions("r.yaml", source) == expected


def test_a_map_of_decisions_loses_just_the_one_key():
    assert yaml.safe_load(without("r.yaml", "rm: deny\ncurl: ask\n", "rm")) == {"curl": "ask"}


def test_an_alias_with_no_anchor_is_an_error():
    with pytest.raises(InputError):
        read("r.yaml", "deny: [*gone]")
