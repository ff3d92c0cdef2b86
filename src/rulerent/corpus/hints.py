"""See `rulerent.core.hints`."""

from rulerent.core.hints import excerpt, nearest

__all__ = ["excerpt", "nearest"]
