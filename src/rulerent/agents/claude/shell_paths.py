"""What a command line's files and folder changes add to its decision."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.file_tools import protection_steps, rule_steps
from rulerent.agents.claude.folders import is_within
from rulerent.agents.claude.operands import Access, family, touches_files, writes_files
from rulerent.agents.claude.script import Script
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.steps import Step, brief, maybe
from rulerent.agents.claude.wrappers import program
from rulerent.syntax.commands import Feature, Word

_GIT_STRUCTURE = frozenset(("head", "objects", "refs", "hooks"))
_UNSEEN = "It is not known whether Claude Code sees that this command reaches {}."


def _tool(access: Access) -> str:
    return "Edit" if access.writes else "Read"


class ShellPaths:
    def __init__(self, session: Session, script: Script) -> None:
        self._session, self._script = session, script
        self._folders = [session.cwd]
        for target in script.folder_changes:
            self._folders.append(self._absolute(target, self._folders[-1]))
        self._moves = any(folder != session.cwd for folder in self._folders)
        stays = script.starts_with_cd and script.folder_changes[0].raw == session.cwd
        self._may_move = bool(script.folder_changes) and not stays

    def denials(self) -> Iterator[Step]:
        for access, path in self._places():
            for step in rule_steps(self._session, "deny", _tool(access), path):
                yield self._as_sure_as(access, step, path)

    def alarms(self) -> Iterator[Step]:
        """Prompts that even a rule for all of Bash does not spare."""
        for access, path in self._places():
            if access.writes:
                steps = protection_steps(self._session, path)
                yield from (self._as_sure_as(access, step, path) for step in steps)
                if len(self._session.folders.spellings(path)) > 1:
                    yield maybe("ask", f"{self._session.shown(path)} leads through a link, which may prompt.")
                if self._script.removes and self._is_vital(access.word, path):
                    yield maybe("ask", f"Claude Code may call removing {brief(access.word.raw)} dangerous.")
        if Feature.BACKGROUND in self._script.line.features and self._script.accesses:
            yield maybe("ask", "A background job that names files may prompt whatever the rules allow.")

    def prompts(self) -> Iterator[Step]:
        """Prompts that a rule for the command does not spare."""
        for access, path in self._places():
            for step in self._reach(access, path):
                yield self._as_sure_as(access, step, path)
        for words in self._script.programs:
            if words[0].value in ("cp", "mv") and any(word.value.startswith("-") for word in words):
                yield maybe("ask", f"Most options make {words[0].value} prompt whatever the rule for it.")
            if self._may_move and words[0].value != "cd":
                yield from self._after_cd(words)
        if self._may_move and self._script.outputs:
            yield maybe("ask", "A command with both a cd and a redirection may prompt.")
        if self._moves and any(access.writes for access in self._script.accesses):
            yield Step("ask", "The command changes folder and writes files, which always prompts.")

    def folder_prompts(self) -> Iterator[Step]:
        if len(self._folders) > 2:
            yield Step("ask", "The command changes folder more than once, which always prompts.")
        if len(self._folders) > 1 and any(each.operator == "<" for each in self._script.line.redirects):
            yield maybe("ask", "A command that changes folder and redirects its input may prompt.")
        programs = self._script.programs
        runs_git = any(words[0].value == "git" for words in programs)
        written = (access.word.value for access in self._script.accesses if access.writes)
        if runs_git and any(_GIT_STRUCTURE.intersection(path.lower().split("/")) for path in written):
            yield maybe("ask", "A command that runs git and writes what could be a repository may prompt.")
        if len(self._folders) > 1 and any(program(word) == "git" for words in programs for word in words):
            if self._moves and runs_git:
                yield Step("ask", "The command changes folder and runs git, which always prompts.")
            elif self._moves or not self._script.starts_with_cd:
                yield maybe("ask", "A command with both cd and git may prompt.")

    def _after_cd(self, words: Sequence[Word]) -> Iterator[Step]:
        rules = self._session.rules
        if writes_files(words):
            yield maybe("ask", "The command changes folder and may write files, which prompts.")
        elif touches_files(words) and (rules.specific("deny", "Read") or rules.whole("deny", "Read")):
            yield maybe("ask", f"After a cd, Read deny rules may make {family(words)[0]} prompt.")

    def _reach(self, access: Access, path: str) -> Iterator[Step]:
        session, word = self._session, access.word
        if not word.is_literal or word.value.startswith("~") or "$" in word.value or "`" in word.value:
            is_plain = not session.folders.is_inside(path) and not self._path_allow(access, path)
            yield Step("ask", f"Claude Code cannot check {brief(word.raw)}, so it asks.", is_sure=is_plain)
        elif ".." in word.value.lstrip("./").split("/") or any(mark in word.value for mark in "\\{="):
            yield maybe("ask", f"Claude Code may decline to check {brief(word.raw)}.")
        elif any(mark in word.value for mark in "*?[") and (access.writes or ".." in word.value):
            yield Step("ask", f"Claude Code cannot check the files {brief(word.raw)}.", is_sure=word.has_glob)
        if not self._needs_rule(access, path):
            return
        if hit := self._path_allow(access, path):
            if not hit[1] or session.path_rule("ask", _tool(access), path):
                yield maybe("ask", f"It is not known whether the rules open {session.shown(path)}.")
            return
        need = "write" if access.writes else "read"
        why = f"No rule lets the command {need} {session.shown(path)}, so Claude Code asks."
        is_sure = not session.folders.is_agents_own(path)
        spellings = session.folders.spellings(path)
        is_sure = is_sure and not any(
            session.rules.for_path("allow", _tool(access), each) for each in spellings
        )
        yield Step("ask", why) if is_sure else maybe("ask", _UNSEEN.format(session.shown(path)))

    def opening_rules(self) -> list[Entry]:
        """The entries without which the line's files would prompt."""
        places = ((access, path) for access, path in self._places() if self._needs_rule(access, path))
        return [hit[0] for access, path in places if (hit := self._path_allow(access, path))]

    def _needs_rule(self, access: Access, path: str) -> bool:
        is_output = (
            any(access.word is each.word for each in self._script.outputs)
            and self._session.mode != "acceptEdits"
        )
        return is_output or not self._session.folders.is_inside(path)

    def _path_allow(self, access: Access, path: str) -> tuple[Entry, bool] | None:
        hit = self._session.path_rule("allow", _tool(access), path)
        # The read that goes with a cp, mv or sed passes where the write does.
        is_edited = not access.writes and Access(access.word, True, access.is_sure) in self._script.accesses
        return hit or (self._session.path_rule("allow", "Edit", path) if is_edited else None)

    def _is_vital(self, word: Word, path: str) -> bool:
        launch = self._session.folders.launch
        folder = path.removesuffix("/*")
        vital = (*self._session.folders.working, self._session.cwd, str(launch.home))
        is_above = any(is_within(each, folder) for each in vital)
        is_wild = word.has_glob and not self._session.folders.is_inside(path)
        return is_above or is_wild or folder.count("/") <= 1 or not word.is_literal or self._moves

    def _places(self) -> Iterator[tuple[Access, str]]:
        """Each access with its path. After a cd, that is sure only for the plain `cd folder && ...`."""
        for access in self._script.accesses:
            paths = list(dict.fromkeys(self._absolute(access.word, folder) for folder in self._folders))
            if access.if_folder and not any(os.path.isdir(posixpath.dirname(each)) for each in paths):  # noqa: PTH112
                continue
            is_the_cd = self._script.starts_with_cd and access.word is self._script.folder_changes[0]
            if len(paths) == 1 or is_the_cd:
                yield access, paths[0]
            else:
                is_plain = self._script.starts_with_cd and len(paths) == 2 and not access.writes
                for path in paths:
                    yield replace(access, is_sure=access.is_sure and is_plain and path == paths[1]), path

    def _absolute(self, word: Word, folder: str) -> str:
        value = word.value
        if not word.is_literal and value.startswith("$HOME"):
            value = "~" + value.removeprefix("$HOME")
        return self._session.folders.absolute(value, folder)

    def _as_sure_as(self, access: Access, step: Step, path: str) -> Step:
        is_plain = not access.word.has_glob and not any(mark in access.word.value for mark in "{$`\\\"'*?[")
        if (access.is_sure and (is_plain or not step.entries)) or not step.is_sure:
            return step
        return step.doubted(_UNSEEN.format(self._session.shown(path)))
