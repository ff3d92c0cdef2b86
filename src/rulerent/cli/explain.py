"""`rulerent explain`."""

import json
from argparse import Namespace
from typing import Any

from rulerent.cli import output
from rulerent.core.errors import InputError
from rulerent.experiments.explanation import explain
from rulerent.reports.explanation import explanation_document, explanation_lines


def run(arguments: Namespace) -> int:
    explanation = explain(
        arguments.folder,
        arguments.line,
        tool=arguments.tool,
        tool_input=None if arguments.input is None else _parse(arguments.input),
        agent=arguments.agent,
        user=arguments.user,
        mode=arguments.mode,
        settings=arguments.settings,
        trusted=arguments.trusted,
    )
    output.show(arguments.json, explanation_document(explanation), explanation_lines(explanation))
    return 0


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        message = f"""--input is not valid JSON ({error}). Quote it whole: '{{"file_path": ".env"}}'."""
        raise InputError(message, slug="usage") from None
