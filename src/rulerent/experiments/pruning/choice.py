"""The cuts that are chosen so far, and those that were turned down."""

from collections.abc import Collection, Iterable
from pathlib import Path

from rulerent.core.pruning import Ground, Removal, Spared
from rulerent.core.receipt import Receipt
from rulerent.core.rule import Span
from rulerent.core.verdict import Verdict
from rulerent.disk.inside import belongs_to
from rulerent.experiments.pruning.cut import Cut, ProseFile, self_contained
from rulerent.project.keep import Keep

WITH_ITS_LIST = "a list and its lead-in go together or not at all"
_NEVER = {
    "no-case": "no case exercises it, and untested is not useless",
    "undecided": "its effect is undecided",
    "other-effect": "it changes a decision that no label judges",
    "dead": "it cannot fire, so it needs mending",
}


class Choice:
    def __init__(self, root: Path, include: Collection[Ground]) -> None:
        self._root, self._include, self._keep = root, {"proven", *include}, Keep(root)
        self._barred: list[tuple[Path, Span, str]] = []
        self.cuts: list[Cut] = []
        self.offered: list[Cut] = []
        self.held_back: list[Spared] = []
        self.put_back: list[Spared] = []

    def wants(self, ground: Ground) -> bool:
        return ground in self._include

    def protect(
        self, real: Path, span: Span, policy: str | None, names: Iterable[str], receipt: Receipt | None
    ) -> None:
        """Notes a rule that must stay, on whatever ground and under whatever name it is proposed later."""
        if self._keep.holds(policy, *names):
            self._barred.append((real, span, "it is listed under `keep`"))
        elif receipt and receipt.verdict is Verdict.INCONCLUSIVE:
            self._barred.append((real, span, f"its measurement failed ({receipt.reason})"))
        elif receipt and receipt.verdict is Verdict.LOAD_BEARING:
            self._barred.append((real, span, f"it is load-bearing in {policy or 'the prose'}"))
        elif receipt and (receipt.verdict, receipt.reason) == (Verdict.BROKEN, "no-case"):
            self._barred.append((real, span, "it is broken, but no case shows what it is meant to catch"))
        elif receipt and receipt.reason in _NEVER:
            self._barred.append((real, span, _NEVER[receipt.reason]))

    def is_going(self, real: Path, span: Span, ground: Ground = "proven") -> bool:
        """For a ground that is only offered, as things would be if it were included."""
        others = self.cuts if self.wants(ground) else [*self.cuts, *self.offered]
        return any(cut.overlaps(real, span) for cut in others)

    def obstacle(self, cut: Cut) -> str | None:
        if barred := next((why for real, span, why in self._barred if cut.overlaps(real, span)), None):
            return barred
        if not belongs_to(self._root, cut.real):
            return "its file lies outside the project"
        if b"\0" in cut.file.content or (isinstance(cut.file, ProseFile) and not _is_utf8(cut.file.content)):
            return "its file is not UTF-8, so a patch would garble it"
        first = next((other for other in self.cuts if other.real == cut.real), cut)
        if first.is_prose != cut.is_prose or (
            not isinstance(first.file, ProseFile)
            and cut.rule.span not in {one.span for one in first.file.rules}
        ):
            return "its file is split into rules in two ways"
        return None

    def propose(self, cut: Cut, doubt: str | None = None) -> bool:
        """Whether it is now among the cuts."""
        if self.is_going(*cut.place):
            return False
        doubt = self.obstacle(cut) or doubt
        if doubt:
            self.hold_back(cut.removal, doubt)
        else:
            (self.cuts if self.wants(cut.removal.ground) else self.offered).append(cut)
        return not doubt and self.wants(cut.removal.ground)

    def hold_back(self, removal: Removal, why: str) -> None:
        if self.wants(removal.ground):
            self.held_back.append(Spared(removal, why))

    def settle(self) -> None:
        """Two grounds may each take one half of a pair, in the belief that the other half stays."""
        for cut in list(self.cuts):
            if cut.stand_ins and all(self.is_going(*place) for place in cut.stand_ins):
                self.withdraw(cut, "what covers it is cut")

    def withdraw(self, cut: Cut, why: str) -> None:
        """Before any test."""
        self._undo([cut], why, self.held_back)

    def restore(self, cuts: Collection[Cut], why: str) -> None:
        self._undo(cuts, why, self.put_back)

    def _undo(self, cuts: Collection[Cut], why: str, spared: list[Spared]) -> None:
        """Each cut that needs these is undone with them."""
        left = self_contained([cut for cut in self.cuts if cut not in cuts])
        for cut in self.cuts:
            if cut not in left:
                spared.append(Spared(cut.removal, why if cut in cuts else WITH_ITS_LIST))
        self.cuts = left


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content
