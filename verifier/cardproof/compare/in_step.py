"""Plays every game of two programs in step: a breadth-first search of their product. Finished, it is a proof.

Two programs *play the same* if, whenever their luck falls alike and their players have moved alike:
- they next shuffle the same cards, or take one of the same items at random; or
- they next ask the same seat, offer it the same moves and have the same scores; or
- they end, with the same winners and scores; or both break off; or both run on for ever without a pause.
Scores count only if both keep them. What the players see is not compared.

Shuffles are put off as in `stepping/lazy.py`. A stand-in means the same card on both sides, so a card that
either side looks at is drawn for both. No two outcomes are merged, since what one side cannot tell apart
the other may.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from cardproof.engine.machine import Move
from cardproof.engine.python.runtime import BITS
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.looks import Look, Looks
from cardproof.engine.stepping.state import Draw, GameState, Outcome
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import CardproofError

# A side that goes round its loops this often without a pause, and without repeating itself, is given up.
_MOST_LAPS = 10_000
# So is one that offers more moves than this at once.
_MOST_MOVES = 20_000


class Ending(Enum):
    SAME = auto()
    APART = auto()
    TOO_LARGE = auto()
    # One side shuffles or draws where the other does not, so there is no saying what "the same luck" is.
    OTHER_LUCK = auto()


@dataclass(frozen=True)
class Searched:
    """If the sides came `APART`, `records` has the way there for each."""

    ending: Ending
    positions: int
    records: tuple[Record, ...] = ()


class OutOfBounds(Exception):
    """A side has passed one of those limits."""


# A `Head` is a pause only for a side that runs on for ever.
Pause = ir.Head | ir.Choose | ir.Shuffle | Draw | ir.End | ir.Fail


class Side(LazyState):
    def __init__(self, program: ir.Program) -> None:
        super().__init__(program)
        self._variables = [number for number, slot in enumerate(program.slots) if slot.role == "variable"]
        # The scores are compared at every choice, as if each were an end that read them.
        reading_scores = ir.End(program.nodes[0].span, program.scores or ())
        self._looks_at_scores = Looks(replace(program, nodes=(reading_scores,) * len(program.nodes)))

    @property
    def undecided(self) -> list[int]:
        return sorted(pool.cards for pool in self._pools)

    def pause(self) -> Pause:
        """Plays on until chance or a player has a say. Asked again there, it stays."""
        passed = set()
        for _ in range(_MOST_LAPS):
            node = self._run_while_undecided() or GameState.advance(self)
            if isinstance(node, ir.Head):
                if (position := self.exactly()) in passed:
                    return node
                passed.add(position)
            elif isinstance(node, ir.Choose) and not self.moves():
                self.choose(None)
            elif isinstance(node, ir.Choose) and (
                look := self._looks_at_scores.first(self.machine, self.undecided)
            ):
                return Draw(self._outcomes(look))
            else:
                return node
        raise OutOfBounds

    def shuffle(self) -> None:
        """Both sides get their stand-ins in one order."""
        self.machine.piles[self.machine.zone_to_shuffle] = sorted(self.pile)
        self._defer()

    def exactly(self) -> Hashable:
        return self.position(), tuple(self.machine.values[slot] for slot in self._variables)

    def place_of(self, card: int) -> tuple[int, int]:
        zone = self.machine.zone_of[card]
        pile = self.machine.piles[zone]
        return zone, pile.index(card) if pile else 0

    def written_moves(self) -> list[tuple[str, Move]]:
        if len(moves := self.moves()) > _MOST_MOVES:
            raise OutOfBounds
        return sorted(((self.machine.write(move), move) for move in moves), key=lambda pair: pair[0])

    def _outcomes(self, look: Look) -> tuple[Outcome, ...]:
        pool = BITS[self._pool_of(look.card).cards]
        if look.is_named:
            return tuple(Outcome(look.card, stand_in, 1) for stand_in in pool)
        return tuple(Outcome(card, look.card, 1) for card in pool)


Pair = tuple[Side, Side]


def search_in_step(programs: tuple[ir.Program, ir.Program], most: int) -> Searched:
    if programs[0].setup.pack.names != programs[1].setup.pack.names:
        return Searched(Ending.OTHER_LUCK, 0)
    pending: deque[Iterator[Pair]] = deque([iter([(Side(programs[0]), Side(programs[1]))])])
    seen: set[Hashable] = set()
    ending = Ending.SAME
    try:
        while pending:
            for pair in pending.popleft():
                pauses = pair[0].pause(), pair[1].pause()
                if (position := _position(pair)) in seen:
                    continue
                if len(seen) >= most:
                    return Searched(Ending.TOO_LARGE, len(seen))
                seen.add(position)
                onward = _ways_on(pair, pauses)
                if onward is Ending.APART:
                    records = (record_of(side.machine.program, side.shuffles, side.made) for side in pair)
                    return Searched(onward, len(seen), tuple(records))
                if isinstance(onward, Ending):
                    ending = onward
                else:
                    pending.append(onward)
    except (OutOfBounds, CardproofError):
        # The engine's own limits raise the second.
        ending = Ending.TOO_LARGE
    return Searched(ending, len(seen))


def _position(pair: Pair) -> Hashable:
    """Each side's whole position, and which of their places hold the same undecided card."""
    first, second = pair
    shared = BITS[sum(first.undecided) & sum(second.undecided)]
    places = sorted((first.place_of(card), second.place_of(card)) for card in shared)
    return first.exactly(), second.exactly(), tuple(places)


