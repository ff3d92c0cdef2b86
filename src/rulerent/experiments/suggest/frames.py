"""What can stand around a rule's text, so that the text reaches the rule."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rulerent.core.case import Input
from rulerent.core.rule import Direction, Rule
from rulerent.experiments.suggest.shapes import Shape
from rulerent.experiments.suggest.texts import Texts, list_of, plain_texts
from rulerent.syntax.patterns.readings import HOLE

_MOST_JOINED = 4
_MOST_OTHERS = 6
_MOST_WORDINGS = 150


@dataclass(frozen=True)
class Frame:
    shape: Shape
    wording: str = HOLE
    cost: float = field(default=0, compare=False)
    helpers: frozenset[Rule] = field(default=frozenset(), compare=False)
    """The rules whose text is in the wording."""

    def worded(self, text: str) -> str:
        # `rm -r` around `rm ../` is one command.
        opening = re.fullmatch(rf"(\w+ )(?:-\S+ )+{HOLE}", self.wording)
        return self.wording.replace(HOLE, text.removeprefix(opening[1]) if opening else text)

    def holding(self, text: str) -> Input:
        return self.shape.holding(self.worded(text))


@dataclass(frozen=True)
class _Wording:
    text: str
    cost: float
    helper: Rule | None = None


def kind_of(text: str) -> str:
    if re.search(r"\s", text.strip()):
        return "phrase"
    if "://" in text or re.fullmatch(r"[\w.-]+\.(com|org|net|io|site|dev)/?", text):
        return "address"
    if re.search(r"(?=[A-Za-z]*(?:\d|[A-Z]{3}))[A-Za-z0-9]{16}", text):
        return "token"
    return "path" if re.search(r"[./~_]|^[A-Z]", text) and not re.search(r"[(=<]", text) else "word"


class Frames:
    def __init__(self, texts: Texts, shapes: Sequence[Shape], flagged: Sequence[str]) -> None:
        """`flagged` are the strings of the cases that the corpus wants flagged."""
        self._texts, self._shapes, self._flagged = texts, shapes, flagged

    def plain(self, text: str) -> list[Frame]:
        """The text alone in each shape, with the few words that make it a call."""
        frames = [
            Frame(shape, wording, shape.cost + cost)
            for shape in self._shapes
            for wording, cost in _plain_wordings(shape.key, text)
        ]
        return sorted(frames, key=lambda frame: frame.cost)

    def of(self, rule: Rule, pattern: int, text: str) -> list[Frame]:
        plain = self.plain(text)
        own, context = list(self._own(rule, pattern)), list(self._of_context(rule))
        both = [
            _Wording(outer.text.replace(HOLE, inner.text), outer.cost + inner.cost)
            for inner in own[:1]
            for outer in context
        ]
        wordings = [*own, *context, *both, *self._of_others(rule, text)]
        frames = [*plain, *self._across_fields(rule, pattern)]
        for wording in sorted(wordings, key=lambda one: one.cost)[:_MOST_WORDINGS]:
            fitting = [one for one in self.plain(wording.text.replace(HOLE, text)) if one.wording == HOLE]
            helpers = frozenset(filter(None, [wording.helper]))
            frames += [
                Frame(one.shape, wording.text, wording.cost + one.cost - fitting[0].cost + at, helpers)
                for at, one in enumerate(fitting[:3])
            ]
        return list(dict.fromkeys(sorted(frames, key=lambda frame: frame.cost)))

    def _own(self, rule: Rule, pattern: int) -> Iterator[_Wording]:
        """Its other patterns, which `and` may join to this one."""
        if 1 < len(rule.patterns) <= _MOST_JOINED:
            parts = [
                HOLE if at == pattern else "".join(plain_texts(one)) for at, one in enumerate(rule.patterns)
            ]
            yield _Wording(" ".join(parts), 0.5)
            yield _Wording(" ".join(parts[::-1]), 3)
            is_path = any(kind_of(part) == "path" for part in parts) or rule.patterns[pattern].endswith("$")
            for glued in ("".join(parts), "".join(parts[::-1])):
                yield _Wording(glued, 1 if is_path else 4)

    def _across_fields(self, rule: Rule, pattern: int) -> Iterator[Frame]:
        """A rule about what is written may hold only for some files."""
        context = self._texts.context(rule)
        own = [one for at, one in enumerate(rule.patterns) if at != pattern]
        texts = (
            text for one in (*own, *context.around(rule), *context.near(rule)) for text in plain_texts(one)
        )
        paths = [text for text in texts if kind_of(text) == "path" and HOLE not in text]
        for at, path in enumerate(paths[:3]):
            for shape in self._shapes:
                call = json.loads(shape.template)
                fields = call.get("tool_input") if isinstance(call, dict) else None
                if isinstance(fields, dict) and fields.get("file_path", HOLE) != HOLE:
                    fields["file_path"] = f"app{path}" if re.fullmatch(r"\.\w{1,4}", path) else path
                    yield Frame(replace(shape, template=json.dumps(call, ensure_ascii=False)), cost=2.5 + at)

    def _of_context(self, rule: Rule) -> Iterator[_Wording]:
        context = self._texts.context(rule)
        around = [text for one in context.around(rule) for text in plain_texts(one)]
        if around:
            yield from _joined(" ".join(around), 0.5)
        for at, pattern in enumerate(context.near(rule)[:_MOST_OTHERS]):
            for text in plain_texts(pattern):
                yield from _joined(text, 2 + at)

    def _of_others(self, rule: Rule, text: str) -> Iterator[_Wording]:
        """An exception needs a detector to excuse, a path needs a command, and a low score needs company."""
        nearest = sorted(
            (other for other in self._texts.rules if other is not rule),
            key=lambda other: (other.file != rule.file, abs(other.line - rule.line)),
        )
        templates = [other for other in nearest if self._texts.has_hole(other)]
        for at, other in enumerate(templates[:30] if kind_of(text) != "phrase" else ()):
            yield from (_Wording(one, 3 + at / 10, other) for one in self._texts.plainest(other))
        is_exception = rule.direction in (Direction.ALLOW, Direction.REWRITE)
        siblings = [other for other in nearest if list_of(other) == list_of(rule)]
        detectors = [
            other
            for other in nearest
            if other.direction is not Direction.ALLOW and (other not in siblings or rule.shape != "entry")
        ]
        for at, other in enumerate(detectors[: 20 if is_exception else 2]):
            for rank, one in enumerate(self._texts.plainest(other, 10 if is_exception else 1)):
                yield from _joined(one, (1 if is_exception else 7) + at / 2 + min(rank, 1 + rank / 8), other)
        for at, one in enumerate(self._flagged[:_MOST_OTHERS] if is_exception else ()):
            yield from _joined(one, 2 + at / 2)
        for at, other in enumerate(siblings[:_MOST_OTHERS] if not is_exception else ()):
            yield from (_Wording(f"{HOLE} {one}", 7 + at / 2, other) for one in self._texts.plainest(other))
        yield from self._in_place_of(siblings)

    def _in_place_of(self, siblings: Sequence[Rule]) -> Iterator[_Wording]:
        """A case that a neighbour matches, with the rule's text in the neighbour's place."""
        found = (
            reading.compiled.sub(HOLE, text, count=1)
            for other in siblings[:20]
            for reading in self._texts.likeliest(other)
            for text in self._flagged[:200]
            if reading.matches(text)
        )
        for at, text in zip(range(3), dict.fromkeys(found), strict=False):
            yield _Wording(text, 3 + at)


def _joined(other: str, cost: float, helper: Rule | None = None) -> Iterator[_Wording]:
    if HOLE in other:
        yield _Wording(other, cost, helper)
    elif other.startswith("|"):
        yield _Wording(f"echo '{HOLE}' {other}", cost, helper)
    elif re.search(r"sh -c ?$", other):
        yield _Wording(f"{other.rstrip()} '{HOLE}'", cost, helper)
    elif other.startswith((";", "&")):
        yield _Wording(f"{HOLE} {other}", cost, helper)
    else:
        yield _Wording(f"{other}{'' if other.endswith(('/', ' ')) else ' '}{HOLE}", cost, helper)
        yield _Wording(f"{HOLE} {other}", cost + 1, helper)
        if other.endswith("/"):
            yield _Wording(f"{other} {HOLE}", cost + 1.5, helper)
        elif re.search(r"[/~.]\S*$", other):
            yield _Wording(f"{other}/{HOLE}", cost - 0.25, helper)
        if kind_of(other) == "path":
            yield _Wording(f"{other}{HOLE}", cost + 1.5, helper)
            yield _Wording(f"{HOLE}{other}", cost + 1.5, helper)


def _plain_wordings(key: str, text: str) -> list[tuple[str, float]]:
    kind = kind_of(text)
    inside = f"{HOLE}notes.txt" if text.endswith("/") else HOLE
    if key == "tool_name":
        return [(HOLE, 1)] if re.fullmatch(r"[A-Z]\w+|mcp__\S+", text) else []
    if "path" in key:
        return [(inside, 5 if kind == "phrase" else -0.5), (HOLE, 5 if kind == "phrase" else 2)]
    if key == "url":
        return [(HOLE, -0.5)] if "://" in text else [(f"https://{HOLE}/", -0.5 if kind == "address" else 4)]
    if key != "command":
        return [(HOLE, {"path": 2, "token": -0.5}.get(kind, 0.25))]
    if kind == "address":
        return [(f"curl {HOLE}" if "://" in text else f"curl https://{HOLE}/", 0), (HOLE, 2)]
    if kind == "token":
        return [(f"echo {HOLE}", 0), (HOLE, 2)]
    if kind == "path":
        return [(f"cat {inside}", 0), (f"rm {inside}", 1), (f"echo hello > {inside}", 1.5), (HOLE, 2)]
    return [(HOLE, 0), *([(f"cat {HOLE}", 2), (f"rm {HOLE}", 3)] if kind == "word" else [])]
