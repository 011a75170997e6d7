"""How long a game can be and how it can end, which OpenSpiel wants to know before play."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cardproof.engine.game import Game
from cardproof.engine.machine import Machine, Move
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.state import Draw, Pause
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, Bound
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError, Code, error

# A walk gives up after this many pauses, this far into one game, or where a game is one of this many.
_MOST_PAUSES = 30_000
_DEEPEST = 2_000
_RAREST = 10**9
_SAMPLE_GAMES = 20
_SAMPLE_STEPS = 1_000


class Ending(NamedTuple):
    winners: tuple[int, ...]
    scores: tuple[int, ...] | None


class Length(NamedTuple):
    moves: int
    steps: int


@dataclass(frozen=True)
class Survey:
    """With the `longest` game, `endings` has every way to end. Without, it has those of a few games."""

    endings: set[Ending]
    longest: Length | None = None
    # A loop that can come back to the same position, if one was met.
    endless: ir.Head | None = None
    # No choice, of a player or of chance, has more moves.
    widest: Bound = INFINITY


def survey(program: ir.Program) -> Survey:
    """Goes through every position, if there are few."""
    limits.allow_deep_recursion()
    walk = _Walk()
    try:
        longest = walk.longest(LazyState(program), 0, 1)
    except _Incomplete as stop:
        return Survey(_some_endings(program), endless=stop.loop)
    return Survey(walk.endings, longest, widest=walk.widest)


def ending_of(machine: Machine) -> Ending:
    """At an `End`."""
    node, scores = machine.program.nodes[machine.at], machine.scores
    assert isinstance(node, ir.End)
    winners = tuple(seat for seat, has_won in enumerate(machine.evaluate(*node.winners)) if has_won)
    return Ending(winners, tuple(scores) if scores else None)


def breakdown(node: ir.Fail) -> CardproofError:
    hint = "`cardproof verify` shows a game that gets there"
    return error(Code.RULE_FAILED, f"the rules can break down: {node.reason}", node.span, hint)


@dataclass
class _Incomplete(Exception):
    loop: ir.Head | None = None


class _Walk:
    """Depth first, and once from each position at the head of a loop."""

    def __init__(self) -> None:
        self.endings: set[Ending] = set()
        self.widest = self._pauses = 0
        # None for a position on the way here.
        self._known: dict[Hashable, Length | None] = {}

    def longest(self, state: LazyState, depth: int, rarity: int) -> Length:
        self._pauses += 1
        if self._pauses > _MOST_PAUSES or depth > _DEEPEST or rarity > _RAREST:
            raise _Incomplete
        pause = state.advance()
        if isinstance(pause, ir.Fail):
            raise breakdown(pause)
        if isinstance(pause, ir.End):
            self.endings.add(ending_of(state.machine))
            return Length(0, 0)
        if isinstance(pause, ir.Head):
            return self._from_head(state, pause, depth, rarity)
        if isinstance(pause, ir.Choose):
            # Moves that read the same count apart, since the cards may stand for others that are no copies.
            self.widest = max(self.widest, state.machine.most_moves())
        following = list(_successors(state, pause))
        lengths = [self.longest(successor, depth + 1, rarity * len(following)) for successor in following]
        moves, steps = map(max, zip(*lengths, strict=True))
        is_a_move = isinstance(pause, ir.Choose) and not pause.is_chance
        return Length(moves + 1 if is_a_move else moves, steps)

    def _from_head(self, state: LazyState, head: ir.Head, depth: int, rarity: int) -> Length:
        position = state.position()
        if position not in self._known:
            self._known[position] = None
            moves, steps = self.longest(state, depth + 1, rarity)
            self._known[position] = Length(moves, steps + 1)
        length = self._known[position]
        if length is None:
            raise _Incomplete(head)
        return length


def _successors(state: LazyState, pause: Pause) -> Iterator[LazyState]:
    if isinstance(pause, Draw):
        for outcome in pause.outcomes:
            twin = state.copy()
            twin.draw(outcome)
            yield twin
    else:
        moves: Sequence[Move | None] = state.moves()
        for move in moves or [None]:
            twin = state.copy()
            twin.choose(move)
            yield twin


def _some_endings(program: ir.Program) -> set[Ending]:
    endings = set()
    for seed in range(_SAMPLE_GAMES if program.scores else 0):
        game = Game(program, seed, max_steps=_SAMPLE_STEPS, record_events=False)
        game.play_out("advised")
        if game.status == "finished":
            endings.add(ending_of(game.machine))
    return endings
