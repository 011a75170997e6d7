"""A game in progress, which halts wherever something is to be decided."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

from cardproof.engine.machine import Machine, Move, Offered
from cardproof.ir import program as ir


class Outcome(NamedTuple):
    """`card` turns out to lie where `stand_in` has lain so far."""

    card: int
    stand_in: int
    weight: int


@dataclass(frozen=True)
class Draw:
    """A chance node: each outcome is as likely as its share of the weights."""

    outcomes: tuple[Outcome, ...]


Pause = ir.Head | ir.Choose | ir.Shuffle | Draw | ir.End | ir.Fail


class GameState:
    """`advance` plays on to the next pause, whose kind says what the caller owes:

    Head       nothing; it counts as one of `steps`
    Choose     `choose` one of `moves()`, or None if there is none; if it `is_chance`, all are equally likely
    Shuffle    `arrange` the `pile`; every order is equally likely
    Draw       `draw` an outcome; a `LazyState` has these in place of shuffles
    End, Fail  the game is over
    """

    def __init__(self, program: ir.Program, record_events: bool = False) -> None:
        self.machine = Machine(program, record_events=record_events)
        self.steps = 0
        # The way here: each shuffle's result, and each move with the index of its `Choose`.
        self.shuffles: list[tuple[int, ...]] = []
        self.made: list[tuple[int, Move]] = []
        self._offered: Offered = []

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.machine, twin.shuffles, twin.made = self.machine.copy(), self.shuffles[:], self.made[:]
        return twin

    def advance(self) -> Pause:
        node = self.machine.run()
        if type(node) is ir.Head:
            self.steps += 1
        return node

    def moves(self) -> Sequence[Move]:
        """The legal moves, in a fixed order."""
        self._offered = self.machine.offered()
        return self.machine.listed(self._offered)

    def advised(self, moves: Sequence[Move]) -> Sequence[Move]:
        """Those that the advice leaves of what `moves()` has just returned."""
        advised = self.machine.advised(self._offered)
        return moves if advised == self._offered else self.machine.listed(advised)

    def choose(self, move: Move | None) -> None:
        if move is not None:
            self.made.append((self.machine.at, move))
        self.machine.choose(move)

    @property
    def pile(self) -> list[int]:
        """The cards to be shuffled, top first."""
        return list(self.machine.cards_in(self.machine.zone_to_shuffle))

    def arrange(self, order: Sequence[int]) -> None:
        self.shuffles.append(tuple(order))
        self.machine.arrange(order)


class Bot(Protocol):
    def __call__(self, state: GameState, moves: Sequence[Move], /) -> Move | None:
        """One of `moves`, of which there is at least one; or None to leave the game there."""


# The same for chance: given a pile, top first, returns its new order.
Dealer = Callable[[list[int]], Sequence[int] | None]


def play(state: GameState, dealer: Dealer, bot: Bot) -> Iterator[ir.Head | ir.Choose | ir.End | ir.Fail]:
    """Plays one game with whole shuffles. Yields at each other pause, before anything is chosen there."""
    while True:
        node = state.advance()
        if isinstance(node, ir.Head):
            yield node
        elif isinstance(node, ir.Choose):
            yield node
            moves = state.moves()
            move = bot(state, moves) if moves else None
            if moves and move is None:
                return
            state.choose(move)
        elif isinstance(node, ir.Shuffle):
            order = dealer(state.pile)
            if order is None:
                return
            state.arrange(order)
        else:
            assert not isinstance(node, Draw), "a dealer cannot play a lazy game"
            yield node
            return
