"""Working state, kept in the project's `.rulerent/`."""
