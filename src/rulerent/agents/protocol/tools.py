"""A case's tool call, in the form in which each agent's hooks see it."""

import posixpath
import shlex
from collections.abc import Mapping
from typing import Any

from rulerent.core.case import strings_in


def claude_code_call(fields: Mapping[str, Any], cwd: str, home: str) -> dict[str, Any]:
    tool, arguments = fields["tool_name"], dict(fields.get("tool_input", {}))
    # Claude Code resolves the path first, so a rule that looks for "../" or "~/" in it never fires.
    if tool in ("Read", "Write", "Edit") and isinstance(path := arguments.get("file_path"), str) and path:
        if path == "~" or path.startswith("~/"):
            path = home + path[1:]
        arguments["file_path"] = posixpath.normpath(posixpath.join(cwd, path))
    if tool == "Edit":
        arguments.setdefault("replace_all", False)
    call = {"tool_name": tool, "tool_input": arguments}
    if fields["hook_event_name"] == "PostToolUse":
        call["tool_response"] = _claude_code_response(tool, arguments, fields.get("tool_response", {}))
    return call


def _claude_code_response(tool: str, arguments: Mapping[str, Any], given: object) -> object:
    if not isinstance(given, Mapping):
        return given
    path = arguments.get("file_path", "")
    usual: dict[str, Any] = {}
    if tool == "Bash":
        usual = {
            "stdout": "",
            "stderr": "",
            "interrupted": False,
            "isImage": False,
            "noOutputExpected": False,
        }
    elif tool == "Read" and isinstance(file := given.get("file", None if given else {}), Mapping):
        lines = str(file.get("content", "")).count("\n") + 1
        whole = {"filePath": path, "content": "", "numLines": lines, "startLine": 1, "totalLines": lines}
        return {"type": "text", **given, "file": {**whole, **file}}
    elif tool == "WebFetch":
        size, url = len(str(given.get("result", ""))), arguments.get("url", "")
        usual = {"bytes": size, "code": 200, "codeText": "OK", "result": "", "durationMs": 1, "url": url}
    elif tool == "Write":
        usual = {
            "type": "create",
            "filePath": path,
            "content": arguments.get("content", ""),
            "structuredPatch": [],
            "originalFile": None,
            "userModified": False,
        }
    elif tool == "Edit":
        usual = {
            "filePath": path,
            "oldString": arguments.get("old_string", ""),
            "newString": arguments.get("new_string", ""),
            "originalFile": arguments.get("old_string", ""),
            "structuredPatch": [],
            "userModified": False,
            "replaceAll": arguments["replace_all"],
        }
    return {**usual, **given}


def codex_call(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Codex reads through the shell and writes by patch.

    Sending it Claude Code's Read, Write or Edit would credit rules that its hooks never reach.
    """
    tool, arguments = fields["tool_name"], dict(fields.get("tool_input", {}))
    path = arguments.get("file_path")
    response = fields.get("tool_response", "")
    if isinstance(path, str) and tool == "Read":
        word = "~/" + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)
        tool, arguments = "Bash", {"command": f"cat {word}"}
    elif isinstance(path, str) and tool in ("Write", "Edit"):
        summary = f"Success. Updated the following files:\n{'A' if tool == 'Write' else 'M'} {path}\n"
        response = response or f"Exit code: 0\nWall time: 0 seconds\nOutput:\n{summary}"
        tool, arguments = "apply_patch", {"command": _patch(tool, path, arguments)}
    call: dict[str, Any] = {"tool_name": tool, "tool_input": arguments}
    if tool == "apply_patch":
        call["tool_target_is_remote"] = fields.get("tool_target_is_remote", False)
    if fields.get("hook_event_name") == "PostToolUse":
        call["tool_response"] = _shell_output(response) if tool == "Bash" else response
    return call


def _patch(tool: str, path: str, arguments: Mapping[str, Any]) -> str:
    def marked(sign: str, field: str) -> str:
        text = str(arguments.get(field, ""))
        return "".join(f"{sign}{line}\n" for line in text.removesuffix("\n").split("\n")) if text else ""

    if tool == "Write":
        body = f"*** Add File: {path}\n{marked('+', 'content')}"
    else:
        body = f"*** Update File: {path}\n@@\n{marked('-', 'old_string')}{marked('+', 'new_string')}"
    return f"*** Begin Patch\n{body}*** End Patch\n"


def _shell_output(response: object) -> str:
    if isinstance(response, Mapping) and isinstance(file := response.get("file"), Mapping):
        response = file.get("content", "")
    return "\n".join(filter(None, strings_in(response)))
