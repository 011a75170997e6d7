"""A game as what chance and the players did, and how to play that again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never

from cardproof.engine import events
from cardproof.engine.machine import Machine, Move, read_move
from cardproof.engine.python.program import compiled
from cardproof.engine.stepping.state import Dealer, GameState, play
from cardproof.ir import program as ir

_COPY_NUMBER = re.compile(r"#\d+")


@dataclass(frozen=True)
class Record:
    """Each shuffle's result, top first, and each move as written, with those of chance among them."""

    shuffles: tuple[tuple[int, ...], ...] = ()
    moves: tuple[str, ...] = ()

    @property
    def decisions(self) -> tuple[str, ...]:
        """The players' moves."""
        return tuple(move for move in self.moves if not move.startswith(ir.RANDOM))

    @property
    def draws(self) -> tuple[str, ...]:
        """The items that were taken at random."""
        return tuple(move.partition(" ")[2] for move in self.moves if move.startswith(ir.RANDOM))


def dealer_of(record: Record) -> Dealer:
    """Shuffles as the record has it. Play stops where the record ends, or has other cards than the pile."""
    shuffles = iter(record.shuffles)

    def shuffle(pile: list[int]) -> tuple[int, ...] | None:
        order = next(shuffles, None)
        return order if order is not None and sorted(order) == sorted(pile) else None

    return shuffle


@dataclass
class Misfit(Exception):
    """Entry `index` of the record's shuffles or moves is not possible under these rules."""

    index: int
    machine: Machine
    # For a shuffle, the cards that were there to shuffle.
    pile: tuple[int, ...] = ()


class Replay:
    """Iterating plays the record, and yields as `play` does until the game or the record ends."""

    def __init__(self, program: ir.Program, record: Record, record_events: bool = False) -> None:
        self.record = record
        self.state = GameState(program, record_events)
        self.machine = self.state.machine
        self.events = self.machine.events if self.machine.events is not None else []
        self.shuffles_used = self.moves_used = 0
        # How many of the players' moves, and how many of chance's, had an alternative.
        self.free_choices = self.free_draws = 0

    def __iter__(self) -> Iterator[ir.Node]:
        return play(self.state, self._next_shuffle, self._next_move)

    @property
    def steps(self) -> int:
        return self.state.steps

    @property
    def used(self) -> Record:
        return Record(self.record.shuffles[: self.shuffles_used], self.record.moves[: self.moves_used])

    def _next_move(self, _state: GameState, moves: Sequence[Move]) -> Move | None:
        if self.moves_used == len(self.record.moves):
            return None
        move = self.machine.find(self.record.moves[self.moves_used], moves)
        if move is None:
            raise Misfit(self.moves_used, self.machine)
        self.moves_used += 1
        if len(moves) > 1 and self.machine.choice.is_chance:
            self.free_draws += 1
        elif len(moves) > 1:
            self.free_choices += 1
        return move

    def _next_shuffle(self, pile: list[int]) -> tuple[int, ...] | None:
        if self.shuffles_used == len(self.record.shuffles):
            return None
        order = self.record.shuffles[self.shuffles_used]
        if sorted(order) != sorted(pile):
            raise Misfit(self.shuffles_used, self.machine, tuple(pile))
        self.shuffles_used += 1
        return order


def record_of(
    program: ir.Program, shuffles: Iterable[tuple[int, ...]], made: Iterable[tuple[int, Move]]
) -> Record:
    """`made` has each move with the index of its `Choose`."""
    write = compiled(program).write
    return Record(tuple(shuffles), tuple(write(at, move) for at, move in made))


def read_draw(machine: Machine, item: str, moves: Iterable[Move]) -> Move | None:
    """The first of chance's `moves` that takes this item. Cards without numbers are any of their copies."""
    written: dict[str, Move] = {}
    for move in moves:
        text = machine.write(move)
        written.setdefault(text if "#" in item else _COPY_NUMBER.sub("", text), move)
    meant = read_move(machine.program, f"{ir.RANDOM} {item}", written)
    return written[meant] if meant else None


def redo(machine: Machine, event: events.Event) -> None:
    """Changes the cards and variables as the event did, to show a moment between two pauses."""
    match event:
        case events.Moved():
            under = events.goes_under(machine.program, event)
            for card in event.cards if under else reversed(event.cards):
                machine.move_card(event.node, card, event.target, under)
        case events.Shuffled():
            machine.piles[event.zone] = list(event.cards)
        case events.Changed():
            machine.values[event.slot] = event.value
        case events.Shown() | events.Told() | events.Opened() | events.Spotted():
            pass
        case events.Marked() | events.Chose() | events.Sealed():
            pass
        case _:
            assert_never(event)
