"""Bash entries that miss the commands they seem to be about."""

import re

from rulerent.agents.claude.command_pattern import CommandPattern, command_pattern
from rulerent.agents.claude.entries import Entry
from rulerent.agents.claude.flaw import Flaw
from rulerent.agents.claude.json_files import object_in
from rulerent.agents.claude.script import is_modelled, read_script
from rulerent.agents.claude.steps import brief
from rulerent.agents.launch import Launch
from rulerent.syntax.commands import Feature

_CONTINUATION = re.compile(r"(do|done|then|else|elif|fi|esac)( |$)")
_OPENING = re.compile(r"(for|while|until|if|case)( |$)")
_CLOSING = re.compile(r"\b(done|fi|esac)\b")
_RUN = re.compile(r"(?:npm run|(?:pnpm|yarn|bun)(?: run)?) ([\w:-]+)")


def command_flaw(entry: Entry, launch: Launch) -> Flaw | None:
    specifier = entry.specifier or ""
    pattern = command_pattern(specifier)
    if specifier.startswith("command:") and specifier != "command:*":
        spelling = f"Bash({specifier.removeprefix('command:').strip()})"
        return Flaw("field-in-rule", "A rule cannot name the field `command`.", (spelling,))
    return (
        _saved_text(entry, pattern)
        or _colon(specifier, pattern)
        or _operator(entry, pattern)
        or _package_script(pattern, launch)
    )


def _saved_text(entry: Entry, pattern: CommandPattern) -> Flaw | None:
    specifier, allows = entry.specifier or "", entry.list_name == "allow"
    is_opening = allows and _OPENING.match(pattern.head) and not _CLOSING.search(specifier)
    is_whole_word = pattern.kind != "wildcard" or len(pattern.shapes) > 1 or " " in pattern.head
    if is_whole_word and (is_opening or _CONTINUATION.match(pattern.head)):
        cause = "It is a piece of a loop or an `if`, and rules are matched against the commands inside those."
        return Flaw("shell-fragment", cause, advice="Write a rule for the command inside instead.")
    if allows and specifier in ("EOF", "EOF:*"):
        cause = "It is the end of a here-document, and no command."
        return Flaw("shell-fragment", cause, advice="Delete it.")
    if allows and re.search(r"<<-?\s*['\"]*\w+.*\n", specifier):
        cause = "It holds a whole here-document, so it matches only a command with this very text."
        return Flaw(
            "saved-heredoc", cause, advice="Delete it, or keep only the start of the command and ` *`."
        )
    return None


def _colon(specifier: str, pattern: CommandPattern) -> Flaw | None:
    head = pattern.head
    if specifier in (":*", "*:*"):
        return Flaw("misplaced-colon", "`:*` needs a command before it.", ("Bash",))
    if found := re.fullmatch(r"([\w.-]+):\*(\*| .+)", specifier):
        cause = "`:*` counts only at the very end, so this looks for a colon in the program's name."
        rest = "" if found[2] == "*" else found[2]
        return Flaw("misplaced-colon", cause, (f"Bash({found[1]} *{rest})",))
    if pattern.kind != "prefix":
        return None
    if head.endswith(" "):
        return Flaw("misplaced-colon", "With a space before `:*`, nothing matches.", (f"Bash({head}*)",))
    # In `rm -rf *:*` the star may be meant as the shell's own.
    if re.search(r"^\*|\s\*\s", head) or re.fullmatch(r"(?!rm |ls |cat )[\w -]+ \*", head):
        cause = "Before a final `:*`, a `*` is no wildcard and matches only a star."
        return Flaw("literal-star", cause, (f"Bash({head.rstrip('*')}*)",))
    if re.search(r"\w=$|^\S+/$|://\S*/$|://$", head):
        cause = f"`:*` matches whole words only, so this misses {brief(head + 'x')}."
        return Flaw("prefix-ends-in-word", cause, (f"Bash({head}*)",))
    return None


def _operator(entry: Entry, pattern: CommandPattern) -> Flaw | None:
    """Tries the pattern on the plainest command that it seems to describe."""
    if not re.search(r"[|;&<>]", entry.specifier or "") or not is_modelled(entry.text):
        return None
    example = re.sub(r"(?<=\w)\0$", "", "\0".join(pattern.shapes[0])).replace("\0", "x")
    script = read_script(example)
    line, is_chain = script.line, len(script.parts) > 1
    if script.obstacle or any(pattern.matches(part.command.text) for part in script.parts):
        return None
    is_seen_whole = entry.list_name != "allow" and (Feature.PIPE in line.features or line.redirects)
    if (is_chain and is_seen_whole) or (
        pattern.kind != "wildcard" and (is_chain or entry.list_name != "allow")
    ):
        return None
    if is_chain:
        cause = f"A line is matched one command at a time, so this misses {brief(example)}."
        return Flaw("operator-in-rule", cause, advice="Write a rule for each command, or use a hook.")
    if not line.redirects:
        return None
    cause = f"Redirections are taken off before a command is matched, so this misses {brief(example)}."
    advice = "Leave the redirection out. Edit rules govern the files that commands write to."
    return Flaw("operator-in-rule", cause, advice=advice)


def _package_script(pattern: CommandPattern, launch: Launch) -> Flaw | None:
    found = _RUN.fullmatch(pattern.head) if pattern.kind == "prefix" else None
    if not found:
        return None
    scripts = object_in(launch.cwd / "package.json", "scripts")
    missed = [name for name in scripts if name.startswith(f"{found[1]}:")]
    # Where the script itself exists, the entry may be meant for it alone.
    if not missed or found[1] in scripts or " run " not in pattern.head:
        return None
    cause = f"`:*` matches whole words only, so this misses `{missed[0]}`. No script is named `{found[1]}`."
    return Flaw("prefix-ends-in-word", cause, (f"Bash({pattern.head}*)",))
