"""Replies that a hook might give, and a way to see what a real agent makes of each."""

import json
from dataclasses import dataclass

from real.agents.stage import Run, Stage

REASON = "the-hook-objects"
EVENT_NAMES = (
    *("PreToolUse", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "PermissionRequest"),
    *("SessionStart", "SessionEnd", "SubagentStart", "SubagentStop", "Stop", "Notification", "PreCompact"),
    "Nonsense",
)


@dataclass(frozen=True)
class Reply:
    stdout: str = ""
    status: int = 0
    stderr: str = ""


def replies_for(event: str) -> dict[str, Reply]:
    def own(**fields: object) -> dict:
        return {"hookSpecificOutput": {"hookEventName": event, **fields}}

    def permit(decision: str | None, **fields: object) -> dict:
        return own(permissionDecision=decision, permissionDecisionReason=REASON, **fields)

    block = {"decision": "block", "reason": REASON}
    documents = {
        "empty-object": {},
        "block": block,
        "block-without-reason": {"decision": "block"},
        "block-blank-reason": {"decision": "block", "reason": " "},
        "block-null-reason": {"decision": "block", "reason": None},
        "block-in-array": [block],
        "block-unknown-field": block | {"rule": "x"},
        "block-mistyped-field": block | {"systemMessage": 5},
        "block-null-field": block | {"systemMessage": None},
        "block-with-message": block | {"systemMessage": "x", "continue": True},
        "block-suppressed": block | {"suppressOutput": True},
        "block-with-stop-reason": block | {"stopReason": "x"},
        "block-and-stop": block | {"continue": False},
        "block-with-context": block | own(additionalContext="x"),
        "block-mistyped-context": block | own(additionalContext=5),
        "block-unknown-inner-field": block | own(rule="x"),
        "block-no-event": block | {"hookSpecificOutput": {"additionalContext": "x"}},
        "block-null-inner": block | {"hookSpecificOutput": None},
        "block-and-deny": block | permit("deny"),
        "approve": {"decision": "approve"},
        "legacy-deny": {"decision": "deny", "reason": REASON},
        "stop": {"continue": False, "stopReason": REASON},
        "stop-without-reason": {"continue": False},
        "stop-and-legacy-deny": {"continue": False, "decision": "deny"},
        "context": own(additionalContext="x"),
        "deny": permit("deny"),
    }
    documents |= {f"block-naming-{name}": block | own(hookEventName=name) for name in EVENT_NAMES}
    deny = permit("deny")
    if event == "PreToolUse":
        documents |= {
            "ask": permit("ask"),
            "allow": permit("allow"),
            "defer": permit("defer"),
            "block-and-defer": block | permit("defer"),
            "approve-other-event": {"decision": "approve"} | own(hookEventName="PostToolUse"),
            "block-and-lone-reason": block | own(permissionDecisionReason=REASON),
            "unknown-decision": permit("block"),
            "upper-case-decision": permit("DENY"),
            "top-level-decision": {"permissionDecision": "deny"},
            "deny-without-reason": own(permissionDecision="deny"),
            "deny-blank-reason": own(permissionDecision="deny", permissionDecisionReason=" "),
            "deny-null-reason": own(permissionDecision="deny", permissionDecisionReason=None),
            "deny-listed-reasons": own(permissionDecision="deny", permissionDecisionReason=[REASON]),
            "deny-no-event": {"hookSpecificOutput": {"permissionDecision": "deny"}},
            "deny-other-event": permit("deny", hookEventName="PostToolUse"),
            "deny-unknown-field": deny | {"rule": "x"},
            "deny-unknown-inner-field": permit("deny", rule="x"),
            "deny-with-context": permit("deny", additionalContext="x"),
            "deny-with-new-input": permit("deny", updatedInput={"command": "stub other"}),
            "deny-mistyped-new-input": permit("deny", updatedInput="stub other"),
            "deny-and-stop": deny | {"continue": False},
            "deny-and-approve": deny | {"decision": "approve"},
            "deny-and-legacy-deny": deny | {"decision": "deny"},
            "block-and-allow": block | permit("allow"),
            "block-and-ask": block | permit("ask"),
            "block-and-null-decision": block | permit(None),
            "approve-and-ask": permit("ask") | {"decision": "approve"},
        }
    if event == "PostToolUse":
        documents["block-with-new-output"] = block | own(updatedMCPToolOutput="x")
    text = json.dumps(block)
    return {name: Reply(json.dumps(document)) for name, document in documents.items()} | {
        "silence": Reply(),
        "prose": Reply("blocked"),
        "exit-2": Reply(status=2, stderr=REASON),
        "exit-2-silent": Reply(status=2),
        "exit-2-blank": Reply(status=2, stderr="\n"),
        "exit-2-with-block": Reply(text, status=2),
        "exit-2-with-approve": Reply('{"decision": "approve"}', status=2, stderr=REASON),
        "exit-2-with-invalid": Reply('{"decision": "deny"}', status=2, stderr=REASON),
        "exit-1": Reply(status=1, stderr="failed"),
        "exit-1-with-block": Reply(text, status=1),
        "exit-3-with-block": Reply(text, status=3),
        "block-on-stderr": Reply(stderr=text),
        "block-indented": Reply(f"\n {json.dumps(block, indent=2)}\n\n"),
        "block-after-bom": Reply("\ufeff" + text),
        "block-after-text": Reply(f"checking\n{text}\n"),
        "block-before-text": Reply(f"{text}\nchecked\n"),
        "block-twice": Reply(f"{text}\n{text}\n"),
        "block-with-nan": Reply(json.dumps(block | {"score": float("nan")})),
    }


def play(stage: Stage, event: str, replies: list[Reply]) -> Run:
    """Gives reply N to the prompt, or the call, that says `reply-N-`."""
    folder = stage.root / "replies"
    folder.mkdir()
    for number, reply in enumerate(replies):
        for part, value in vars(reply).items():
            (folder / f"reply-{number}-{part}").write_text(str(value), encoding="utf-8")
    script = f"""\
        key=$(grep -o 'reply-[0-9]*-' | head -n 1)
        echo "$key" >> {stage.log("hook")}
        cd "$(dirname "$0")/../replies"
        cat "${{key}}stdout"; cat "${{key}}stderr" >&2; exit "$(cat "${{key}}status")"
    """
    hooks = {event: [{"hooks": [{"type": "command", "command": stage.install("hook", script)}]}]}
    keys = [f"reply-{number}-" for number in range(len(replies))]
    if event == "UserPromptSubmit":
        run = stage.run(hooks, prompts=keys)
    else:
        run = stage.run(hooks, [stage.shell_call(f"stub {key}") for key in keys])
    assert stage.logged("hook") == keys, "the hook was not called once for each reply"
    return run
