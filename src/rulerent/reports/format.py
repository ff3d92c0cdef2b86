"""What all JSON documents share. It imports no record, so that a command loads only its own."""

from typing import Any

FORMAT = 1
Document = dict[str, Any]
