"""Joins what the shards saw of one policy into what one sweep would have seen."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from rulerent.core.outcome import Unscored
from rulerent.core.record import Move
from rulerent.core.rule import Rule
from rulerent.experiments.assignment import Assignment
from rulerent.experiments.observations import Observations, Overlap, baseline_of, resting_on
from rulerent.experiments.shards.record import Sighting
from rulerent.experiments.stored_observations import restored


@dataclass(frozen=True)
class _Piece:
    sighting: Sighting
    seen: Observations
    speaks_for: frozenset[str]
    """The ids of the cases whose decisions, moves and overlaps are taken from it."""


def joined(assignment: Assignment, sightings: Sequence[tuple[Sighting, Sequence[int]]]) -> Observations:
    """Each sighting comes with its shard's share. Raises LookupError or ValueError if one does not fit."""
    if len(sightings) == 1 and sightings[0][0].places is None:
        return restored(sightings[0][0].seen, assignment)
    pieces = _pieces(assignment, sightings)
    order = {case.id: place for place, case in enumerate(assignment.cases)}
    # A case that failed anywhere is no evidence, however well it ran elsewhere.
    left_out = {
        case.id: (case, why) for piece in reversed(pieces) for case, why in piece.seen.baseline.left_out
    }
    pieces = [replace(piece, speaks_for=piece.speaks_for - left_out.keys()) for piece in pieces]
    decisions = {
        case.id: got
        for piece in pieces
        for case, got in piece.seen.baseline.decisions
        if case.id in piece.speaks_for
    }
    baseline = baseline_of(
        assignment.name,
        [(case, decisions[case.id]) for case in assignment.cases if case.id not in left_out],
        [left_out[name] for name in sorted(left_out, key=order.__getitem__)],
    )
    failures = _failures(pieces)
    spots = [resting_on(case, why) for case, why in baseline.left_out]
    speakers = [piece for piece in pieces if piece.speaks_for] or pieces
    loudest = max(speakers, key=lambda piece: (piece.sighting.loudest[0], -piece.sighting.loudest[1]))
    return Observations(
        baseline,
        _moves(pieces, order),
        _overlaps(pieces, order, failures),
        failures,
        _blind_spots(pieces, {spot: place for place, spot in enumerate(spots)}),
        loudest.seen.refused,
        list(dict.fromkeys(warning for piece in speakers for warning in piece.seen.warnings)),
        speakers[0].seen.why_not_warm if all(piece.seen.why_not_warm for piece in speakers) else None,
    )


def _pieces(assignment: Assignment, sightings: Sequence[tuple[Sighting, Sequence[int]]]) -> list[_Piece]:
    """A sighting of the whole corpus comes first, and speaks for every case."""
    pieces, taken = [], set[int]()
    for sighting, share in sorted(sightings, key=lambda one: one[0].places is not None):
        everything = range(len(assignment.cases))
        places, own = (everything, everything) if sighting.places is None else (sighting.places, share)
        seen = restored(sighting.seen, replace(assignment, cases=[assignment.cases[one] for one in places]))
        pieces.append(_Piece(sighting, seen, frozenset(assignment.cases[one].id for one in set(own) - taken)))
        taken.update(own)
    return pieces


def _moves(pieces: Sequence[_Piece], order: Mapping[str, int]) -> dict[Rule, list[Move]]:
    found: dict[Rule, list[Move]] = defaultdict(list)
    for piece in pieces:
        for rule, moves in piece.seen.moves.items():
            found[rule] += [move for move in moves if move.case.id in piece.speaks_for]
    return {
        rule: sorted(moves, key=lambda move: order[move.case.id]) for rule, moves in found.items() if moves
    }


def _failures(pieces: Sequence[_Piece]) -> dict[Rule, Unscored]:
    """As in one sweep, a variant that does not parse goes before the first case that failed."""
    found = [
        ((why.reason != "no-parse", piece.sighting.failed_at.get(rule.id, -1)), rule, why)
        for piece in pieces
        for rule, why in piece.seen.failures.items()
        # An exception handler that a share took for a crash may be usual in the whole corpus.
        if pieces[0].sighting.places is not None or piece is pieces[0] or why.reason == "flaky"
    ]
    first: dict[Rule, Unscored] = {}
    for _, rule, why in sorted(found, key=lambda one: one[0]):
        first.setdefault(rule, why)
    return first


def _blind_spots(pieces: Sequence[_Piece], order: Mapping[Unscored, int]) -> dict[Rule, Unscored]:
    found = [pair for piece in pieces for pair in piece.seen.blind_spots.items()]
    first: dict[Rule, Unscored] = {}
    for rule, spot in sorted(found, key=lambda pair: order.get(pair[1], len(order))):
        first.setdefault(rule, spot)
    return first


def _overlaps(
    pieces: Sequence[_Piece], order: Mapping[str, int], failures: Mapping[Rule, Unscored]
) -> list[Overlap]:
    fixed = {rule for rule, why in failures.items() if why.reason in ("crash", "timeout")}
    found = [
        one if piece.sighting.places is None else _without(one, fixed)
        for piece in pieces
        for one in piece.seen.overlaps
        if one.case.id in piece.speaks_for
    ]
    return sorted((one for one in found if one.rules), key=lambda one: order[one.case.id])


def _without(overlap: Overlap, fixed: Collection[Rule]) -> Overlap:
    """One sweep never takes out a rule that the program cannot do without, so it is no partner there."""
    rules = tuple(rule for rule in overlap.rules if rule not in fixed)
    return Overlap(overlap.case, rules, () if any(rule in fixed for rule in overlap.cut) else overlap.cut)
