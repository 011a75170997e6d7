"""Guesses from sampled positions how the places of single cards hang together.

A guess is a clause of two literals, such as "8H is in the layout only if 7H is". An atom says that a card is
in a zone, that a zone is empty, or what a variable holds. Every clause is tried against the samples at once,
as a product of matrices. So many would leave hundreds that hold by accident, so a clause is kept only if it
holds for all suits and seats, and if its literals are false often enough to have been false together.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

import numpy as np

from cardproof.engine.machine import Machine
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.prove.search.context import read
from cardproof.prove.search.invariants.candidate import Rows
from cardproof.prove.search.vectorized import Array

# A variable with a wider range is a score, and no note of which cards have been played.
_MOST_VALUES = 17
# In so many of the samples a clause would fail, if its literals had nothing to do with each other.
_LEAST_SURPRISE = 2
# The matrices grow with the square of the atoms, and each query with the clauses.
_MOST_ATOMS, _MOST_CLAUSES = 1_200, 2_000


@dataclass(frozen=True)
class _Atom:
    """The zone `place` holds the card `value`, or is empty; or that slot is at most `value`, or is it."""

    kind: Literal["holds", "empty", "at most", "is"]
    place: int
    value: int = 0

    @property
    def is_about_a_zone(self) -> bool:
        return self.kind in ("holds", "empty")

    def test(self, program: ir.Program) -> Expr:
        place, value = b.const(self.place), b.const(self.value)
        if self.kind == "holds":
            return b.equal(b.zone_of(value, len(program.zones)), place)
        if self.kind == "empty":
            return b.at_most(b.size(place, program.cards), b.ZERO)
        return (b.equal if self.kind == "is" else b.at_most)(program.read(self.place), value)


def card_clauses(program: ir.Program, positions: Sequence[Machine], slots: Iterable[int]) -> list[Expr]:
    """Each is a conjunction: one clause for all suits and seats. Empty unless some are about cards."""
    atoms, truths = _atoms(program, positions, slots)
    if len(atoms) > _MOST_ATOMS or atoms[0].kind != "holds":
        return []
    # Literal n is atom n, and its denial comes `len(atoms)` later.
    is_false = np.hstack([~truths, truths]).astype(np.float32)
    images = [np.r_[image, image + len(atoms)] for image in _symmetries(program, atoms)]
    never_false, often = is_false.T @ is_false == 0, is_false.sum(axis=0)
    is_on_card = np.tile([atom.kind == "holds" for atom in atoms], 2)
    holds = _for_all_images(_without_crowds(never_false, often > 0, is_on_card, program.cards), images)
    # That a card is in one zone or another says only that the rest are empty.
    cards = np.tile([atom.value for atom in atoms], 2)
    holds = holds & ~(np.outer(is_on_card, is_on_card) & np.equal.outer(cards, cards))
    # Without a clause that puts some card somewhere, the rest are seldom worth a solver's time.
    puts_a_card = np.flatnonzero(is_on_card[: len(atoms)])
    if not holds[puts_a_card][:, often > 0].any():
        return []
    is_telling = ~_for_all_images(np.outer(often, often) < _LEAST_SURPRISE * len(positions), images)
    kept = _strongest(holds & is_telling, _plainly_implies(atoms))
    if not kept[puts_a_card].any():
        return []
    # What else is known of a zone or a variable matters only if it is tied to single cards.
    subjects = [(atom.is_about_a_zone, atom.place) for atom in atoms] * 2
    tied = {subjects[n] for n in np.flatnonzero(kept[is_on_card].any(axis=0))}
    is_tied = np.array([subject in tied for subject in subjects])
    kept &= np.outer(is_tied, is_tied)
    # A literal that is never false is a clause by itself: a row of hearts has no spade.
    np.fill_diagonal(kept, is_tied & _for_all_images(np.diag(often == 0), images).diagonal())
    if np.triu(kept).sum() > _MOST_CLAUSES:
        return []
    tests = [atom.test(program) for atom in atoms]
    tests += [*map(b.not_, tests)]
    found = (b.and_(*(b.or_(tests[x], tests[y]) for x, y in orbit)) for orbit in _orbits(kept, images))
    return [clauses for clauses in found if not clauses.is_const]


def _atoms(
    program: ir.Program, positions: Sequence[Machine], slots: Iterable[int]
) -> tuple[list[_Atom], Rows]:
    """With a row of their truths for each position."""
    homes = np.zeros((len(positions), program.cards), np.int64)
    zones = range(len(program.zones))
    for row, zone in product(range(len(positions)), zones):
        homes[row, list(positions[row].cards_in(zone))] = zone
    roomy = [zone for zone in zones if (homes == zone).sum(axis=1).max() > 1]
    columns = {_Atom("holds", z, card): homes[:, card] == z for z in roomy for card in range(program.cards)}
    columns |= {_Atom("empty", zone): (homes != zone).all(axis=1) for zone in zones}
    variables = [n for n in slots if program.slots[n].role == "variable" and program.slots[n].card is None]
    values = read(positions, [*map(program.read, variables)])
    for number, own in zip(variables, values.T, strict=True):
        slot = program.slots[number]
        family = values[:, [program.slots[n].family == slot.family for n in variables]]
        if slot.type.name == "number" and np.ptp(family) <= _MOST_VALUES:
            edges = range(int(family.min()) - 1, int(family.max()) + 1)
            columns |= {_Atom("at most", number, edge): own <= edge for edge in edges}
            columns |= {_Atom("is", number, value): own == value for value in edges[1:]}
        elif slot.type.name != "number" and slot.high - slot.low <= _MOST_VALUES:
            columns |= {_Atom("is", number, value): own == value for value in program.read(number).values}
    return [*columns], np.stack([*columns.values()], axis=1)


def _without_crowds(clauses: Rows, is_ever_false: Rows, is_on_card: Rows, cards: int) -> Rows:
    """What follows for most of the pack, as that it waits for the first deal, is about no single card."""
    by_zone = (clauses & is_ever_false)[:, is_on_card].reshape(len(clauses), -1, cards)
    is_crowd = np.zeros_like(clauses)
    is_crowd[:, is_on_card] = np.repeat(2 * by_zone.sum(axis=2) > cards + 2, cards, axis=1)
    return clauses & ~is_crowd & ~is_crowd.T


def _plainly_implies(atoms: Sequence[_Atom]) -> Rows:
    """For two literals: whether the first implies the second in any position at all."""
    kind, place, value = (
        np.array(column) for column in zip(*((a.kind, a.place, a.value) for a in atoms), strict=True)
    )

    def both(first: str, second: str) -> Rows:
        return np.outer(kind == first, kind == second)

    same_place, same_value = np.equal.outer(place, place), np.equal.outer(value, value)
    is_below = np.less.outer(value, value)
    implies = both("at most", "at most") & is_below | both("is", "at most") & ~is_below.T
    excludes = both("holds", "empty") | (both("is", "is") | both("at most", "is")) & is_below
    implies &= same_place
    excludes = excludes & same_place | both("holds", "holds") & same_value & ~same_place
    return np.block([[implies, excludes | excludes.T], [np.zeros_like(implies), implies.T]])


def _strongest(clauses: Rows, implies: Rows) -> Rows:
    """Without those that always hold, and those that another implies."""
    always = np.roll(implies | np.eye(len(implies), dtype=bool), len(implies) // 2, axis=0)
    clauses = clauses & ~always
    weaker = implies.T.astype(np.float32) @ clauses.astype(np.float32) > 0
    strongest: Rows = clauses & ~weaker & ~weaker.T
    return strongest


# ---- Suits and seats


def _symmetries(program: ir.Program, atoms: Sequence[_Atom]) -> Iterator[Array]:
    """Permutations of the atoms that generate every change of suits, and every turn of the table."""
    setup, number = program.setup, {atom: n for n, atom in enumerate(atoms)}
    suits = sorted({face.suit for face in setup.pack.faces if face.suit is not None})
    changes = [dict(zip(some, some[1:] + some[:1], strict=True)) for some in (suits, suits[:2])]
    turn = {seat: (seat + 1) % program.players for seat in range(program.players)}
    for kind, change in (*(("suit", change) for change in changes if change), ("player", turn)):
        names = [*map(str, turn)] if kind == "player" else setup.ruleset.kinds[kind].members
        zones, slots = (_places_after(x, kind, change, names) for x in (program.zones, program.slots))
        cards = _cards_after(program, change if kind == "suit" else {})
        images = []
        for atom in atoms:
            image = replace(atom, place=(zones if atom.is_about_a_zone else slots)[atom.place])
            if atom.kind == "holds":
                image = replace(image, value=cards[atom.value])
            elif atom.kind == "is" and program.slots[atom.place].type.name == kind:
                image = replace(image, value=change.get(atom.value, atom.value))
            images.append(number.get(image, number[atom]))
        # A pack whose suits differ has no such symmetry.
        if len(set(images)) == len(atoms):
            yield np.array(images)


def _places_after(
    places: Sequence[ir.Zone | ir.Slot], kind: str, change: Mapping[int, int], names: Sequence[str]
) -> list[int]:
    """Where each zone or slot goes, if its index is a seat or a suit."""
    found = {place.name: n for n, place in enumerate(places)}
    renamed = {f"[{names[old]}]": f"[{names[new]}]" for old, new in change.items()}
    images = []
    for n, place in enumerate(places):
        index = place.name.removeprefix(place.family)
        is_changed = index in renamed and (place.owner is not None) == (kind == "player")
        images.append(found.get(place.family + renamed[index], n) if is_changed else n)
    return images


def _cards_after(program: ir.Program, change: Mapping[int, int]) -> list[int]:
    copies: Counter[tuple[int, int | None]] = Counter()
    cards = {}
    for card, face in enumerate(program.setup.pack.faces):
        copies[face.rank, face.suit] += 1
        cards[face.rank, face.suit, copies[face.rank, face.suit]] = card
    return [
        card if suit is None else cards.get((rank, change.get(suit, suit), copy), card)
        for (rank, suit, copy), card in cards.items()
    ]


def _for_all_images(pairs: Rows, images: Sequence[Array]) -> Rows:
    while True:
        before = pairs.sum()
        for image in images:
            pairs = pairs & pairs[np.ix_(image, image)]
        if pairs.sum() == before:
            return pairs


def _orbits(clauses: Rows, images: Sequence[Array]) -> Iterator[list[tuple[int, int]]]:
    left = dict.fromkeys((x, y) for x, y in np.argwhere(np.triu(clauses)).tolist())
    while left:
        orbit = [left.popitem()[0]]
        for x, y in orbit:
            for image in images:
                twin = min(int(image[x]), int(image[y])), max(int(image[x]), int(image[y]))
                if twin in left:
                    del left[twin]
                    orbit.append(twin)
        yield orbit
