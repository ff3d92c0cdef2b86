"""One file of a policy: its rules, and its text with any of them taken out."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import Literal

from rulerent.core.errors import InputError
from rulerent.core.limits import RULE_FILE_LINES, RULE_FILE_SIZE, RULES
from rulerent.core.rule import Rule, Span
from rulerent.disk.reading import read_input
from rulerent.syntax import markers, words
from rulerent.syntax.languages import LINES, language_of
from rulerent.syntax.naming import Namer, slug
from rulerent.syntax.nesting import within_limits
from rulerent.syntax.removal import apply_edits, removal_edits
from rulerent.syntax.safe_removals import safe_to_remove
from rulerent.syntax.site import Edit, Insertion, Site, Survey, Watch, disjoint
from rulerent.syntax.trees import Reparser, error_lines, parse

Split = Literal["syntax", "line", "file"]
_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))


def read_rule_file(root: Path, path: str) -> bytes:
    return read_input(root / path, RULE_FILE_SIZE, path)


class RuleFile:
    """`one_of_many` says that a glob named the file, so whatever reads it can do without it.

    `finder` takes the place of the language's own, where the format of the file says what its rules are.
    """

    def __init__(
        self,
        path: str,
        content: bytes,
        namer: Namer,
        split: Split = "syntax",
        one_of_many: bool = False,
        finder: Callable[[bytes], Iterable[Site]] | None = None,
    ) -> None:
        self.path = path
        self.content = content
        self._bom, self._encoding = next(
            (pair for pair in _BOMS if content.startswith(pair[0])), (b"", "utf-8")
        )
        self._source = self._decoded()
        RULE_FILE_LINES.check(self._source.count(b"\n"), path)
        self.language = LINES if split == "line" else language_of(path, self._source)
        self.warnings: list[str] = []
        if b"\r" in self._source and b"\n" not in self._source:
            self.warnings.append(
                f"{path}: its lines end in a carriage return alone. Save it with LF or CRLF."
            )
        with within_limits(path, self.language, self._source):
            self._grammar_errors = self._check_original(split)
            survey = Survey(disjoint(finder(self._source))) if finder else self._survey(split, one_of_many)
        RULES.check(len(survey.sites), path)
        self._is_one_pattern = one_of_many and self.language is LINES and len(survey.sites) == 1
        self._handlers = {
            f"{_token(path)}.h{index}": handler for index, handler in enumerate(survey.handlers)
        }
        self._sites = {self._rule(site, namer): site for site in survey.sites}
        self.rules = tuple(self._sites)

    @property
    def handler_marks(self) -> dict[str, tuple[int, bool]]:
        """For each broad exception handler's mark: its line, and whether it guards the decision itself."""
        return {
            mark: (self._line(one.watch.span.start), one.guards_decision)
            for mark, one in self._handlers.items()
        }

    @property
    def source(self) -> bytes:
        """The UTF-8 text that spans count in."""
        return self._source

    def without(
        self,
        rules: Collection[Rule],
        *,
        watch_handlers: bool = False,
        watch_rules: bool = False,
        inserted: Iterable[Insertion] = (),
    ) -> bytes | None:
        """The file's bytes with these rules taken out. None when the file itself goes."""
        leaving = set(rules)
        sites = [site for rule, site in self._sites.items() if rule in leaving]
        if any(site.shape == "file" for site in sites):
            return None
        watches = {mark: handler.watch for mark, handler in self._handlers.items() if watch_handlers}
        if watch_rules:
            watches |= {
                rule.mark: site.watch for rule, site in self._sites.items() if rule.mark and site.watch
            }
        edits = removal_edits(self._source, [part for site in sites for part in site.parts or (site,)])
        edits += [Edit(at, at, text) for file, at, text in sorted(inserted) if file == self.path]
        source = apply_edits(
            self._source, [*edits, *(edit for pair in watches.items() for edit in _watching(*pair))]
        )
        return self._bom + (source if self._encoding == "utf-8" else source.decode().encode(self._encoding))

    def syntax_error(self, rule: Rule) -> str | None:
        """Why the file would not parse without the rule, as far as this process can tell."""
        site = self._sites[rule]
        if self.language is None or site.shape == "file" or site in self._safe_to_remove:
            return None
        edits = removal_edits(self._source, site.parts or [site])
        variant = apply_edits(self._source, edits)
        if self._passes_checker:
            return self.language.syntax_error(variant)
        if not edits or self._grammar_errors or not self._reparser:
            return None
        changed = Span(min(edit.start for edit in edits), max(edit.end for edit in edits))
        return f"not valid {self.language.name}" if self._reparser.has_error(variant, changed) else None

    @cached_property
    def _safe_to_remove(self) -> set[Site]:
        language = self.language
        if language is None or not self._passes_checker:
            return set()
        return safe_to_remove(language, self._source, list(self._sites.values()))

    @cached_property
    def _passes_checker(self) -> bool:
        return bool(self.language and self.language.checker and not self.language.syntax_error(self._source))

    @cached_property
    def _reparser(self) -> Reparser | None:
        grammar = self.language.grammar if self.language else None
        return Reparser(grammar, self._source) if grammar else None

    def decode(self, content: bytes) -> str:
        """The text of the file, or of a variant of it."""
        return content.removeprefix(self._bom).decode(self._encoding, errors="replace")

    def _decoded(self) -> bytes:
        body = self.content[len(self._bom) :]
        try:
            source = body if self._encoding == "utf-8" else body.decode(self._encoding).encode()
        except UnicodeError:
            source = b"\0"
        if b"\0" in source:
            raise InputError(
                "this is not a text file, so it holds no rules. Take it out of `files`.",
                slug="not-text",
                file=self.path,
            )
        return source

    def _check_original(self, split: Split) -> list[int]:
        if self.language is None or self.language.grammar is None or split == "file":
            return []
        error = self.language.syntax_error(self._source)
        if error and self.language.is_data:
            message = f"not valid {self.language.name} ({error}), so its rules are unknown. Fix the file."
            raise InputError(message, slug="bad-rule-file", file=self.path)
        lines = error_lines(parse(self.language.grammar, self._source))
        if lines:
            self.warnings.append(
                f"{self.path}:{lines[0]}: cannot follow the {self.language.name} here, so rules nearby may "
                "be missed. Check `rulerent rules`, and mark any with begin and end comments."
            )
        return lines

    def _survey(self, split: Split, one_of_many: bool) -> Survey:
        marked = list(markers.regions(self.path, self._source))
        survey = self.language.survey(self._source) if self.language else Survey()
        if split == "file" or (
            self.language is None and one_of_many and not marked and self.path.endswith((".md", ".mdc"))
        ):
            patterns = tuple(pattern for site in survey.sites for pattern in site.patterns)
            direction = words.agreed(site.direction for site in survey.sites)
            whole = Site(
                Span(0, len(self._source.rstrip())), "file", PurePath(self.path).stem, (), patterns, direction
            )
            return Survey([whole], survey.handlers)
        if self.language is None and not marked:
            raise InputError(
                "rules are not found in this language. Put `rulerent: begin` and `rulerent: end` comments "
                'around each, or set `split = "line"` or `split = "file"`.',
                slug="unknown-language",
                file=self.path,
            )
        sites = []
        for site in disjoint(markers.corrected(survey.sites, marked, self._source, self.language)):
            if site.shape == "file":
                site = replace(
                    site,
                    name=site.name or PurePath(self.path).stem,
                    shape="file" if one_of_many or not site.disable else "entry",
                )
            sites.append(site)
        return Survey(sites, survey.handlers)

    def _rule(self, site: Site, namer: Namer) -> Rule:
        text = self._source[slice(*site.span)].decode(errors="replace")
        name = " ".join((site.name or "").split()) or slug(
            " ".join(site.patterns[:3] if site.shape == "branch" else site.patterns[:1]) or text
        )
        return Rule(
            id=namer.id_for(name),
            file=self.path,
            span=site.span,
            line=self._line(site.span.start),
            end_line=self._line(site.span.end),
            text=text,
            shape=site.shape,
            scopes=site.scopes,
            patterns=site.patterns,
            direction=site.direction,
            kin=self._kin(site),
            mark=f"{_token(self.path)}.{site.span.start}" if site.watch else None,
            dead=site.dead,
        )

    def _kin(self, site: Site) -> str:
        if not site.kin:
            return f"{self.path}@{site.span.start}"
        # Files that hold one rule each are read by one loop over their folder.
        is_read_by_folder = site.shape == "file" or self._is_one_pattern
        return f"{PurePath(self.path).parent if is_read_by_folder else self.path}:{site.kin}"

    def _line(self, offset: int) -> int:
        return bisect_left(self._line_ends, offset) + 1

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer(b"\n", self._source)]


def _token(path: str) -> str:
    """Stands for a path inside a mark, which must be safe in any language's string."""
    return path.encode(errors="replace").hex()


def _watching(mark: str, watch: Watch) -> list[Edit]:
    before, after = (part.replace("{mark}", mark) for part in (watch.before, watch.after))
    return [Edit(watch.span.start, watch.span.start, before), Edit(watch.span.end, watch.span.end, after)]
