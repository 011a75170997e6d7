"""Random simulation: it refutes most false claims at once, and samples the reachable states.

Games take turns among four styles, two of them skewed as in swarm testing, since uniform play seldom reaches
a game's corners. Each head keeps a uniform reservoir sample of the steps that led to it. Every sample is from
a real game, so a candidate that fails on one is no invariant, and no solver need be asked.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

from cardproof.engine.machine import Machine, Move
from cardproof.engine.python.runtime import DEEP_LOOPS
from cardproof.engine.record import Misfit, Record, Replay, record_of
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.prove.results import Method
from cardproof.prove.search.cost_watch import CostWatch
from cardproof.syntax.diagnostics import CardproofError

# Every candidate is tested on all the samples at its head, so more of them slow inference down.
_KEPT_PER_HEAD = 1_200
# In heads passed. One endless game must not use up the budget.
_LONGEST_GAME = 400
# What setting up a game costs, in pauses.
_SETTING_UP = 5
# So many deeply nested loops take about as long as a pause.
_LOOPS_PER_PAUSE = 25
# Likings are raised to this power, so that one action dominates; the floor keeps every move possible.
_SKEW, _LEAST_LIKING = 4, 1e-6
# Of more moves than this, only a sample is weighed.
_MOST_WEIGHED, _SAMPLE = 1_000, 16
# The share of lopsided deals that give long suits, not high cards.
_BY_SUIT = 0.4


class _Style(Enum):
    ADVISED = auto()
    UNIFORM = auto()
    BIASED = auto()
    BIASED_AND_LOPSIDED = auto()


class Step(NamedTuple):
    """A position at a head, after the one at the head before it, if there was one."""

    before: Machine | None
    after: Machine
    game: int
    # The position at the last visit to the same head, and the earliest head that play has passed since.
    lap: tuple[Machine, int] | None = None


class _Trail:
    """Makes the steps of one game."""

    def __init__(self, game: int) -> None:
        self._game = game
        # The last visit to each head, the latest last.
        self._visits: dict[int, Machine] = {}

    def step_to(self, position: Machine) -> Step:
        heads, at, lap = [*self._visits], position.at, None
        before = self._visits[heads[-1]] if heads else None
        if at in self._visits:
            lap = self._visits.pop(at), min(heads[heads.index(at) :])
        self._visits[at] = position
        return Step(before, position, self._game, lap)


@dataclass(frozen=True)
class Extreme:
    value: int
    length: int
    record: Callable[[], Record]
    method: Method

    def merit(self, sign: int) -> tuple[int, bool, int]:
        """A claim leans on another's stored game only if nothing else gets as far."""
        return sign * self.value, self.method != Method.STORED_GAME, -self.length


