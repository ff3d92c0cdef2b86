"""The index of what Claude Code has chosen to remember about a project."""

from pathlib import Path

from rulerent.agents.launch import Launch
from rulerent.agents.loading import files
from rulerent.agents.loading.claude_code.options import Options
from rulerent.agents.loading.claude_code.reading import stripped
from rulerent.core.pile import Kind, PileFile, Scope

MOST_LINES = 200
MOST_CHARACTERS = 25_000
_LONGEST_SLUG = 200


def memory(launch: Launch, options: Options, notes: list[str]) -> list[PileFile]:
    if not launch.user or not options.has_memory:
        return []
    folder = _folder(launch, options, notes)
    file = files.find(launch, folder / "MEMORY.md", Kind.MEMORY, Scope.USER)
    return [_capped(stripped(file))] if file else []


def _folder(launch: Launch, options: Options, notes: list[str]) -> Path:
    if (chosen := options.memory_folder) and chosen.startswith(("/", "~/")):
        return launch.home / chosen.removeprefix("~/")
    records = launch.claude_records(launch.claude_project)
    if len(records.name) > _LONGEST_SLUG:
        notes.append("The project's path is too long to tell where its memory is kept, so none is counted.")
    return records / "memory"


def _capped(file: PileFile) -> PileFile:
    text = "".join(file.source[start:end] for start, end in file.kept)
    length, why = len("\n".join(text.split("\n")[:MOST_LINES])), f"only {MOST_LINES} lines of memory load"
    if length > MOST_CHARACTERS:
        line_end = text.rfind("\n", 0, MOST_CHARACTERS + 1)
        length = line_end if line_end > 0 else MOST_CHARACTERS
        why = f"only {MOST_CHARACTERS:,} characters of memory load"
    if length == len(text):
        return file
    length += text[length] == "\n"
    for start, end in file.kept:
        if length < end - start:
            return files.cut(file, start + length, why)
        length -= end - start
    return file
