"""Rules in data files: JSON, TOML and YAML."""