class Samples:
    def __init__(self, program: ir.Program) -> None:
        self.program = program
        # Work is counted in pauses, and `in_deep_loops` is part of it.
        self.pauses = self.in_deep_loops = self.games = 0
        self._typical: dict[int, list[Step]] = defaultdict(list)
        self._rare: dict[int, list[Step]] = defaultdict(list)
        self._followed: set[Record] = set()
        # For each gauge and direction, the furthest reading, in the shortest game that gave it.
        self.extremes: dict[tuple[int, bool], Extreme] = {}
        self._passes: dict[int, int] = defaultdict(int)
        self._random, self._styles = random.Random(0), cycle(_Style)

    def steps_to(self, head: int) -> list[Step]:
        return self._typical[head] + self._rare[head]

    def follow(self, record: Record, method: Method) -> None:
        """Learns from a game found some other way. It shows corners that random games miss."""
        if record in self._followed:
            return
        self._followed.add(record)
        self.games += 1
        replay, trail = Replay(self.program, record), _Trail(self.games)

        def note(_node: int, gauge: int, value: int) -> None:
            self._note(gauge, value, replay.steps + replay.moves_used, partial(_itself, replay.used), method)

        replay.machine.on_reading = note
        with suppress(Misfit, CardproofError):
            for _ in islice((node for node in replay if isinstance(node, ir.Head)), _LONGEST_GAME):
                position = replay.machine.copy()
                self._rare[position.at].append(trail.step_to(position))

    def _note(
        self, gauge: int, value: int, length: int, record: Callable[[], Record], method: Method
    ) -> None:
        for upward, sign in ((True, 1), (False, -1)):
            known = self.extremes.get((gauge, upward))
            new = Extreme(value, length, record, method)
            if known is None or new.merit(sign) > known.merit(sign):
                self.extremes[gauge, upward] = new

    def extend_to(self, pauses: int) -> None:
        while self.pauses < pauses:
            self.games += 1
            loops = DEEP_LOOPS.count
            self.pauses += self._play()
            self.in_deep_loops += (DEEP_LOOPS.count - loops) // _LOOPS_PER_PAUSE

    def look_for_shorter(self, gauge: int, upward: bool, pauses: int) -> None:
        """Plays games cut off at the length of the best so far. They are no fair sample, and not kept."""
        spent = 0
        while spent < pauses and (gauge, upward) in self.extremes:
            spent += self._play(longest=self.extremes[gauge, upward].length)

    def _play(self, longest: int | None = None) -> int:
        """Returns the work spent, in pauses."""
        style, pauses, loops = next(self._styles), _SETTING_UP, DEEP_LOOPS.count
        state = GameState(self.program)
        machine, shuffles, made = state.machine, state.shuffles, state.made
        is_biased = style in (_Style.BIASED, _Style.BIASED_AND_LOPSIDED)
        choose = self._biased_chooser() if is_biased else lambda _, moves: self._random.choice(moves)

        def shuffle(pile: list[int]) -> list[int]:
            self._random.shuffle(pile)
            return self._lopsided(pile) if style is _Style.BIASED_AND_LOPSIDED else pile

        def is_too_long(moved: int) -> bool:
            return state.steps >= _LONGEST_GAME or (longest is not None and state.steps + moved >= longest)

        def bot(_state: GameState, moves: Sequence[Move]) -> Move | None:
            move = choose(machine, state.advised(moves) if style is _Style.ADVISED else moves)
            return None if is_too_long(len(made) + 1) else move

        def so_far(shuffled: int, moved: int) -> Record:
            return record_of(self.program, shuffles[:shuffled], made[:moved])

        def note(_node: int, gauge: int, value: int) -> None:
            record = partial(so_far, len(shuffles), len(made))
            self._note(gauge, value, state.steps + len(made), record, Method.RANDOM_PLAY)

        machine.on_reading = note
        trail, watch = _Trail(self.games), CostWatch()
        with suppress(CardproofError):
            for node in () if is_too_long(0) else play(state, shuffle, bot):
                pauses += 1
                if is_biased and watch.is_too_costly():
                    break
                if isinstance(node, ir.Head):
                    if longest is None:
                        self._keep(trail.step_to(machine.copy()))
                    if is_too_long(len(made)):
                        break
        return pauses + (DEEP_LOOPS.count - loops) // _LOOPS_PER_PAUSE

    def _keep(self, step: Step) -> None:
        head = step.after.at
        kept = self._typical[head]
        self._passes[head] += 1
        if len(kept) < _KEPT_PER_HEAD:
            kept.append(step)
        elif (index := self._random.randrange(self._passes[head])) < len(kept):
            kept[index] = step

    def _biased_chooser(self) -> Callable[[Machine, Sequence[Move]], Move]:
        """Each player has a liking for each action, for the whole game."""
        likings: dict[tuple[int, str], float] = defaultdict(
            lambda: self._random.random() ** _SKEW + _LEAST_LIKING
        )

        def choose(machine: Machine, moves: Sequence[Move]) -> Move:
            if moves[0][0] == moves[-1][0]:
                return self._random.choice(moves)
            if len(moves) > _MOST_WEIGHED:
                moves = self._random.sample(moves, _SAMPLE)
            offers, player = machine.choice.offers, machine.mover()
            weights = [likings[player, offers[offer].action] for offer, _ in moves]
            return self._random.choices(moves, weights)[0]

        return choose

    def _lopsided(self, pile: list[int]) -> list[int]:
        """An order that, dealt round the table, gives some seats the high cards or the long suits."""
        chance, faces = self._random, self.program.setup.pack.faces
        luck = [chance.random() for _ in range(self.program.players)]
        noise = chance.random() / 2
        places = sorted(range(len(pile)), key=lambda place: luck[place % len(luck)] + noise * chance.random())
        by_suit = chance.random() < _BY_SUIT
        ranked = sorted(pile, key=lambda card: (faces[card].suit or 0) if by_suit else card)
        return [card for _, card in sorted(zip(places, ranked, strict=True))]


def _itself(record: Record) -> Record:
    return record
