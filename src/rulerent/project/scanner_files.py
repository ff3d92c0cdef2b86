"""Files whose rules are a scanner's. One rule of the engine is one rule, whatever is nested in it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rulerent.core.limits import RULE_FILE_SIZE
from rulerent.core.rule import Direction
from rulerent.disk.reading import read_input
from rulerent.project.config import PolicyConfig
from rulerent.syntax.data import json_file, toml_file, yaml_file
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.site import Coverage, Edit, Holder, Site
from rulerent.syntax.values import Item, Value

_DOCUMENTS = {"JSON": json_file.documents, "TOML": toml_file.documents, "YAML": yaml_file.documents}
_SUFFIXES = {"gitleaks": (".toml",), "semgrep": (".yaml", ".yml")}
_EXCEPTIONS = {
    "allowlist": ("regexes", "paths", "stopwords"),
    "allowlists": ("regexes", "paths", "stopwords"),
    "extend": ("disabledrules",),
}
"""The lists of gitleaks that apply to all rules. Those inside a rule are a part of it."""


def scanner_files(
    root: Path, paths: Mapping[str, bool], config: PolicyConfig, namer: Namer
) -> tuple[RuleFile, ...]:
    """`paths` tells for each file whether a glob named it."""
    plain = [
        RuleFile(path, read_input(root / path, RULE_FILE_SIZE, path), Namer(), finder=lambda _: ())
        for path, globbed in paths.items()
        if not globbed or _may_be_config(path, config)
    ]
    documents = {file.path: _documents(file) for file in plain}
    entangled = {name for each in documents.values() for one in each for name in _entangled_ids(one)}
    files = []
    for file in plain:
        globbed = paths[file.path]
        sites = _sites(file, documents[file.path], config, entangled)
        finder = (lambda _, sites=sites: sites) if sites or config.preset else None
        if sites or not (config.preset == "semgrep" and globbed):
            files.append(RuleFile(file.path, file.content, namer, one_of_many=globbed, finder=finder))
    return tuple(files)


def path_patterns(file: RuleFile) -> list[str]:
    """The regexes and globs by which its rules choose files."""
    return [
        leaf.text
        for document in _documents(file)
        for key, leaf in document.leaves()
        if key.lower() in ("path", "paths", "include", "exclude")
    ]


def _documents(file: RuleFile) -> list[Value]:
    read = _DOCUMENTS.get(file.language.name) if file.language else None
    return read(file.source) if read else []


def _may_be_config(path: str, config: PolicyConfig) -> bool:
    """Test files lie beside the rules. semgrep reads no JSON from a folder, so a glob must ask for it."""
    if config.preset is None:
        return True
    asked = (".json",) if any(entry.endswith("*.json") for entry in config.files) else ()
    return path.lower().endswith(_SUFFIXES[config.preset] + asked) and ".test." not in Path(path).name


def _sites(file: RuleFile, documents: list[Value], config: PolicyConfig, entangled: set[str]) -> list[Site]:
    language = file.language
    if language is None:
        return []
    sites: list[Site] = []
    for document in documents:
        sites += _rule_sites(document, file.source, entangled, language.name == "TOML")
        if config.preset == "gitleaks" or (sites and language.name == "TOML"):
            sites += _exception_sites(document)
    if sites and not config.preset:
        taken = Coverage(len(file.source), sites)
        sites += [site for site in language.survey(file.source).sites if not taken.touches(site.span)]
    return sites


def _entry(value: Value, key: str) -> Item | None:
    """gitleaks reads its keys in any case."""
    return next((item for item in value.items if item.key and item.key.text.lower() == key), None)


def _members(value: Value, key: str) -> list[Item]:
    entry = _entry(value, key)
    return entry.value.items if entry and entry.value.kind == "list" else []


def _texts(value: Value, *keys: str) -> tuple[str, ...]:
    entries = (_entry(value, key) for key in keys)
    return tuple(entry.value.text for entry in entries if entry and not entry.value.is_collection)


def _entangled_ids(document: Value) -> Iterator[str]:
    """The rules without which gitleaks refuses a config, or another rule acts otherwise."""
    for allowlist in _members(document, "allowlists"):
        yield from (one.value.text for one in _members(allowlist.value, "targetrules"))
    for rule in _members(document, "rules"):
        for one in _members(rule.value, "required"):
            yield from _texts(one.value, "id")
        # Without a pattern, it only amends the inherited rule of the same id.
        if _entry(document, "extend") and not _texts(rule.value, "regex", "path"):
            yield from _texts(rule.value, "id")


def _rule_sites(document: Value, source: bytes, entangled: set[str], is_toml: bool) -> Iterator[Site]:
    items = _members(document, "rules")
    if not any(_texts(item.value, "id") for item in items):
        return
    holder = _holder(document, items, source)
    for index, item in enumerate(items):
        name = next(iter(_texts(item.value, "id")), None)
        # One whose sub-table stands apart from it is not deleted, but made unable to match.
        patterns = [one.value for key in ("regex", "path") if (one := _entry(item.value, key))]
        stays = is_toml and item.member is None and bool(patterns)
        yield Site(
            item.span,
            "entry",
            name=name,
            scopes=("rules",),
            patterns=tuple(map(_as_regex, _texts(item.value, "regex", "path"))),
            direction=Direction.REWRITE if name in entangled else Direction.FLAG,
            kin="rules",
            member=None if stays else (holder, index),
            disable=tuple(one.disabled for one in patterns) if stays else (),
        )


def _as_regex(text: str, is_literal: bool = False) -> str:
    """A pattern that looks like a plain word is taken to match whole words alone. These match anywhere."""
    regex = re.escape(text) if is_literal else text
    return regex if re.search(r"[\\(\[]", regex) else f"(?:{regex})"


def _holder(document: Value, items: list[Item], source: bytes) -> Holder:
    """YAML's own keeps an item with an anchor in it. A rule's anchors mostly serve that rule alone."""
    if holder := next((item.member[0] for item in items if item.member), None):
        return holder
    entry = _entry(document, "rules")
    assert entry and entry.key
    at = source.index(b":", entry.key.span.end) + 1
    return Holder([item.span for item in items], [None] * len(items), when_empty=(Edit(at, at, " []"),))


def _exception_sites(document: Value) -> Iterator[Site]:
    for name, keys in _EXCEPTIONS.items():
        entry = _entry(document, name)
        if entry is None:
            continue
        tables = [item.value for item in _members(document, name)] or [entry.value]
        for table in tables:
            for key in keys:
                # An emptied list is refused, or widens an allowlist with AND, so its last entry is disabled.
                yield from (
                    Site(
                        item.span,
                        "entry",
                        scopes=(name, key),
                        patterns=(_as_regex(item.value.text, is_literal=key == "stopwords"),),
                        direction=Direction.ALLOW,
                        kin=name,
                        member=item.member,
                        disable=(item.value.disabled,),
                    )
                    for item in _members(table, key)
                )
