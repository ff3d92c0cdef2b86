"""Shows of many rules at once that the file parses without any one of them. One by one, that is quadratic."""

import re
from collections.abc import Iterator, Sequence

from rulerent.syntax.languages import Language
from rulerent.syntax.removal import apply_edits, removal_edits
from rulerent.syntax.site import Site

_STRIDE = 3
_FEW = 4
_YAML_ANCHOR = re.compile(rb"(?<![^\s\[{,:])&[^\s&]")


def safe_to_remove(language: Language, source: bytes, sites: Sequence[Site]) -> set[Site]:
    """Each rule of a batch keeps its neighbours, so the parser meets its gap as if it were the only one."""
    # An alias is broken by the loss of its anchor, however far away, and mended by its own.
    if language.name == "YAML" and _YAML_ANCHOR.search(source):
        return set()

    def safe(batch: list[Site]) -> Iterator[Site]:
        if len(batch) < _FEW:
            return
        if language.syntax_error(apply_edits(source, removal_edits(source, batch))):
            yield from safe(batch[: len(batch) // 2])
            yield from safe(batch[len(batch) // 2 :])
        else:
            yield from batch

    batches = ([site for site in sites[start::_STRIDE] if _is_local(site)] for start in range(_STRIDE))
    return {site for batch in batches for site in safe(batch)}


def _is_local(site: Site) -> bool:
    """The ends of a list have commas and brackets to mind, and a marked region may hold half of anything."""
    if site.parts or site.shape in ("region", "file"):
        return False
    if site.member is None:
        return site.shape == "branch"
    holder, index = site.member
    return 0 < index < len(holder.items) - 1
