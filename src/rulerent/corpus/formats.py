"""The cases of one file, read by the format that its name gives."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from rulerent.core.case import Case
from rulerent.corpus.cases import to_case
from rulerent.corpus.columns import plain_cases
from rulerent.corpus.json_rows import read_json_in_blocks
from rulerent.corpus.source import Block, Row, Source
from rulerent.corpus.table_rows import read_table
from rulerent.corpus.text import decode


def _read_yaml(text: str, source: Source) -> Iterable[Row]:
    # PyYAML is slow to import, and most projects have no YAML corpus.
    from rulerent.corpus.yaml_rows import read_yaml

    return read_yaml(text, source)


_READERS: dict[str, Callable[[str, Source], Iterable[Row | Block]]] = {
    ".jsonl": read_json_in_blocks,
    ".ndjson": read_json_in_blocks,
    ".json": read_json_in_blocks,
    ".yaml": _read_yaml,
    ".yml": _read_yaml,
    ".csv": partial(read_table, usual=","),
    ".tsv": partial(read_table, usual="\t"),
    ".txt": partial(read_table, usual="\t"),
}


def read_cases(path: Path, source: Source) -> list[Case]:
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise source.error(
            f"the name does not say which format this corpus has. Save it as one of: {', '.join(_READERS)}.",
            "unknown-format",
        )
    try:
        data = path.read_bytes()
    except OSError as error:
        raise source.error(
            f"the corpus cannot be read ({error.strerror}). Check its permissions.", "unreadable-corpus"
        ) from None
    cases: list[Case] = []
    for read in reader(decode(data, source), source):
        if isinstance(read, Row):
            cases.append(to_case(read, source))
        else:
            cases += plain_cases(read, source.name) or [to_case(row, source) for row in read]
    if not cases:
        raise source.error(
            "the corpus holds no cases, so no rule would be measured. Add a case or choose another corpus.",
            "empty-corpus",
        )
    return cases
