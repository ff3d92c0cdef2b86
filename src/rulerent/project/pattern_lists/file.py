"""One file of patterns."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from rulerent.core.errors import InputError
from rulerent.core.rule import Direction, Rule
from rulerent.project.pattern_lists.data import read_data, repeated_key
from rulerent.project.pattern_lists.entry import Entry, Findings
from rulerent.project.pattern_lists.lines import read_lines
from rulerent.syntax.data import json_file, toml_file
from rulerent.syntax.languages import LINES
from rulerent.syntax.naming import Namer
from rulerent.syntax.rule_file import RuleFile
from rulerent.syntax.site import Site
from rulerent.syntax.values import Value


class PatternFile(RuleFile):
    """Its rules' `patterns` are exact."""

    def __init__(self, path: str, content: bytes, namer: Namer, named: bool | None, globbed: bool) -> None:
        self._named, self._globbed = named, globbed
        self._by_start: dict[int, Entry] = {}
        super().__init__(path, content, namer, finder=self._find)
        self.entries = {rule: self._by_start[rule.span.start] for rule in self.rules}

    def rewritten(self, content: bytes) -> "PatternFile":
        return PatternFile(self.path, content, Namer(), self._named, self._globbed)

    def direct(self, exceptions: set[Rule]) -> None:
        """Makes the rules anew. Which way each pushes is said by name, so it is known only after its id."""

        def directed(rule: Rule) -> Rule:
            direction = Direction.ALLOW if rule in exceptions else Direction.FLAG
            return replace(rule, direction=direction, kin=f"{self.path}:{direction}")

        renewed = {rule: directed(rule) for rule in self.rules}
        self._sites = {renewed[rule]: site for rule, site in self._sites.items()}
        self.entries = {renewed[rule]: entry for rule, entry in self.entries.items()}
        self.rules = tuple(renewed.values())

    def _find(self, source: bytes) -> Iterator[Site]:
        found = self._read(source)
        for message, offsets in found.notes.items():
            times = f" ({len(offsets)} places)" if len(offsets) > 1 else ""
            self.warnings.append(f"{self.path}:{_line(source, min(offsets))}: {message}{times}")
        for entry in found.entries:
            self._by_start[entry.site.span.start] = entry
            patterns = tuple(regex.text for regex in entry.regexes)
            yield replace(entry.site, patterns=patterns, dead=None, watch=None)

    def _read(self, source: bytes) -> Findings:
        if self.language is None:
            message = (
                "patterns are not read from this language. Keep them one a line in a .txt file, or run the "
                'program with kind = "command".'
            )
            raise InputError(message, slug="unknown-language", file=self.path)
        if self.language is LINES:
            return read_lines(self.path, source, self._named)
        if self.language.is_data:
            documents = self._documents(self.language.name, source)
            if key := next(filter(None, map(repeated_key, documents)), None):
                message = (
                    f"the key {key.text!r} stands twice in one map, or ends two dotted keys, so a pattern "
                    "could be lost. Keep one, or write them as tables."
                )
                raise InputError(
                    message, slug="duplicate-key", file=self.path, line=_line(source, key.span.start)
                )
            return read_data(documents, PurePath(self.path).stem, self._globbed, self._named)
        from rulerent.project.pattern_lists.code import read_code

        return read_code(self.path, source, self.language, self._named)

    def _documents(self, language: str, source: bytes) -> list[Value]:
        if language == "JSON":
            return json_file.documents(source)
        if language == "TOML":
            return toml_file.documents(source)
        from rulerent.project.pattern_lists.yaml_strings import exact_documents

        try:
            return exact_documents(source)
        except ValueError:
            message = "cannot follow this YAML, so its patterns are unknown. Write it more plainly."
            raise InputError(message, slug="bad-rule-file", file=self.path) from None


def _line(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def has_conditions(file: RuleFile, rule: Rule) -> bool:
    """Whatever reads the list may heed fields of the rule that are not applied here."""
    return isinstance(file, PatternFile) and file.entries[rule].has_conditions
