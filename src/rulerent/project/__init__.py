"""rulerent.toml, resolved to rules and cases."""
