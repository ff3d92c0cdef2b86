"""A scripted scanner: `scanner_engine.py CONFIG FOLDER REPORT [QUIRK…]`. A rule matches a word of a file.

A rule's `role` plants a trap:
  fallback   is reported only where no other rule is;  last-resort, only where no fallback is either
  helper     is never reported, and rules that `need` it do not match without it
  muffler    is never reported, and lets the files that it matches pass
  vital      the engine refuses a config without it
"""

import json
import sys
from pathlib import Path

RANKS = {"fallback": 1, "last-resort": 2}


def reported(config, text):
    """The ids that are found in a text. None if the config is refused."""
    rules = {rule["id"]: rule for rule in (*config.get("inherited", ()), *config["rules"])}
    if config.get("wants_vital") and not any(rule.get("role") == "vital" for rule in rules.values()):
        return None
    words = set(text.split())
    allowed = {word for word in words if set(word.split("+")[1:]) & set(config.get("allowlist", ()))}
    words = {word.split("+")[0] for word in words - allowed}
    matching = {name: rule for name, rule in rules.items() if words & set(rule["regex"].split("|"))}
    if any(rule.get("role") == "muffler" for rule in matching.values()):
        return []
    firing = {
        name: RANKS.get(rule.get("role"), 0)
        for name, rule in matching.items()
        if rule.get("role") != "helper" and rule.get("need", name) in matching
    }
    return [name for name, rank in firing.items() if rank == min(firing.values())]


def sarif(findings, notes):
    def at(path):
        return [{"physicalLocation": {"artifactLocation": {"uri": path.absolute().as_uri()}}}]

    invocation = {
        "executionSuccessful": True,
        "toolExecutionNotifications": [
            {"level": "warning", "message": {"text": text}, "locations": at(path)} for path, text in notes
        ],
    }
    results = [{"ruleId": name, "locations": at(path)} for path, name in findings]
    return {"version": "2.1.0", "runs": [{"results": results, "invocations": [invocation]}]}


def main(config_path, folder, report, *quirks):
    config = json.loads(Path(config_path).read_text())
    findings, notes = [], []
    for path in sorted(one for one in Path(folder).rglob("*") if one.is_file()):
        if "skips-large" in quirks and path.stat().st_size > 100:
            continue
        text = path.read_text()
        if "quotes" in quirks:
            sys.exit(f"cannot handle <{text}>")
        if "fatal" in text:
            sys.exit("out of luck")
        if "unparsable" in text:
            notes.append((path, f"Syntax error near {text}"))
        if "looks-at-names" in quirks and path.name.isdigit() and "swayed" in text:
            continue
        names = reported(config, text)
        if names is None or ("wants-rules" in quirks and not config["rules"]):
            sys.exit("this config will not do")
        findings += [(path, name) for name in names]
    rows = [{"at": {"file": str(path)}, "check": name} for path, name in findings]
    if "jsonl" in quirks:
        print("\n".join(map(json.dumps, rows)))
    else:
        Path(report).write_text(json.dumps({"hits": rows} if "json" in quirks else sarif(findings, notes)))
    sys.exit(1 if findings else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
