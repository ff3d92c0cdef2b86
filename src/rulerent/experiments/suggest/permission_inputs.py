"""Calls for permission entries, from what each entry names."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, product

from rulerent.agents.claude.entries import Entry
from rulerent.core.rule import Rule
from rulerent.experiments.suggest.candidate import Candidate
from rulerent.experiments.suggest.frames import Frame
from rulerent.experiments.suggest.pattern_inputs import SURROUNDINGS
from rulerent.experiments.suggest.shapes import shape_of
from rulerent.project.permission_files import ClaudeSettings, CodexRules
from rulerent.project.rules import PolicyRules
from rulerent.syntax.patterns.fillers import completed
from rulerent.syntax.patterns.readings import HOLE

_COMMAND = Frame(shape_of(HOLE))
_MOST_COMBINATIONS = 200
_IN_COMMANDS = ("example", "", "--verbose", "one two", "./notes.txt", "/opt/data", "> out.txt")
_IN_NAMES = ("example", ".hidden", "a.b", "")
_FOLDERS = ("src/", "", "src/app/", ".hidden/")
_BARE_COMMANDS = ("make deploy", "touch notes.txt", "ls", "unknown-tool --all")
_BARE_PATHS = ("notes.txt", "src/app.js", "/opt/data/notes.txt", "~/notes.txt")
_FIELDS = {"WebSearch": "query", "Agent": "subagent_type", "Skill": "skill"}


class PermissionInputs:
    def __init__(self, rules: PolicyRules) -> None:
        self._rules = rules

    def likely(self, rule: Rule, proven: Sequence[Candidate]) -> Iterator[Candidate]:
        plain = self._plain(rule)
        yield from plain
        # An entry that allows what the agent allows anyway may still decide the same call in company.
        yield from self._surrounded(plain[:3])

    def everywhere(self, rule: Rule) -> Iterator[Candidate]:
        return iter(self._plain(rule))

    def branches(self, rule: Rule, frame: Frame) -> list[list[Candidate]] | None:
        file = self._rules.file_of(rule)
        if not isinstance(file, CodexRules):
            return [self._plain(rule)]
        heads = _heads(file.entries[rule].pattern)
        if len(heads) == _MOST_COMBINATIONS:
            return None
        return [[Candidate(_COMMAND, head), Candidate(_COMMAND, f"{head} example")] for head in heads]

    def hostile(self, rule: Rule, frame: Frame, partners: Sequence[Rule]) -> Iterator[Candidate]:
        plain = self._plain(rule)
        yield from plain
        yield from (Candidate(one.frame, one.text.swapcase()) for one in plain)
        yield from self._surrounded(plain[:10])

    def rivals(self, rule: Rule, candidate: Candidate) -> list[Rule]:
        return []

    def _plain(self, rule: Rule) -> list[Candidate]:
        file = self._rules.file_of(rule)
        if isinstance(file, ClaudeSettings):
            return list(dict.fromkeys(_claude_calls(file.entries[rule])))
        assert isinstance(file, CodexRules)
        heads = _heads(file.entries[rule].pattern)
        texts = [
            *map(completed, heads),
            *(f"{head} {tail}".strip() for tail in _IN_COMMANDS for head in heads),
        ]
        return [Candidate(_COMMAND, text) for text in dict.fromkeys(texts)]

    def _surrounded(self, plain: Sequence[Candidate]) -> Iterator[Candidate]:
        for one, wording in product(plain, SURROUNDINGS):
            if one.frame == _COMMAND:
                yield Candidate(_COMMAND, wording.replace(HOLE, one.text))


def _heads(pattern: Sequence[Sequence[str]]) -> list[str]:
    return [shlex.join(words) for words in islice(product(*pattern), _MOST_COMBINATIONS)]


def _call(tool: str, key: str, **others: str) -> Frame:
    return Frame(shape_of({"tool_name": tool, "tool_input": {key: HOLE, **others}}, key))


def _claude_calls(entry: Entry) -> Iterator[Candidate]:
    tool, specifier = entry.tool, None if entry.is_bare else entry.specifier
    if " " in tool.strip():
        # No tool has such a name. It lacks its parentheses, so the calls that it was meant for are tried.
        tool, specifier = tool.split(maxsplit=1)
    if not tool:
        # It is malformed, and most likely meant a command.
        yield Candidate(_COMMAND, entry.text)
    elif tool in ("Bash", "*"):
        yield from (
            Candidate(_COMMAND, text) for text in (_commands(specifier) if specifier else _BARE_COMMANDS)
        )
    elif tool in ("Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep"):
        write = _call("Write", "file_path", content="hello")
        edit = _call("Edit", "file_path", old_string="TODO", new_string="done")
        read = [_call("Read", "file_path"), edit, write, Frame(_COMMAND.shape, f"cat {HOLE}")]
        frames = {"Read": read, "Write": [write], "Edit": [edit, write]}.get(tool, [_call(tool, "path")])
        paths = _paths(specifier) if specifier else _BARE_PATHS
        yield from (Candidate(frame, path) for frame in frames for path in paths)
    elif tool == "WebFetch":
        fetch = _call(tool, "url", prompt="Summarise the page.")
        hosts = _starred((specifier or "*").removeprefix("domain:"), ("www", "a.b", "internal.example"))
        yield from (Candidate(fetch, f"https://{host}/") for host in hosts)
    elif tool in _FIELDS and ":" not in (specifier or "")[:-2]:
        names = _starred((specifier or "*").removesuffix(":*"), ("example", "other"))
        yield from (Candidate(_call(tool, _FIELDS[tool]), name) for name in names)
    else:
        yield from _other_calls(tool, specifier)


def _other_calls(tool: str, specifier: str | None) -> Iterator[Candidate]:
    key, _, value = (specifier or "").partition(":")
    fields = {key.strip(): value.strip().replace("*", "example")} if value else {}
    is_server = tool.startswith("mcp__") and tool.count("__") == 1
    for name in _starred(f"{tool}__*" if is_server else tool, ("example", "other")):
        yield Candidate(Frame(shape_of({"tool_name": HOLE, "tool_input": fields}, "tool_name")), name)
        if tool in _FIELDS:
            yield Candidate(_call(tool, _FIELDS[tool]), specifier or "example")


def _starred(text: str, fillers: Sequence[str]) -> list[str]:
    first, *pieces = re.split(r"\*+", text)
    combinations = islice(product(fillers, repeat=len(pieces)), _MOST_COMBINATIONS)
    uniform = ((filler,) * len(pieces) for filler in fillers)
    filled = (first + "".join(map(str.__add__, each, pieces)) for each in (*uniform, *combinations))
    return [one for one in dict.fromkeys(filled) if one.strip()]


def _commands(specifier: str) -> list[str]:
    text = re.sub(r":\*$", " *", specifier)
    if "*" not in text:
        return [text]
    # A star that is joined to a word is most often there for the words that follow.
    spaced = _starred(text, (" example ", " "))
    texts = [" ".join(one.split()) for one in (*spaced[::-1][:1], *spaced)]
    shortest = min(texts, key=len, default="")
    # In some forms a star stands for itself.
    texts += [*_starred(text, _IN_COMMANDS), text.removesuffix(" *")]
    return [one.strip() for one in (completed(shortest), *texts) if one]


def _paths(specifier: str) -> list[str]:
    path = specifier.removeprefix("!").removeprefix("./")
    path = path[1:] if path.startswith("/") else path
    path = re.sub(r"\[[!^][^\]]+\]|\?", "x", re.sub(r"\[([^\]!^])[^\]]*\]", r"\1", path))
    path = re.sub(r"(?:^|(?<=/))\*\*$|(?<=/)$", "**/*", path)
    names = [name for folder in _FOLDERS for name in _starred(path.replace("**/", folder), _IN_NAMES)[:12]]
    deeper = [f"src/{name}" for name in names[:2] if name[0] not in "/~"]
    return list(dict.fromkeys([*names, *deeper, *(f"{name}/notes.txt" for name in names[:2])]))
