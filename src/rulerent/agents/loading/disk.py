"""The same as `lookup`."""

from rulerent.agents.loading.lookup import children, exists, files_below, read_text

__all__ = ["children", "exists", "files_below", "read_text"]
