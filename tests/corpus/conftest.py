from pathlib import Path

import pytest

from rulerent.core.errors import InputError
from rulerent.corpus.load import Corpus, load_corpus
from rulerent.corpus.placeholders import Placeholders


class Folder:
    """A temporary project that holds corpora."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def write(self, name: str, content: str | bytes) -> str:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def load(self, *refs: str, **placeholders: str) -> Corpus:
        return load_corpus(self.root, refs, Placeholders(placeholders))

    def read(self, name: str, content: str | bytes) -> Corpus:
        return self.load(self.write(name, content))

    def pairs(self, name: str, content: str | bytes) -> list[tuple[str, object]]:
        return [(case.label, case.input) for case in self.read(name, content).cases]

    def error(self, *refs: str) -> InputError:
        with pytest.raises(InputError) as caught:
            self.load(*refs)
        return caught.value


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
