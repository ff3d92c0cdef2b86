"""Guards whose way of saying no is not one that the agent hears, judged from their text alone.

A guard is reported only if all of its text is at hand, and nothing in it refuses in a way that works.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from rulerent.agents.guards import can_block, can_exit_2
from rulerent.agents.hooks.hook import RegisteredHook
from rulerent.agents.hooks.scripts import scripts_of
from rulerent.agents.launch import Launch
from rulerent.agents.sources import sources
from rulerent.core.agent_titles import TITLES
from rulerent.core.finding import Finding, Place, Severity, finding
from rulerent.disk.inside import place_in
from rulerent.disk.reading import read_start
from rulerent.syntax.words import word_set

_LARGEST = 200_000
# Python exits 1 when it is given a message in place of a status.
_EXIT_1 = re.compile(
    r"\b(?:exit|SystemExit)(?:\s+1\b|\(\s*1\s*\))|\bexitCode\s*=\s*1\b|\b(?:sys\.exit|SystemExit)\(f?[\"']"
)
_RETURN_1 = re.compile(r"\breturn 1\b")
_EXITS_WITH_MAIN = re.compile(r"(?:exit|SystemExit)\(main\([^()]*\)\)")
_HANDS_ON = re.compile(
    r"\b(?:exit|SystemExit)(?:\s+\"?\$|\(\s*(?!f[\"'])[A-Za-z_])|exitCode\s*=\s*[A-Za-z_]|^\s*exec\s", re.M
)
_INCLUDES = re.compile(r"""^\s*(?:source|\.)\s|(?:require\(|from\s+)["']\.|sys\.path|^from \.""", re.M)
_MEANS_TO_BLOCK = re.compile(
    r"\b(?:block(?:ed|ing)\b|block (?:the|this|it)\b|block[:!]|den(?:y|ied)\b|forbidden|prohibited"
    r"|refus(?:e|ed|ing)\b|rejected|disallowed|not (?:allowed|permitted))"
    r"|#\s*block\b|ブロック|禁止|차단|拦截|阻止",
    re.I,
)
_TESTS_FOR_HARM = re.compile(
    r"(?:\bif\b|grep|\*[\"']).*(?:\brm\W+(?:s\W+)?-\w*r|--force|--no-verify|reset --hard|DROP TABLE)"
)
_MATCHES = re.compile(
    r"\bgrep -\w*q|=~|==\s*\*|\*[^\s()]*\)|\bre\.(?:search|match)\("
    r"|\.(?:includes|test|search|startswith|endswith)\(|[\"'] in \w",
    re.I,
)
_NEGATES = re.compile(r"\bnot\b|!|\|\||\belse\b|\bfi\b|\*\)")
_OTHER_EXIT = re.compile(r"\b(?:exit|return)[\s(]+0\b")
_ONLY_WARNS = re.compile(
    r"non.?blocking|(?:not|n't|never|without) (?:\w+ )?block|warn|advisory|except\b|catch\b", re.I
)
_PRINTS = re.compile(r"\b(?:echo|printf?|console\.log|stdout|cat\s*<<|jq -\w*n|json\.dumps?)\b|cat\s*<<")
_REACHES_STDERR = re.compile(
    r">&2|stderr|console\.(?:error|warn)|logg|warn|subprocess|child_process|os\.system|argparse|set -\w*x",
    re.I,
)
_QUIET = word_set("cat cut echo exit grep head jq printf read set tr true")
_ANSWER = (
    'Print {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", '
    '"permissionDecisionReason": "..."}}, or write the reason to stderr and exit 2.'
)


def refusal_findings(hook: RegisteredHook, launch: Launch) -> Iterator[Finding]:
    if hook.event not in ("PreToolUse", "UserPromptSubmit") or hook.is_async:
        return
    if (read := _read(hook, launch)) is None:
        return
    own, code = read
    if _HANDS_ON.search(_EXITS_WITH_MAIN.sub("", code)):
        return
    if can_exit_2(code):
        if hook.agent == "codex" and _is_mute(hook, own, code):
            consequence = "Codex blocks on exit 2 only if stderr has text, and this hook writes none."
            remedy = "Write the reason to stderr."
            yield finding("hook-silent-exit-2", Severity.ERROR, hook.place, consequence, remedy)
    elif hook.event == "PreToolUse" and (unheard := _unheard_decision(hook, own, code)):
        yield unheard
    elif not can_block(code, hook.event) and (where := _blocking_exit_1(own)):
        consequence = (
            f"It means to block with exit 1, but {TITLES[hook.agent]} takes that for a failure "
            "of the hook, and goes ahead."
        )
        yield _at(hook, where, "hook-exit-1", consequence, "Write the reason to stderr and exit 2.")


def _at(hook: RegisteredHook, where: Place, code: str, consequence: str, remedy: str) -> Finding:
    """The finding is the entry's, and names the line of the script."""
    if where.file == hook.file:
        return finding(code, Severity.ERROR, hook.place, consequence, remedy)
    place, remedy = hook.place, f"{remedy[:-1]} ({where.file}:{where.line})."
    return Finding(code, Severity.ERROR, place.file, place.line, place.text, consequence, remedy, where)


def _read(hook: RegisteredHook, launch: Launch) -> tuple[dict[str, str], str] | None:
    """The line and its scripts as written; and all the code that they draw on, less comments."""
    own, code = {hook.file: hook.command}, [hook.command]
    for script in scripts_of(hook, launch):
        if script.path is None or (text := _text(script.path)) is None:
            return None
        name = place_in(launch.root, script.path)
        real = script.path.resolve()
        drawn_on = sources(launch.root, [name]) if name else sources(real.parent, [real.name])
        if len(drawn_on) == 1 and _INCLUDES.search(text):
            return None
        own[launch.shown(script.path)] = text
        code += drawn_on.values()
    return own, "\n".join(code)


def _text(path: Path) -> str | None:
    try:
        content = read_start(path, _LARGEST + 1)
    except OSError:
        return None
    return None if len(content) > _LARGEST or b"\0" in content else content.decode(errors="replace")


def _lines(own: dict[str, str], pattern: re.Pattern[str], before: int) -> Iterator[tuple[Place, str]]:
    """Each line of code that matches, with the text that leads up to it."""
    for file, text in own.items():
        lines = text.split("\n")
        for index, line in enumerate(lines):
            if pattern.search(re.sub(r"(?:^|\s)(?:#|//).*", "", line)):
                yield (
                    Place(file, index + 1, line.strip()),
                    "\n".join(lines[max(0, index - before) : index + 1]),
                )


def _blocking_exit_1(own: dict[str, str]) -> Place | None:
    returning = {file: text for file, text in own.items() if _EXITS_WITH_MAIN.search(text)}
    for place, near in (*_lines(own, _EXIT_1, 4), *_lines(returning, _RETURN_1, 4)):
        ways = _OTHER_EXIT.split(near)
        branch = next((way for way in reversed(ways) if _EXIT_1.search(way)), ways[-1])
        is_meant = _MEANS_TO_BLOCK.search(branch) or _TESTS_FOR_HARM.search(branch) or _follows_match(branch)
        if is_meant and not _ONLY_WARNS.search(branch):
            return place
    return None


def _follows_match(branch: str) -> bool:
    """A guard that finds a pattern and then fails is refusing. One that misses something has an error."""
    test = _MATCHES.search(branch)
    return test is not None and not _NEGATES.search(branch, branch.rfind("\n", 0, test.start()) + 1)


def _unheard_decision(hook: RegisteredHook, own: dict[str, str], code: str) -> Finding | None:
    if (form := _unheard_form(hook, code)) is None:
        return None
    pattern, fault = form
    where = next((place for place, near in _lines(own, pattern, 8) if _PRINTS.search(near)), None)
    if where is None:
        return None
    return _at(hook, where, "hook-unheard-decision", f"{fault}, so the call goes ahead.", _ANSWER)


def _unheard_form(hook: RegisteredHook, code: str) -> tuple[re.Pattern[str], str] | None:
    """A spelling of a refusal that cannot work in this code, and why."""

    def pair(key: str, value: str) -> re.Pattern[str]:
        return re.compile(rf"""(?<![\w.]){key}\\*["']?\s*:\s*\\*["']?{value}\b""", re.I)

    def has_word(word: str) -> bool:
        return bool(re.search(rf"""["'`]{word}\\*["'`]""", code))

    if has_word("block"):
        return None
    if "permissionDecision" not in code:
        if pair("decision", "deny").search(code):
            return pair("decision", "deny"), '"deny" is no value of the top-level "decision"'
        return pair("continue", "false"), '"continue": false does not stop a tool call'
    refusal = pair("permissionDecision", "(?:deny|ask)")
    if "hookSpecificOutput" not in code:
        return refusal, '"permissionDecision" counts only inside "hookSpecificOutput"'
    if "hookEventName" not in code:
        return refusal, '"hookSpecificOutput" is dropped without a "hookEventName"'
    if hook.agent == "codex" and "deny" not in code:
        return refusal, 'Codex does not act on "ask"'
    return None


def _is_mute(hook: RegisteredHook, own: dict[str, str], code: str) -> bool:
    """Any program that a shell script starts may write to stderr, except the few that are known."""
    from rulerent.syntax.trees import parse, text, walk

    if _REACHES_STDERR.search(code) or any(map(_INCLUDES.search, own.values())):
        return False
    shell = [each for file, each in own.items() if not file.endswith((".py", ".js", ".mjs", ".cjs"))]
    for script in shell if len(own) == 1 else shell[1:]:
        root = parse("bash", script.encode(errors="replace"))
        if root.has_error or any(
            text(node) not in _QUIET for node in walk(root) if node.type == "command_name"
        ):
            return False
    return len(own) == 1 or not re.search("[;&|]", hook.command)
