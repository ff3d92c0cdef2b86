"""Changes to the sound project of conftest.py, for `run`."""


def corpus(name, content):
    return {"rulerent.toml": ("c.tsv", name), name: content}
