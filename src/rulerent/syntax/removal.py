"""Turns a set of rules into the edits that take them out, and applies edits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rulerent.syntax.site import Edit, Holder, Site


def removal_edits(source: bytes, sites: Iterable[Site]) -> list[Edit]:
    edits: list[Edit] = []
    members: dict[Holder, dict[int, Site]] = defaultdict(dict)
    for site in sites:
        if site.member:
            holder, index = site.member
            members[holder][index] = site
        else:
            edits += site.disable
    for holder, leaving in members.items():
        if len(leaving) + len(holder.blanks) == len(holder.items):
            # An empty list that is joined with "|" matches everything, so one member stays, disabled.
            last = next((index for index in sorted(leaving) if leaving[index].disable), None)
            edits += holder.when_empty if last is None else leaving.pop(last).disable
        edits += _deletions(source, holder, set(leaving))
    return edits


def _deletions(source: bytes, holder: Holder, leaving: set[int]) -> Iterator[Edit]:
    for index in leaving:
        start, end = holder.items[index]
        separator = holder.separators[index]
        if separator and not source[end : separator.start].strip(b" \t"):
            end = _past_gap(source, separator.end, holder, index)
        elif separator:
            yield Edit(*separator)
        yield with_blank_line(source, start, end) if holder.own_lines else Edit(start, end)

    staying = [index for index in range(len(holder.items)) if index not in leaving]
    if not staying or not leaving:
        return
    last = staying[-1]
    separator = holder.separators[last]
    if separator and not holder.trailing_separator and holder.separators[-1] is None:
        yield Edit(*separator)
    if holder.lone_item_needs_comma and len(staying) == 1 and not separator:
        yield Edit(holder.items[last].end, holder.items[last].end, ",")


def _past_gap(source: bytes, end: int, holder: Holder, index: int) -> int:
    """The space before the next item of the same line goes too, so that a patch leaves none behind."""
    following = holder.items[index + 1].start if index + 1 < len(holder.items) else end
    return end if source[end:following].strip(b" ") else following


def with_blank_line(source: bytes, start: int, end: int) -> Edit:
    line_start = source.rfind(b"\n", 0, start) + 1
    line_end = source.find(b"\n", end) + 1 or len(source)
    if source[line_start:start].strip() or source[end:line_end].strip():
        return Edit(start, end)
    return Edit(line_start, line_end)


def apply_edits(source: bytes, edits: Iterable[Edit]) -> bytes:
    """An edit that lies inside another is dropped. Insertions at one place keep their order."""
    parts: list[bytes] = []
    done = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if edit.start < done:
            done = max(done, edit.end)
            continue
        parts += [source[done : edit.start], edit.text.encode()]
        done = edit.end
    return b"".join([*parts, source[done:]])
