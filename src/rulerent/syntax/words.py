"""What the names and strings of a policy say about their role."""

import re
from collections.abc import Iterable

from rulerent.core.rule import Direction


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FLAG = word_set(
    "deny denied denies denylist block blocked blocks blocklist blacklist blacklisted ban banned forbid"
    " forbidden danger dangerous destructive reject rejected refuse unsafe bad risky sensitive protected"
    " disallow disallowed prohibited suspicious malicious detector detectors flag flagged violation"
    " violations finding findings catastrophic insecure die abort fail"
)
_FORBIDS = re.compile(r"^(no|zero|never) (access|read|write|edit|delete|modify|touch)\b")
_ASK = word_set("ask confirm")
_ALLOW = word_set(
    "allow allowed allows allowlist allowlisted whitelist whitelisted safe safelist exempt exemptions"
    " exception exceptions except exclude excluded excludes exclusions trusted permit permitted approve"
    " approved benign harmless"
)
_REWRITE = word_set(
    "normalize normalise normalizers normalisers normalizations normalisations replace replacements strip"
    " rewrite rewrites alias aliases substitutions wrapper wrappers homoglyphs noise"
)
_RULES = word_set(
    "pattern patterns regex regexes regexp re rx rule rules signature signatures keyword keywords phrase"
    " phrases secret secrets injection glob globs ignore ignored skip words"
)
_PLUMBING = word_set(
    "color colors colour colours emoji emojis icons levels message messages msg msgs reason reasons response"
    " output payload usage help description examples references slots fmt format template hint hints log ifs"
    " notify notifications recipients authors maintainers owners"
)
_OFTEN_PLUMBING = word_set("args argv arguments opts options headers fields all tags dependencies channels")
_FINDINGS = word_set("issues findings violations errors warnings problems hits matches alerts found")
_INPUT = word_set("command cmd path filepath filename file prompt content url")
_HANDLES = word_set("id pid session dir file tmp date today timestamp version")
_SETTING_KEYS = word_set("default fallback policy version timeout error errors failure unknown")
_DECISIONS = {
    **dict.fromkeys(word_set("deny block reject flag forbid denied blocked"), Direction.FLAG),
    **dict.fromkeys(_ASK, Direction.ASK),
    **dict.fromkeys(word_set("allow approve pass permit accept safe skip ignore allowed"), Direction.ALLOW),
}
_SEVERITIES = word_set("critical high medium low strict")
_SETTINGS = _SEVERITIES | word_set("warn warning error info debug true false yes no on off 0 1")
PROTOCOL_KEYS = word_set(
    "hookspecificoutput hookeventname permissiondecision permissiondecisionreason systemmessage decision"
    " tool_name tool_input tool_response hook_event_name session_id"
)
_PAYLOAD_FIELDS = word_set(
    "command file_path path content new_string old_string prompt url stdout stderr notebook_path edits cwd"
    " pattern reason text output null none undefined string object __main__ utf-8 utf8 ."
)
_ROUTES = word_set(
    "Bash Read Write Edit MultiEdit NotebookEdit NotebookRead Glob Grep LS WebFetch WebSearch Task Agent"
    " TodoWrite PowerShell apply_patch mcp__ PreToolUse PostToolUse UserPromptSubmit Stop SessionStart"
)
_BOOKKEEPING = word_set(
    "kind type action level severity mode event decision verdict argv platform debug verbose status"
    " returncode errno typeof ostype uname disable disabled enable enabled"
)
_LOGGING = word_set("log logger logging audit debug trace notify record telemetry metric metrics usage")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]


def agreed(directions: Iterable[Direction]) -> Direction:
    """The one way in which all of them push, or unclear."""
    found = set(directions)
    if found == {Direction.FLAG, Direction.ASK}:
        return Direction.FLAG
    if Direction.REWRITE in found:
        return Direction.REWRITE
    return found.pop() if len(found) == 1 else Direction.UNCLEAR


def name_direction(name: str) -> Direction | None:
    """None when the name says nothing; unclear when it says two things."""
    if _FORBIDS.search(" ".join(words_of(name))):
        return Direction.FLAG
    words = set(words_of(name))
    tables = {
        Direction.FLAG: _FLAG,
        Direction.ASK: _ASK,
        Direction.ALLOW: _ALLOW,
        Direction.REWRITE: _REWRITE,
    }
    found = [direction for direction, table in tables.items() if words & table]
    if not found:
        return None
    return Direction.UNCLEAR if words & {"not", "no", "non", "never"} else agreed(found)


