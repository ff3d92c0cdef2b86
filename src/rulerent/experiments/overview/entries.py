"""A subject's rules and receipts, with all that is private taken out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from rulerent.core.finding import Finding
from rulerent.core.overview import Entry, FileListing
from rulerent.core.receipt import Exhibit, Receipt, Standing
from rulerent.experiments.overview.excerpt import Excerpt
from rulerent.experiments.overview.subjects import Subject
from rulerent.experiments.overview.veil import Veil
from rulerent.project.keep import Keep
from rulerent.syntax.naming import Namer, slug

_LEFT_OUT = "(a rule that is not shown)"


class Entries:
    def __init__(self, subject: Subject, veil: Veil, keep: Keep) -> None:
        self._subject, self._veil, self._keep = subject, veil, keep
        self._excerpts = {file: Excerpt(text, spans, veil) for file, (text, spans) in subject.texts.items()}
        self._names = self._shown_ids()
        self._all_ids = {one.id for one in subject.standings}

    def listings(self, findings: dict[str, list[Finding]]) -> Iterator[FileListing]:
        """Takes the findings that it shows out of `findings`, so that each is shown once."""
        for file, excerpt in self._excerpts.items():
            rules = [one for one in self._subject.standings if one.file == file]
            if rules:
                lines = excerpt.lines(findings.pop(file, []), self._names)
                entries = tuple(self._entry(one, excerpt) for one in rules)
                yield FileListing(file, lines, excerpt.length, self._subject.policy, entries)

    def _shown_ids(self) -> Mapping[str, str]:
        """An id is made of the rule's text, so it would give away what is masked there."""
        shown = [one for one in self._subject.standings if one.file in self._excerpts]
        names = {one.id: one.id for one in shown if not self._excerpts[one.file].is_telling(one.id)}
        taken, namer = set(names), Namer()
        for one in shown:
            while one.id not in names:
                if (name := namer.id_for(slug(self._excerpts[one.file].text_of(one.id)))) not in taken:
                    names[one.id] = name
        return names

    def _entry(self, standing: Standing, excerpt: Excerpt) -> Entry:
        current = None if standing.is_expired else standing.receipt
        receipt = current and self._receipt(current)
        return Entry(
            self._names[standing.id],
            standing.policy,
            standing.file,
            standing.line,
            standing.end_line,
            excerpt.text_of(standing.id),
            standing.tokens,
            receipt,
            standing.changes,
            self._keep.holds(standing.policy, standing.id, standing.text),
            standing.probes - standing.accepted,
            len(current.exhibits) - len(receipt.exhibits) if current and receipt else 0,
        )

    def _receipt(self, receipt: Receipt) -> Receipt:
        sampling = receipt.sampling
        others = (*receipt.partners, *(sampling.conflicts if sampling else ()))
        return replace(
            receipt,
            id=self._names[receipt.id],
            note=receipt.note and self._veil.message(self._renamed(receipt.note, others)),
            partners=self._ids(receipt.partners),
            sampling=sampling
            and replace(
                sampling, model=self._veil.message(sampling.model), conflicts=self._ids(sampling.conflicts)
            ),
            exhibits=tuple(
                self._exhibit(one) for one in receipt.exhibits if one.name in self._subject.exhibits
            ),
        )

    def _ids(self, ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._names.get(one, _LEFT_OUT) for one in ids))

    def _renamed(self, note: str, others: Sequence[str]) -> str:
        def shown(word: re.Match[str]) -> str:
            is_id = word[0] in others or word[0] in self._all_ids
            return self._names.get(word[0], _LEFT_OUT) if is_id else word[0]

        return re.sub(r"[\w~-]+", shown, note)

    def _exhibit(self, exhibit: Exhibit) -> Exhibit:
        text = self._veil.text
        reply = exhibit.reply and text(exhibit.reply)
        return replace(exhibit, name=text(exhibit.name), given=text(exhibit.given), reply=reply)
