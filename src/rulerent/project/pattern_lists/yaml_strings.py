"""YAML's strings as its own parser gives them: folding, chomping and aliases depend on what is around."""

import yaml

from rulerent.syntax.data.yaml_file import LOADER, documents
from rulerent.syntax.values import Value


def exact_documents(source: bytes) -> list[Value]:
    """Raises ValueError where the two parsers do not see the same structure."""
    values = documents(source)
    try:
        nodes = [node for node in yaml.compose_all(source, LOADER) if node.value != ""]
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    for value, node in zip(values, nodes, strict=True):
        _correct(value, node)
    return values


def _correct(value: Value, node: yaml.Node) -> None:
    is_alias = value.kind == "atom" and value.text.startswith("*")
    if isinstance(node, yaml.ScalarNode) and not value.is_collection:
        if value.is_string or is_alias:
            value.kind, value.text = "text", node.value
    elif isinstance(node, yaml.MappingNode) and value.kind == "map":
        for item, (key, inner) in zip(value.items, node.value, strict=True):
            if item.key:
                _correct(item.key, key)
                _correct(item.value, inner)
    elif isinstance(node, yaml.SequenceNode) and value.kind == "list":
        for item, inner in zip(value.items, node.value, strict=True):
            _correct(item.value, inner)
    elif not is_alias:
        raise ValueError(f"line {node.start_mark.line + 1}")
