"""Describes legal moves that are too many to list. It tells no more than the list would."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from cardproof.check.types import CARD, NUMBER, Scalar
from cardproof.engine.machine import Machine, Move
from cardproof.engine.narration import phrases
from cardproof.engine.python.combinations import Combinations
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.setup import Setup
from cardproof.wording import english

# An action with no more moves than this has them written out, and so do numbers.
_FEW = 4
# The type of one choice within a move, and what was chosen: one value, or several cards.
_Part = tuple[Scalar, list[int]]


def described(machine: Machine) -> list[str]:
    """A line for each action, such as `lay, then 1 to 4 of AS 2S 3S 4S 5S, then ace (30 moves)`."""
    counts: Counter[str] = Counter()
    samples: dict[str, list[Move]] = defaultdict(list)
    for entry in machine.offered():
        offer, moves, _ = entry
        legal = machine.listed([entry])
        counts[offer.offer.action] += len(legal)
        is_many = len(legal) > _FEW
        samples[offer.offer.action] += (
            moves.covering() if isinstance(moves, Combinations) and is_many else legal
        )
    return [
        ", ".join(map(machine.write, moves))
        if counts[action] <= _FEW
        else f"{' or '.join(_shapes(machine, action, moves))} ({counts[action]:,} moves)"
        for action, moves in samples.items()
    ]


def _shapes(machine: Machine, action: str, moves: list[Move]) -> Iterator[str]:
    alike: dict[tuple[Scalar, ...], list[list[_Part]]] = defaultdict(list)
    for index, values in moves:
        parts = list(_parts(machine.choice.offers[index], values, machine.program.cards))
        alike[tuple(type_ for type_, _ in parts)].append(parts)
    for types, rows in alike.items():
        columns = ([row[place][1] for row in rows] for place in range(len(types)))
        words = (_choice(machine.program.setup, *pair) for pair in zip(types, columns, strict=True))
        yield ", then ".join([action, *words])


def _parts(offer: ir.Offer, values: tuple[int, ...], cards: int) -> Iterator[_Part]:
    """Neighbouring cards from one source are one part."""
    sources = {binder.item: binder.source for binder in offer.binders}

    def origin(spelled: tuple[int, ir.Argument]) -> tuple[Scalar, frozenset[Expr] | int]:
        argument = spelled[1]
        is_card = argument.type.name == CARD.name
        return argument.type, frozenset(
            map(sources.__getitem__, argument.value.free)
        ) if is_card else argument.slot

    for (type_, _), run in groupby(offer.spelled(values, cards), origin):
        yield type_, [value for value, _ in run]


def _choice(setup: Setup, type_: Scalar, chosen: list[list[int]]) -> str:
    values = sorted({value for each in chosen for value in each})
    if type_.name == CARD.name and values[0] >= 0:
        names = dict.fromkeys(setup.pack.names[card] for card in phrases.by_suit(setup, values))
        return f"{_numbers(sorted(set(map(len, chosen))))} of {' '.join(names)}"
    if type_ == NUMBER:
        return _numbers(values)
    return english.listed((setup.write(value, type_) for value in values), "or")


def _numbers(values: list[int]) -> str:
    low, high = values[0], values[-1]
    if len(values) > 2 and len(values) == high - low + 1:
        return f"{low} to {high}"
    if len(values) <= _FEW:
        return english.listed(values, "or")
    step = values[1] - low
    if len(values) == (high - low) // step + 1 and values == list(range(low, high + 1, step)):
        return f"{low} to {high} in steps of {step}"
    return f"one of {len(values):,} numbers from {low} to {high}"