def direction_of(name: str, ways: set[Direction]) -> Direction:
    """From a holder's name and the ways in which it is seen to push. Where they disagree, it is unclear."""
    named = name_direction(name)
    return agreed([*(ways - {Direction.UNCLEAR}), named] if named else ways)


def is_severity(text: str) -> bool:
    return text.lower() in _SEVERITIES


def decision_word(text: str) -> Direction | None:
    return _DECISIONS.get(text.lower())


def names_rules(name: str) -> bool:
    return not names_plumbing(name) and bool(name_direction(name) or _RULES & set(words_of(name)))


def names_plumbing(name: str, searched: bool = False) -> bool:
    """`GIT_ARGS` is plumbing, unless the input is `searched` for its members. `BLOCKED_ARGS` never is."""
    last = "".join(words_of(name)[-1:])
    return last in _PLUMBING or (last in _OFTEN_PLUMBING and not searched and not name_direction(name))


def names_findings(name: str) -> bool:
    return "".join(words_of(name)[-1:]) in _FINDINGS


def names_input(name: str) -> bool:
    """A part of the call under judgement."""
    words = words_of(name)
    return words[-2:] == ["tool", "input"] or "".join(words[-1:]) in _INPUT


def names_tool(name: str) -> bool:
    return words_of(name) in (["tool"], ["tool", "name"])


def names_handle(name: str) -> bool:
    """A variable such as `SESSION_ID`, with which a hook finds its own state."""
    return "".join(words_of(name)[-1:]) in _HANDLES and not names_rules(name)


def names_setting(key: str) -> bool:
    """A key that configures the rules beside it: `enabled`, `default`, `on_error`."""
    return looks_like_name(key) and (names_bookkeeping(key) or words_of(key)[-1] in _SETTING_KEYS)


def names_bookkeeping(name: str) -> bool:
    """A variable about the hook's own state or settings, not about the call under judgement."""
    words = words_of(name)
    return bool(words) and words[-1] in _BOOKKEEPING


def names_logging(name: str) -> bool:
    return (
        bool(_LOGGING & set(words_of(name))) and not decision_word(words_of(name)[-1])
    ) or name.startswith("log")


def is_switch(text: str) -> bool:
    return text.lower() in ("yes", "no", "true", "false", "on", "off")


def is_vocabulary(text: str) -> bool:
    """A word with which a hook talks to the agent or to itself."""
    word = text.strip().lower()
    return not word or any(word in table for table in (_DECISIONS, _SETTINGS, PROTOCOL_KEYS, _PAYLOAD_FIELDS))


def is_punctuation(text: str) -> bool:
    return bool(re.fullmatch(r"\*?[^\w\s~]{1,2}\*?", text)) and ".." not in text


def is_weak(text: str) -> bool:
    """A tool's name or bare punctuation: routing or parsing, unless a decision hangs directly on it."""
    names = text.strip("^$()*").split("|")
    return all(name in _ROUTES for name in names) or is_punctuation(text)


def is_routing(texts: list[str], name: str) -> bool:
    """Whether a list only steers the hook's own work: `FILE_TOOLS` does, while `SAFE_TOOLS` holds rules."""
    if all(map(is_vocabulary, texts)):
        return True
    # Beside a known tool, a bare word is another agent's name for one: ("Bash", "shell").
    are_tools = bool(_ROUTES.intersection(texts)) and all(map(looks_like_name, texts))
    return (are_tools or all(is_weak(text) or is_vocabulary(text) for text in texts)) and not name_direction(
        name
    )


def has_words(pattern: str) -> bool:
    """False for `(^|;)\\s*` and for `{NAME}/`, which say where to look and not what for."""
    syntax = r"\$?\{.*?\}|\\+[a-zA-Z]|\[\[:\w+:\]\]|\[[^\]]*\]+|\(\?[a-zA-Z]+"
    return bool(re.search(r"[^\W_]", re.sub(syntax, "", pattern)))


def looks_like_regex(text: str) -> bool:
    return bool(
        re.search(r"\\[bsSwWd.]|\.[*+]|\(\?|\[\^|\[\[:|\[\w-\w|\{\d+,?\d*\}|\([^()\s]+\|[^()]+\)|^\^.", text)
    )


def looks_like_name(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][\w-]*", text))


def looks_like_prose(text: str) -> bool:
    return len(re.findall(r"(?<!\S)[^\W\d_]{2,}[,.:]?(?!\S)", text)) >= 3 and not looks_like_regex(text)