def _ways_on(pair: Pair, pauses: tuple[Pause, Pause]) -> Iterator[Pair] | Ending:
    """Every pair that follows this one, or else why the two cannot go on in step."""
    first, second = pair
    if draw := next((pause for pause in pauses if isinstance(pause, Draw)), None):
        return _drawn(pair, draw)
    if first.undecided != second.undecided:
        # One side has gathered the pack, and so has forgotten its pools. The other settles its own.
        return _drawn(pair, _any_draw(pair))
    if _standing(first, pauses[0]) != _standing(second, pauses[1]):
        is_luck = any(isinstance(p, ir.Shuffle) or (isinstance(p, ir.Choose) and p.is_chance) for p in pauses)
        return Ending.OTHER_LUCK if is_luck else Ending.APART
    if isinstance(pauses[0], ir.End) or (isinstance(pauses[0], ir.Choose) and not pauses[0].is_chance):
        scores = first.machine.scores, second.machine.scores
        if None not in scores and scores[0] != scores[1]:
            return Ending.APART
    if isinstance(pauses[0], ir.Shuffle):
        first.shuffle()
        second.shuffle()
        return iter([pair])
    return _moved(pair) if isinstance(pauses[0], ir.Choose) else iter(())


def _standing(side: Side, pause: Pause) -> object:
    """All that must agree at a pause, but for the scores."""
    if isinstance(pause, ir.Shuffle):
        return "shuffles", sorted(side.pile)
    if isinstance(pause, ir.Choose):
        mover = None if pause.is_chance else side.machine.mover()
        return "offers", mover, [text for text, _ in side.written_moves()]
    if isinstance(pause, ir.End):
        return "ends", side.machine.evaluate(*pause.winners)
    return type(pause)


def _any_draw(pair: Pair) -> Draw:
    pool = min(set(pair[0].undecided) ^ set(pair[1].undecided))
    cards = BITS[pool]
    return Draw(tuple(Outcome(card, cards[0], 1) for card in cards))


def _drawn(pair: Pair, draw: Draw) -> Iterator[Pair]:
    for outcome in draw.outcomes:
        twins = pair[0].copy(), pair[1].copy()
        for side in twins:
            if sum(side.undecided) >> outcome.card & 1:
                side.draw(outcome)
        yield twins


def _moved(pair: Pair) -> Iterator[Pair]:
    for (_, one), (_, other) in zip(pair[0].written_moves(), pair[1].written_moves(), strict=True):
        twins = pair[0].copy(), pair[1].copy()
        twins[0].choose(one)
        twins[1].choose(other)
        yield twins
