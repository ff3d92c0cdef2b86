"""The cases of one file, read by the format that its name gives."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from rulerent.core.case import Case
from rulerent.core.hints import did_you_mean
from rulerent.core.limits import CORPUS_SIZE, YAML_CORPUS_SIZE
from rulerent.corpus.cases import to_case
from rulerent.corpus.columns import plain_cases
from rulerent.corpus.json_rows import read_json_in_blocks
from rulerent.corpus.source import Block, Row, Source
from rulerent.corpus.table_rows import read_table
from rulerent.corpus.text import SAVE_AS_CSV, read_text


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
_NOT_TABLES = (".jsonl", ".ndjson", ".json", ".yaml", ".yml")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def read_cases(path: Path, source: Source) -> list[Case]:
    suffix = _suffix(path)
    if suffix in _SPREADSHEETS:
        raise source.error(SAVE_AS_CSV, "unknown-format")
    reader = _READERS.get(suffix)
    if reader is None:
        raise source.error(
            f"the name does not say which format this corpus has.{did_you_mean(suffix, _READERS)} "
            f"Save it as one of: {', '.join(_READERS)}.",
            "unknown-format",
        )
    text = read_text(path, source, YAML_CORPUS_SIZE if reader is _read_yaml else CORPUS_SIZE)
    cases: list[Case] = []
    for read in reader(text, source):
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


def _suffix(path: Path) -> str:
    """Notepad and TextEdit add `.txt` to the name that a person gives."""
    inner = Path(path.stem).suffix.lower()
    return inner if path.suffix.lower() == ".txt" and inner in _NOT_TABLES else path.suffix.lower()
