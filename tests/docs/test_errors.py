import re

from manual import ROOT, text_of

LISTS = ("errors", "corpora", "probes", "replay", "machines")


def _source():
    return "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))


def test_every_slug_is_listed():
    listed = "".join(text_of(f"docs/reference/{name}.md") for name in LISTS)
    slugs = set(re.findall(r'\bslug(?:=|: str = )"([a-z-]+)"', _source()))
    assert "baseline-failed" in slugs
    assert {slug for slug in slugs if f"`{slug}`" not in listed} == set()


def test_every_listed_slug_can_be_raised():
    rows = re.findall(r"^\| (`.*?) \| [23]", text_of("docs/reference/errors.md"), re.MULTILINE)
    slugs = set(re.findall(r"`([a-z-]+)`", " ".join(rows)))
    source = _source()
    # That one is put together from a noun.
    assert {slug for slug in slugs if f'"{slug}"' not in source} == {"unknown-policy"}
