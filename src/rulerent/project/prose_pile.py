"""The pile of an experiment: its rules, and how it reads without some of them."""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.core.errors import InputError
from rulerent.core.pile import Fate, PileFile
from rulerent.core.prose import PileRule
from rulerent.core.request import PileText, Variant
from rulerent.disk import inside
from rulerent.project.prose_config import ProseConfig
from rulerent.project.prose_files import ProseFiles
from rulerent.syntax.naming import Namer
from rulerent.syntax.prose import Grain, ProseRule, split_prose, without
from rulerent.tokens.estimate import estimate_tokens
from rulerent.tokens.families import family_of

_PASTED_BULLET = re.compile(r"^[ \t]*[-*+]\u00a0", re.MULTILINE)


class ProsePile:
    """Its files are read once, so an edit during a run changes nothing."""

    def __init__(self, root: Path, cwd: Path, config: ProseConfig, outside: Collection[Path] = ()) -> None:
        """`outside` are the files and folders beyond the project that the user lets a model see."""
        found = ProseFiles(Launch.at(cwd, root, user=False), config, outside)
        self.agent = found.agent
        self.files = tuple(found.sent)
        self.warnings = found.warnings
        self.places: dict[str, tuple[PileFile, ProseRule]] = {}
        namer = Namer()
        self.rules = tuple(rule for file in found.measured for rule in self._rules(file, config.split, namer))
        self.variant = lru_cache(maxsize=1024)(self._variant)
        """The pile without the rules that have these ids."""
        if not self.rules:
            where = ", ".join(file.shown for file in found.measured) or f"what an agent loads in {cwd}"
            remedy = " ".join(self.warnings) or "Name the instruction files with `files` under [prose]."
            raise InputError(f"No prose rule was found in {where}. {remedy}", slug="no-rules")

    def diff(self, rule: str) -> str:
        file, found = self.places[rule]
        before, after = file.source.splitlines(), without(file.source, [found]).splitlines()
        return "\n".join(
            difflib.unified_diff(before, after, f"a/{file.shown}", f"b/{file.shown}", lineterm="")
        )

    def _rules(self, file: PileFile, grain: Grain, namer: Namer) -> Iterator[PileRule]:
        if "\0" in file.text:
            message = "it is not UTF-8 text, so an agent reads it garbled. Save it as UTF-8."
            raise InputError(message, slug="not-text", file=file.shown)
        lines = file.source.split("\n")
        for found in split_prose(file.source, grain):
            if found.kind == "import" or file.fate(found.line, found.end_line) is not Fate.LOADED:
                continue
            name = namer.id_for(found.id.partition("~")[0])
            self.places[name] = file, found
            tokens = estimate_tokens(found.text, family_of(self.agent))
            lead_in = lines[found.lead_in - 1].strip() if found.lead_in else None
            place = file.shown, found.line, found.end_line
            yield PileRule(name, *place, found.text, tokens, found.sections, lead_in)
        if pasted := _PASTED_BULLET.search(file.source):
            self.warnings.append(
                f"{file.shown}:{file.line_of(pasted.start())}: a no-break space follows the bullet, so the "
                "line counts as part of the text above it, and not as a rule. Type a plain space."
            )
        if file.cut:
            self.warnings.append(
                f"The rules of {file.shown} from line {file.line_of(file.cut.start)} on are not measured, "
                f"since they never reach the model: {file.cut.why}."
            )

    def _variant(self, gone: frozenset[str] = frozenset()) -> Variant:
        going: dict[Path, list[ProseRule]] = {file.path: [] for file in self.files}
        for name in sorted(gone):
            going[self.places[name][0].path].append(self.places[name][1])
        return self.less(going)

    def less(self, going: Mapping[Path, list[ProseRule]]) -> Variant:
        """`going` has the `path` of every file. A rule that holds an import takes that file with it."""
        reached = {file.real for file in self.files if file.imported_by not in going}
        while more := {
            target
            for file in self.files
            if file.real in reached
            for target in _imported(file, going[file.path])
            if target not in reached
        }:
            reached |= more
        return tuple(_text(file, going[file.path]) for file in self.files if file.real in reached)


def _imported(file: PileFile, going: list[ProseRule]) -> Iterator[Path]:
    for found in file.imports:
        if not any(rule.line <= found.line <= rule.end_line and found.written in rule.text for rule in going):
            yield inside.real(found.target)


def _text(file: PileFile, going: list[ProseRule]) -> PileText:
    source = text = without(file.source, going)
    for part in file.omitted:
        left_out = file.source[part.start : part.end]
        text = text.removesuffix(left_out) if part.fate is Fate.CUT else text.replace(left_out, "", 1)
    return PileText(file.shown, source, text.removeprefix("\ufeff").replace("\r\n", "\n").strip())
