"""Bounds the chance of ending from both sides, by weighing every position of a small game.

The players act together, and may know all that any of them has seen, but not the cards that lie face down.
Players who see every card can only do better at stalling, which gives the lower bound. Any one way of playing
that goes only by what is seen gives an upper bound. The figure is exact where the two meet.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.per_program import per_program
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.state import Pause
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.prove.kernel.ending.in_sight import InSight
from cardproof.prove.kernel.ending.markov import Policy, Process, worst_play
from cardproof.prove.kernel.ending.stalemates import by_habit
from cardproof.prove.kernel.evidence import GameGraph
from cardproof.prove.kernel.invariants_and_rankings import heads_inside
from cardproof.prove.kernel.odds.race import GaveUp, leading_to
from cardproof.prove.kernel.odds.tree import MOST_STEPS, ways_on
from cardproof.syntax.diagnostics import CardproofError

_OVER = 1


class Bounds(NamedTuple):
    low: Fraction = Fraction(0)
    high: Fraction = Fraction(1)

    def within(self, other: "Bounds") -> "Bounds":
        both = Bounds(max(self.low, other.low), min(self.high, other.high))
        if both.low > both.high:
            raise AssertionError("two bounds on the chance of ending contradict each other")
        return both


# What has just been worked out in this process is not worked out again for the judge.
_finished: Callable[[ir.Program], dict[GameGraph, Bounds]] = per_program(lambda _: {})


def bounds(program: ir.Program, how: GameGraph, on_pause: Callable[[], None] = lambda: None) -> Bounds:
    """From 0 to 1 if the game is too large. `on_pause` may raise, to end the work."""
    known = _finished(program)
    if how not in known:
        known[how] = _weighed(_cut_down(program, how), how, on_pause)
    return known[how]


def _weighed(program: ir.Program, how: GameGraph, on_pause: Callable[[], None]) -> Bounds:
    def ending(process: Process) -> Fraction:
        return 1 - worst_play(process, on_pause)[0][0]

    found = Bounds()
    try:
        if how.habit is not None:
            return Bounds(high=ending(_Graph(program, how, on_pause, merges_cards=False).process))
        process = _Graph(program, how, on_pause, merges_cards=True).process
        found = Bounds(low=ending(process))
        if found.low == 1 or not process.choices:
            return Bounds(found.low, found.low)
        # Which of some alike cards stands for them all would tell of those that were drawn before.
        graph = _Graph(program, how, on_pause, merges_cards=False)
        policy = graph.by_sight(*worst_play(graph.process, on_pause))
        return found.within(Bounds(high=ending(graph.process.under(policy))))
    except (GaveUp, b.NumberTooLarge, CardproofError, RecursionError):
        return found


def _cut_down(program: ir.Program, how: GameGraph) -> ir.Program:
    """Play stops once the step cannot come again. Players with a habit take only its actions, if offered.

    Where that leaves them stuck the game ends, which can only raise the upper bound.
    """
    ahead = leading_to(program.nodes, set(heads_inside(program, how.step)))

    def kept(at: int, node: ir.Node) -> ir.Node:
        return by_habit(node, how.habit or ()) if at in ahead else ir.End(node.span, ())

    nodes = tuple(kept(at, node) for at, node in enumerate(program.nodes))
    return Reduction(replace(program, nodes=nodes, scores=None), ()).program


class _Graph:
    """Without a habit, every card is decided before a choice. With one, the move is the first as written."""

    def __init__(
        self, program: ir.Program, how: GameGraph, on_pause: Callable[[], None], merges_cards: bool
    ) -> None:
        self._how, self._steps_left, self._on_pause = how, min(how.steps, MOST_STEPS), on_pause
        self._numbers: dict[Hashable, int] = {}
        self._waiting: deque[tuple[int, LazyState, Pause]] = deque()
        self.process = Process([{}, {}], set(), {_OVER})
        # For each view, its positions, each with where every move leads. The moves are part of the view.
        self._views: dict[Hashable, dict[int, dict[str, int]]] = defaultdict(dict)
        self._in_sight = InSight(program)
        start = LazyState(program, None if merges_cards else range(program.cards))
        self.process.rows[0][self._next(start)] = Fraction(1)
        while self._waiting:
            self._expand(*self._waiting.popleft())

    def by_sight(self, values: list[Fraction], best: Policy) -> Policy:
        """One move for all the positions that look alike. Any would be sound; this is likely to be best."""
        policy: dict[int, int] = {}
        for alike in self._views.values():
            merits: dict[str, tuple[Fraction, int]] = defaultdict(lambda: (Fraction(0), 0))
            for position, targets in alike.items():
                for move, target in targets.items():
                    value, votes = merits[move]
                    merits[move] = value + values[target], votes + int(best[position] == target)
            move = max(merits, key=merits.__getitem__)
            policy.update((position, targets[move]) for position, targets in alike.items())
        return policy

    def _expand(self, number: int, state: LazyState, pause: Pause) -> None:
        ways, row = list(ways_on(state, pause)), self.process.rows[number]
        if _is_a_choice(state, pause):
            written = [state.machine.write(move) for move in state.moves()]
            if self._how.habit is not None:
                row[self._next(ways[written.index(min(written))][0])] = Fraction(1)
                return
            targets = [self._next(after) for after, _ in ways]
            row.update(dict.fromkeys(targets, Fraction(1)))
            self.process.choices.add(number)
            view = self._in_sight.of(state.machine, state.moves())
            self._views[view][number] = dict(zip(written, targets, strict=True))
            return
        total = sum(weight for _, weight in ways)
        for after, weight in ways:
            target = self._next(after)
            row[target] = row.get(target, 0) + Fraction(weight, total)

    def _next(self, state: LazyState) -> int:
        self._on_pause()
        self._steps_left -= 1
        if self._steps_left < 0:
            raise GaveUp
        # The way here is never played again, and copying it would take ever longer.
        state.made.clear()
        pause = state.advance()
        if isinstance(pause, ir.End | ir.Fail):
            return _OVER
        if self._how.habit is None and _is_a_choice(state, pause):
            pause = state.next_undecided() or pause
        # A position names the node that comes next, which does not say at which head it is, if any.
        key = pause if isinstance(pause, ir.Head) else type(pause).__name__, state.position()
        if key not in self._numbers:
            self._numbers[key] = number = len(self.process.rows)
            self._waiting.append((number, state, pause))
            self.process.rows.append({})
            if isinstance(pause, ir.Head) and self._how.step not in pause.steps:
                self.process.outside.add(number)
        return self._numbers[key]


def _is_a_choice(state: LazyState, pause: Pause) -> bool:
    return isinstance(pause, ir.Choose) and not pause.is_chance and len(state.moves()) > 1
