"""Rules that name a package script, a make target or a just recipe that is defined nowhere in the project."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from rulerent.agents.loading import lookup
from rulerent.agents.loading.tree import Tree
from rulerent.agents.prose_findings.claims import Claim, claims
from rulerent.agents.prose_findings.survey import Survey, named
from rulerent.agents.prose_findings.wording import is_placeholder
from rulerent.core.finding import Finding, Severity, finding
from rulerent.syntax.words import word_set

_START = r"(?:^|&&|;|\|\|)\s*(?:[A-Z_]+=\S*\s+)*"
_WORKSPACE = r"(?:\s+(?:-r|--recursive|(?:--filter|-F|--workspace|workspace)[ =]\S+))*"
_NAME = r"(?P<name>[a-z][\w:.-]*\w)(?=\s|;|$)"
# `yarn x`, `pnpm x` and `bun run x` also run programs and files, but none has a colon or one of these names.
_NO_PROGRAM = r"(?=\s+(?:\w[\w-]*:\w|(?:lint|test|build|dev|format|typecheck|type-check|deploy)(?![\w.:-])))"
_CALLS = {
    "script": re.compile(
        rf"{_START}(?:(?:npm|pnpm){_WORKSPACE}\s+run(?:-script)?|npm(?=\s+test(?:\s|$))"
        rf"|(?!bun\s+(?:test|build)(?!:)|pnpm\s+deploy(?!:))(?:yarn|pnpm|bun){_WORKSPACE}(?:\s+run)?{_NO_PROGRAM})"
        rf"\s+{_NAME}"
    ),
    "make target": re.compile(rf"{_START}make\s+{_NAME}"),
    "just recipe": re.compile(rf"{_START}just\s+{_NAME}"),
}
_STAND_INS = word_set("script script-name command target task recipe env restart sure")
_OPEN_MAKEFILE = re.compile(r"^(?:-?s?include\s|\.DEFAULT\s*:|[^\s#=:][^#=:\n]*?(?<!\\):(?![:=]))", re.M)
_OPEN_JUSTFILE = re.compile(r"^(?:import|mod|!include|set fallback)\b", re.M)
_FEW = 6

Knows = Callable[[str], bool]


def script_findings(survey: Survey) -> Iterator[Finding]:
    @cache
    def definitions(kind: str) -> Knows:
        return {"script": _scripts, "make target": _targets, "just recipe": _recipes}[kind](survey.tree)

    by_file: dict[tuple[Path, str], dict[str, Claim]] = defaultdict(dict)
    named_in: Counter[Path] = Counter()
    for claim in claims(survey) if survey.tree.complete else ():
        named_in[claim.document.file.real] += 1
        for kind, name in _calls(claim.text):
            if not definitions(kind)(name):
                by_file[claim.document.file.real, kind].setdefault(name, claim)
    for (file, kind), missing in by_file.items():
        has_manifest = kind != "script" or bool(_files(survey.tree, "package.json"))
        for name, claim in missing.items():
            # With no package.json, a long file or a list of commands is likely to be a template.
            if has_manifest or (named_in[file] <= _FEW and claim.is_needed):
                yield _missing(survey, claim, kind, name)


def _missing(survey: Survey, claim: Claim, kind: str, name: str) -> Finding:
    agents = named(claim.document.agents)
    consequence = f"The project has no {kind} called {name}, so this command fails for {agents}."
    place, remedy = survey.place(claim.document.file, claim.line), "Correct the name, or delete the rule."
    return finding("script-missing", Severity.WARNING, place, consequence, remedy)


def _calls(command: str) -> Iterator[tuple[str, str]]:
    if "--if-present" not in command and not re.search(
        r"\s(-C|-f|--prefix|--dir|--cwd)\b|\bcd [~/$.]", command
    ):
        for kind, call in _CALLS.items():
            names = (found["name"] for found in call.finditer(command))
            yield from ((kind, name) for name in names if name not in _STAND_INS and not is_placeholder(name))


def _files(tree: Tree, *names: str) -> list[Path]:
    return [tree.top / folder / name for name in names for folder in tree.folders_with(name)]


def _scripts(tree: Tree) -> Knows:
    """A script of any workspace counts: the prose seldom says where a command is run."""
    manifests = [lookup.read_json(path) for path in _files(tree, "package.json")]
    if _files(tree, "package.yaml", "package.json5", ".gitmodules"):
        return lambda name: True
    tables = [manifest.get("scripts") if isinstance(manifest, dict) else None for manifest in manifests]
    names = {name for table in tables if isinstance(table, dict) for name in table}
    is_unsure = manifests[:1] == [None]
    return lambda name: is_unsure or name in names


def _targets(tree: Tree) -> Knows:
    text = "\n".join(map(lookup.read_text, _files(tree, "Makefile", "makefile", "GNUmakefile")))
    # Includes, patterns and computed names define targets that cannot be told without running make.
    is_open = any(re.search(r"[%$]|include|DEFAULT", head) for head in _OPEN_MAKEFILE.findall(text))
    is_open = (
        is_open or "$(eval" in text or bool(_files(tree, "CMakeLists.txt", "Makefile.am", "Makefile.in"))
    )
    return _words(text, is_open)


def _recipes(tree: Tree) -> Knows:
    text = "\n".join(map(lookup.read_text, _files(tree, "justfile", "Justfile", ".justfile")))
    return _words(text, bool(_OPEN_JUSTFILE.search(text)))


def _words(text: str, is_open: bool) -> Knows:
    words = set(re.findall(r"[\w.-]+", text))
    return lambda name: is_open or not words or name in words or "." in name or ":" in name
