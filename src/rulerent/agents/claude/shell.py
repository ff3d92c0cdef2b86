"""Deciding a Bash call."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rulerent.agents.claude.command_pattern import command_pattern
from rulerent.agents.claude.entries import Entry, ListName
from rulerent.agents.claude.forms import Forms, is_rewritten, rewritten_forms
from rulerent.agents.claude.operands import writes_files
from rulerent.agents.claude.script import Part, Script, read_script
from rulerent.agents.claude.session import Session
from rulerent.agents.claude.shell_paths import ShellPaths
from rulerent.agents.claude.steps import Step, brief, by_rule, maybe
from rulerent.agents.claude.wrappers import past_transparent
from rulerent.syntax.commands import Feature

_LONGEST = 10_000
_MOST_PARTS = 50
_EDITING = ("mkdir", "touch", "rm", "rmdir", "cp", "mv", "sed")


def shell_steps(session: Session, command: str) -> Iterator[Step]:
    if len(command) > _LONGEST:
        yield maybe("ask", f"A command of more than {_LONGEST:,} characters is not modelled.")
        return
    yield from _Shell(session, read_script(command)).steps()


def guard_steps(session: Session, script: Script, list_name: ListName) -> Iterator[Step]:
    """The deny or ask rules that match the line or a part of it."""
    for part in script.parts:
        yield from _part_guards(session, script, part, list_name)
    yield from _line_guards(session, script, list_name)


def _part_guards(session: Session, script: Script, part: Part, list_name: ListName) -> Iterator[Step]:
    is_parsed = Feature.ERROR not in script.line.features
    for entry, is_sure in _matches(session, list_name, part.guarded):
        yield by_rule(entry, brief(part.command.text), is_sure=is_sure and is_parsed)


def _line_guards(session: Session, script: Script, list_name: ListName) -> Iterator[Step]:
    line = script.line
    is_plain = not script.obstacle and not line.redirects and Feature.HEREDOC not in line.features
    if is_plain and len(script.parts) == 1:
        return
    # Patterns see the whole line only where it holds a pipe or cannot be taken apart.
    is_seen = Feature.PIPE in line.features or bool(script.obstacle)
    for entry, pattern in session.rules.for_command(list_name, line.text):
        is_sure = is_plain and (pattern.equals(line.text) or line.is_pipeline)
        if is_seen or pattern.equals(line.text):
            yield by_rule(entry, "the whole line", is_sure=is_sure)
    if is_seen:
        for entry, _ in _matches(session, list_name, _respellings(script)):
            yield by_rule(entry, "the whole line", is_sure=False)
    if line.features & {Feature.ERROR, Feature.OTHER}:
        for entry in session.rules.specific(list_name, "Bash"):
            pieces = command_pattern(entry.specifier or "").shapes[0]
            if all(word in line.text for piece in pieces for word in piece.split()):
                yield by_rule(entry, "text that the model cannot parse", is_sure=False)


def _respellings(script: Script) -> Forms:
    """The line as Claude Code might put it together again."""
    texts = [part.command.text for part in script.parts]
    if not texts:
        return Forms(())
    starts = (*script.parts[0].guarded.sure, *script.parts[0].guarded.doubtful)
    forms = [script.line.text.replace(texts[0], start, 1) for start in starts]
    if Feature.PIPE in script.line.features:
        forms += [" | ".join([start, *texts[1:]]) for start in starts]
        forms.append(re.sub(r"\s*\d?(>>?|<)&?\s*[^\s|;&]+", "", script.line.text))
    return Forms((), tuple(forms))


def _matches(session: Session, list_name: ListName, forms: Forms) -> Iterator[tuple[Entry, bool]]:
    for texts, is_sure in ((forms.sure, True), (forms.doubtful, False)):
        for text in texts:
            yield from ((entry, is_sure) for entry, _ in session.rules.for_command(list_name, text))


class _Shell:
    def __init__(self, session: Session, script: Script) -> None:
        self.session, self.script = session, script
        self.paths = ShellPaths(session, script)

    def steps(self) -> Iterator[Step]:
        session, script = self.session, self.script
        if len(script.parts) > _MOST_PARTS:
            yield maybe("ask", f"A line of more than {_MOST_PARTS} commands is not modelled.")
            return
        asks = list(guard_steps(session, script, "ask"))
        denials = list(self._denials())
        file_denials = list(self.paths.denials())
        if asks and file_denials:
            yield maybe("ask", "It is not known whether the ask rule or the file's deny rule comes first.")
        yield from denials
        yield from file_denials
        yield from (by_rule(entry, "every command") for entry in session.rules.whole("ask", "Bash"))
        alarms = list(self.paths.alarms())
        if session.mode == "bypassPermissions" or len(script.parts) > 1:
            alarms = [step.doubted(step.why) if self._whole_allows() else step for step in alarms]
        if session.mode == "bypassPermissions":
            alarms = [step.doubted("It is not known whether this prompts in this mode.") for step in alarms]
        yield from alarms
        yield from self._whole_line_allow()
        yield from asks
        yield from self._allow_all()
        if script.obstacle:
            yield script.obstacle
        yield from self.paths.folder_prompts()
        yield from self.paths.prompts()
        yield from self._parts()

    def _denials(self) -> Iterator[Step]:
        session, script = self.session, self.script
        if len(script.parts) > 1 and self._equal_rules("ask", (script.line.text,)):
            yield maybe("ask", "An ask rule for the whole line may outrank a deny rule for a part.")
        for part in script.parts:
            steps = list(_part_guards(session, script, part, "deny"))
            close_asks = (
                self._equal_rules("ask", (*part.guarded.sure, *part.guarded.doubtful)) if steps else []
            )
            if not close_asks:
                yield from steps
            elif not self._has_close_ask(part):
                yield from (step.doubted("An ask rule may outrank the deny rule here.") for step in steps)
            elif close_denies := self._equal_rules("deny", part.guarded.sure):
                yield by_rule(close_denies[0], brief(part.command.text))
        for step in _line_guards(session, script, "deny"):
            is_contested = any(self._equal_rules("ask", part.guarded.sure) for part in script.parts)
            yield step.doubted("An ask rule may outrank the deny rule here.") if is_contested else step

    def _has_close_ask(self, part: Part) -> bool:
        """An ask rule that spells the command out beats a deny rule that only covers it."""
        is_direct = not self.script.obstacle and all(word.value != "xargs" for word in part.command.words)
        is_direct = is_direct and not self._equal_rules("deny", part.guarded.doubtful)
        return is_direct and bool(self._equal_rules("ask", part.guarded.sure))

    def _equal_rules(self, list_name: ListName, texts: tuple[str, ...]) -> list[Entry]:
        find = self.session.rules.for_command
        return [entry for text in texts for entry, pattern in find(list_name, text) if pattern.equals(text)]

    def _whole_allows(self) -> list[Entry]:
        return self._equal_rules("allow", (self.script.line.text,))

    def _whole_line_allow(self) -> Iterator[Step]:
        script, features = self.script, self.script.line.features
        if len(script.parts) == 1 and not script.obstacle:
            return
        is_contested = features & {Feature.PIPE, Feature.BACKGROUND, Feature.SUBSHELL, Feature.GROUP}
        is_sure = not is_contested and not any(self.paths.folder_prompts())
        if script.obstacle and (script.accesses or any(_line_guards(self.session, script, "ask"))):
            is_sure = False
        if script.obstacle and len(script.parts) == 1 and any(guard_steps(self.session, script, "ask")):
            is_sure = False
        if self._equal_rules("ask", (script.line.text,)) or self.session.mode == "plan":
            is_sure = False
        yield from (by_rule(entry, "the whole line", is_sure=is_sure) for entry in self._whole_allows())

    def _allow_all(self) -> Iterator[Step]:
        if self.session.mode == "bypassPermissions":
            yield Step("allow", "Mode bypassPermissions permits what no deny or ask rule covers.")
        writes = self.script.outputs or any(map(writes_files, self.script.programs))
        if self.session.mode == "plan" and writes:
            yield maybe("ask", "Plan mode may hold back a command that writes.")
        yield from (by_rule(entry, "every command") for entry in self.session.rules.whole("allow", "Bash"))

    def _parts(self) -> Iterator[Step]:
        entries: list[Entry] = []
        for part in self.script.parts:
            steps = list(self._part_allows(part))
            if sure := next((step for step in steps if step.is_sure), None):
                entries += sure.entries
            elif steps:
                yield replace(steps[0], decision="ask")
            else:
                yield Step("ask", f"No rule covers {brief(part.command.text)}, so Claude Code asks.")
        entries += self.paths.edit_rules()
        if len(entries) == 1 and len(self.script.parts) == 1:
            yield by_rule(entries[0], brief(self.script.line.text))
        elif entries:
            yield Step(
                "allow", "Every part of the command is allowed by a rule or needs none.", tuple(entries)
            )
        else:
            mode = "only reads" if all(part.is_read_only for part in self.script.parts) else "edits files"
            yield Step("allow", f"The command {mode} inside a working directory, which needs no rule.")

    def _part_allows(self, part: Part) -> Iterator[Step]:
        command, subject = part.command, brief(part.command.text)
        words = past_transparent(command.words)
        for entry, is_sure in _matches(self.session, "allow", part.allowed):
            yield by_rule(entry, subject, is_sure=is_sure and self._holds(entry, part))
        if len(words) > 1 and words[0].raw == "xargs":
            yield from self._through_xargs(part)
        if is_rewritten(command) and words:
            for entry, _ in _matches(self.session, "allow", Forms((), tuple(rewritten_forms(command)))):
                yield by_rule(entry, subject, is_sure=False)
        if part.is_read_only is not False:
            why = f"It is not known whether Claude Code counts {subject} as read-only."
            yield Step("allow", why, is_sure=bool(part.is_read_only))
        if self.session.mode == "acceptEdits" and words and words[0].value in _EDITING:
            is_sure = words[0].raw == command.text.split()[0] and words[0].value not in ("mv", "sed")
            yield Step("allow", f"It is not known whether acceptEdits covers {subject}.", is_sure=is_sure)

    def _holds(self, entry: Entry, part: Part) -> bool:
        """Whether nothing stands between an allow rule that matches and the command."""
        pattern, command = command_pattern(entry.specifier or ""), part.command
        words = past_transparent(command.words)
        if pattern.kind != "exact" and any(word.value == "sed" for word in words):
            return bool(part.is_read_only)
        if is_rewritten(command) and words:
            return all(map(pattern.matches, rewritten_forms(command)))
        return True

    def _through_xargs(self, part: Part) -> Iterator[Step]:
        for text in part.allowed.sure:
            if text.startswith("xargs "):
                for entry, pattern in self.session.rules.for_command("allow", text.removeprefix("xargs ")):
                    if pattern.kind != "exact":
                        is_sure = len(pattern.shapes) > 1 and not is_rewritten(part.command)
                        yield by_rule(entry, brief(part.command.text), is_sure=is_sure)
