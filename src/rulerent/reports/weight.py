"""What instruction files cost, on one screen; or with `--by`, part by part."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from rulerent.agents.loading import title_of
from rulerent.core.pile import Fate, Kind, Loads
from rulerent.core.weight import (
    USUAL_LINE,
    USUAL_LINES,
    Calibration,
    FileWeight,
    LeftOut,
    PartWeight,
    Size,
    Weight,
)
from rulerent.corpus.redaction import holds_secret, redact
from rulerent.reports.layout import Cell, count, gist, printable, table
from rulerent.reports.plan import spending_line
from rulerent.syntax.prose.slug import prose_slug

_MOST_FILES = 10
_MOST_ASIDE = 4
_HEAVIEST = 5
_TEXT_WIDTH = 56
_FATES = {Fate.STRIPPED: "stripped", Fate.CUT: "cut off"}


def weight_lines(weight: Weight) -> Iterator[Text]:
    blocks = [
        (_order(weight), _always(weight)),
        ("Left out, and not counted", _left_out(weight)),
        ("Loaded on a condition, and not in the total", _conditional(weight)),
        ("Not loaded", _never(weight)),
        *(_every_part(weight) if weight.by else _heaviest(weight)),
    ]
    for title, rows in blocks:
        if lines := list(rows):
            yield from (Text(printable(title), "bold"), *lines, Text())
    yield from _summary(weight)
    yield from (Text(printable(note), "dim") for note in weight.notes)


def _order(weight: Weight) -> str:
    if weight.basis == "given" or not weight.agent:
        return "The files as they stand"
    if weight.basis == "observed":
        return f"Always loaded, in the order observed in {title_of(weight.agent)} {weight.version}"
    return f"Always loaded, in the order that {title_of(weight.agent)} documents (not observed)"


def _always(weight: Weight) -> Iterator[Text]:
    files = [file for file in weight.files if file.loads is Loads.ALWAYS]
    named: list[tuple[str, Size]] = []
    for kind, run in groupby(files, key=lambda file: file.kind if file.kind.listed else None):
        named += _folded(list(run), kind, everything=bool(weight.by) or weight.basis == "given")
    if len(named) > 1:
        named.append(("total", weight.total))
    rows = [[name, *_size_cells(size, weight), _usual(size)] for name, size in named]
    if rows:
        yield from table(rows, ("FILE", "LINES", "CHARS", "TOKENS", "BAND", "USUAL FILES"), (1, 2, 3, 4, 5))


def _folded(files: list[FileWeight], listed: Kind | None, *, everything: bool) -> list[tuple[str, Size]]:
    """Descriptions share a row, and so do the lightest of many files."""
    suffix = " (description)" if listed else ""
    if everything or len(files) <= (1 if listed else _MOST_FILES):
        return [(file.path + suffix, file.size) for file in files]
    if listed:
        return [(count(len(files), f"{listed} description"), _sum(files))]
    heavy = sorted(files, key=lambda file: -file.size.tokens.mid)[: _MOST_FILES - 1]
    light = [file for file in files if file not in heavy]
    rows = [(file.path, file.size) for file in files if file in heavy]
    return [*rows, (f"{count(len(light), 'lighter file')} among these", _sum(light))]


def _left_out(weight: Weight) -> Iterator[Text]:
    """Cuts come first, since their author did not mean them."""
    groups: defaultdict[tuple[str, Fate, str], list[LeftOut]] = defaultdict(list)
    for file in weight.files:
        for part in file.left_out:
            if part.fate is Fate.CUT or (part.fate is Fate.STRIPPED and not file.kind.listed):
                groups[file.path, part.fate, part.why].append(part)
    rows = [
        [_place(path, parts), count(sum(part.chars for part in parts), "char"), f"{_FATES[fate]}: {why}"]
        for (path, fate, why), parts in sorted(groups.items(), key=lambda group: group[0][1] is not Fate.CUT)
    ]
    return _aside(rows, weight, (1,))


def _place(path: str, parts: list[LeftOut]) -> str:
    first = parts[0]
    lines = f"{first.line}-{first.end_line}" if first.end_line > first.line else str(first.line)
    return f"{path}:{lines}" + (f" and {len(parts) - 1} more" if len(parts) > 1 else "")


def _conditional(weight: Weight) -> Iterator[Text]:
    files = [file for file in weight.files if file.loads is Loads.CONDITIONAL]
    if not weight.by:
        files.sort(key=lambda file: -file.size.tokens.mid)
    rows = [[file.path, f"{_tokens(file.size)} tokens", file.why] for file in files]
    return _aside(rows, weight, (1,))


def _never(weight: Weight) -> Iterator[Text]:
    return _aside([[file.path, file.why] for file in weight.files if file.loads is Loads.NEVER], weight)


def _aside(rows: Sequence[Sequence[Cell]], weight: Weight, right: Sequence[int] = ()) -> Iterator[Text]:
    shown = rows if weight.by or len(rows) <= _MOST_ASIDE else rows[: _MOST_ASIDE - 1]
    yield from table(shown, right=right)
    if len(shown) < len(rows):
        yield Text(f"  and {len(rows) - len(shown):,} more; --by section lists them", "dim")


def _heaviest(weight: Weight) -> Iterator[tuple[str, Iterator[Text]]]:
    files = [file for file in weight.files if file.loads is Loads.ALWAYS]
    sections = [part for file in files for part in file.sections]
    rules = [part for file in files for part in file.rules]
    for noun, parts in (("section", sections), ("rule", rules)):
        parts = [part for part in parts if part.size.chars]
        rows = [
            [_tokens(part.size), _share(part, weight), f"{part.file}:{part.line}", _label(part)]
            for part in sorted(parts, key=lambda part: -part.size.tokens.mid)[:_HEAVIEST]
        ]
        if len(parts) > 1:
            yield f"The heaviest of {count(len(parts), noun)}", table(rows, right=(0, 1))


def _every_part(weight: Weight) -> Iterator[tuple[str, Iterator[Text]]]:
    for file in (file for file in weight.files if file.rules):
        rows = [
            [str(part.line), *_size_cells(part.size, weight), _shown_id(part), _marked(part)]
            for part in file.rules
        ]
        heads = ("AT", "LINES", "CHARS", "TOKENS", "BAND", "ID", "TEXT")
        condition = f" ({file.why})" if file.loads is Loads.CONDITIONAL else ""
        yield f"{file.path}: {count(len(rows), str(weight.by))}{condition}", table(rows, heads, range(5))


def _marked(part: PartWeight) -> Cell:
    if part.fate is Fate.LOADED:
        return _label(part)
    partly = "partly " if part.size.chars else ""
    return Text.assemble((f"({partly}{_FATES[part.fate]}) ", "yellow"), _label(part))


def _label(part: PartWeight) -> str:
    named = part.kind == "section" and part.sections
    return gist(redact(part.sections[-1] if named else part.text[:400]), _TEXT_WIDTH)


def _shown_id(part: PartWeight) -> str:
    """An id is made of the first words, so it would give away a secret among them."""
    start = part.text[:400]
    return prose_slug(redact(start)) if holds_secret(start) else part.id


def _summary(weight: Weight) -> Iterator[Text]:
    total, method = weight.total, weight.method
    band = "" if method.kind == "exact" else f" ({total.tokens.low:,} to {total.tokens.high:,})"
    when = "in all" if weight.basis == "given" else "on every call"
    yield Text(f"{_tokens(total)} tokens{band} {when}.", "bold")
    if total.chars:
        yield Text(
            f"That is {_usual(total)} a usual {USUAL_LINES}-line file; "
            f"a line here has {total.chars / total.lines:,.1f} characters, a usual one {USUAL_LINE}."
        )
    yield Text(_cost(weight))
    how = {"exact": "exact, ", "estimate": f"estimates (--family {method.family}): "}.get(method.kind, "")
    yield Text(printable(f"Tokens are {how}{method.basis}."), "dim")
    if weight.calibration:
        yield from _calibration(weight, weight.calibration)


def _calibration(weight: Weight, calibration: Calibration) -> Iterator[Text]:
    files = [file for file in weight.files if file.size.chars]
    counted = sum(not file.size.guessed for file in files)
    if calibration.ratio is not None:
        yield Text(
            f"It counted {counted:,} of {count(len(files), 'file')}, and found {calibration.ratio:.2f} times "
            f"the estimate for --family {weight.method.family}."
        )
    yield spending_line(calibration.spending)


def _cost(weight: Weight) -> str:
    if weight.cost is None:
        return "--price USD (for a million input tokens) gives the cost of 1,000 calls."
    low, mid, high = (f"${dollars:,.{2 if dollars >= 0.1 else 4}f}" for dollars in weight.cost)
    amount = f"~{mid} ({low} to {high})" if weight.total.guessed else mid
    return f"1,000 calls cost {amount} at ${weight.price:g} a million tokens, before prompt caching."


def _size_cells(size: Size, weight: Weight) -> list[Cell]:
    band = "exact" if weight.method.kind == "exact" else f"{size.tokens.low:,}-{size.tokens.high:,}"
    return [f"{size.lines:,}", f"{size.chars:,}", _tokens(size), Text(band, "dim")]


def _tokens(size: Size) -> str:
    return f"{'~' if size.guessed else ''}{size.tokens.mid:,}"


def _usual(size: Size) -> str:
    return f"{size.usual_files:,.1f}x" if size.usual_files >= 0.05 else "<0.1x"


def _share(part: PartWeight, weight: Weight) -> str:
    share = part.size.tokens.mid / max(1, weight.total.tokens.mid)
    return f"{share:.0%}" if share >= 0.01 else "<1%"


def _sum(files: list[FileWeight]) -> Size:
    return sum((file.size for file in files), Size())
