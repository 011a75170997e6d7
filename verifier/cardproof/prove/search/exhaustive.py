"""Decides when an exhaustive search is worth running, and turns the paths that it finds into games."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.exhaustive.space import MOST_POSITIONS, QUICK_POSITIONS, Incomplete, Step
from cardproof.engine.native.jit import Unavailable
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY
from cardproof.prove.kernel.evidence import Exhaustion
from cardproof.prove.kernel.exhaustive import Survey
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search.context import Context
from cardproof.prove.search.game_searches import GameSearches
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.state_estimate import estimate
from cardproof.prove.trace import log
from cardproof.syntax.diagnostics import CardproofError

# About a second's work.
_EARLY_POSITIONS = 4_000_000
# A game that is this many times larger than its estimate probably has a number that grows for ever.
_MOST_SURPRISE = 1_000
# A cycle may bring back forgotten or alike cards in other places, and a true repeat only after some laps.
_LAPS = (1, 2, 4, 16, 64)

# Properties that are searched for together.
Group = tuple[Property, ...]


class ExhaustiveSearch:
    def __init__(
        self,
        context: Context,
        ledger: Ledger,
        games: GameSearches,
        properties: Sequence[Property],
        effort: float,
    ) -> None:
        self._program, self._check_time, self._ledger = context.program, context.check_time, ledger
        self._games, self._properties, self._effort = games, properties, min(effort, 1)
        self._estimates: dict[Group, int] = {}
        # For each group, the largest budget that is not worth trying.
        self._too_little: dict[Group, float] = {}

    def budgets(self, prop: Property, is_late: bool) -> list[int]:
        """Those worth trying now, in positions."""
        if self._estimate(()) > MOST_POSITIONS:
            return []
        size = self._estimate(self._group(prop))
        budgets = [QUICK_POSITIONS]
        if is_late or size * _MOST_SURPRISE >= _EARLY_POSITIONS:
            budgets.append(int(self._effort * (MOST_POSITIONS if is_late else _EARLY_POSITIONS)))
        return [budget for budget in budgets if size <= budget]

    def search(self, is_late: bool, prop: Property) -> None:
        for budget in self.budgets(prop, is_late):
            group = self._group(prop)
            if budget > self._too_little.get(group, 0):
                self._too_little[group] = budget if self._survey(group, budget) else INFINITY
                self._ledger.evidence.took_shortcut |= bool(self._ledger.censuses) and not is_late
            if self._ledger.is_settled(prop):
                return

    def _estimate(self, group: Group) -> int:
        if group not in self._estimates:
            self._estimates[group] = estimate(self._program, {p.gauge for p in group}, MOST_POSITIONS)
        return self._estimates[group]

    @cached_property
    def _counts_read(self) -> dict[int, frozenset[int]]:
        """For each gauge, the numbers without bounds that it reads and that play does not."""

        def read_by(properties: Iterable[Property]) -> frozenset[int]:
            live = Reduction(self._program, {p.gauge for p in properties}).live.values()
            slots = self._program.slots
            return frozenset(n for row in live for n in row if slots[n].high - slots[n].low == INFINITY)

        counts = read_by(self._properties) - read_by([])
        return {p.gauge: counts & read_by([p]) if counts else counts for p in self._properties}

    def _group(self, prop: Property) -> Group:
        """All that can be settled along with it at little cost; or if that is too much, it alone."""
        read = self._counts_read
        group = tuple(p for p in self._properties if read[p.gauge] <= read[prop.gauge])
        return group if self._estimate(group) <= MOST_POSITIONS else (prop,)

    def _survey(self, group: Group, budget: int) -> bool:
        """Whether a larger budget would do more."""
        steps = frozenset(p.step for p in group if p.form == "ends")
        asked = Exhaustion(frozenset(p.gauge for p in group), steps, budget)
        try:
            survey = Survey(self._program, asked, self._check_time)
        except Unavailable as problem:
            log.info("    gave up: %s", problem)
            return False
        log.info(
            "    %d positions, %s", survey.space.positions, "all" if survey.census else "and more to come"
        )
        if survey.census:
            self._ledger.censuses.append(survey.census)
            if asked not in self._ledger.evidence.exhaustions:
                self._ledger.evidence.exhaustions.append(asked)
        for prop in group:
            with suppress(Incomplete, CardproofError):
                (self._tell_cycle if prop.form == "ends" else self._tell_peak)(survey, prop)
        return survey.needs_more

    def _tell_peak(self, survey: Survey, prop: Property) -> None:
        # The furthest reading of an unfinished search is only where a count had got to.
        if prop.is_extreme and not survey.census:
            return
        if survey.space.peak(prop.gauge, prop.upward) > self._ledger.seen(prop):
            steps = survey.space.steps_to_peak(prop.gauge, prop.upward)
            self._games.try_game(prop, _record(self._program, steps), Method.EXHAUSTIVE)

    def _tell_cycle(self, survey: Survey, prop: Property) -> None:
        cycle = survey.cycles.get(prop.step)
        for laps in _LAPS:
            if cycle and not self._ledger.is_settled(prop) and laps * len(cycle) < MAX_STEPS:
                steps = survey.space.steps_round(cycle, prop.step, laps)
                self._games.try_game(prop, _record(self._program, steps), Method.EXHAUSTIVE)


def _record(program: ir.Program, steps: Iterable[Step]) -> Record:
    """To swap two loose cards is to swap them in the shuffle that they come from."""
    shuffles: list[list[int]] = []
    latest: dict[int, list[int]] = {}
    picks: list[int] = []
    for step in steps:
        if step.shuffled is not None:
            shuffles.append(step.shuffled)
            latest.update(dict.fromkeys(step.shuffled, step.shuffled))
        for card, other in step.swaps:
            order = latest[card]
            first, second = order.index(card), order.index(other)
            order[first], order[second] = other, card
        if step.move is not None:
            picks.append(step.move)
    orders, indices = iter(shuffles), iter(picks)
    state = GameState(program)
    for _ in play(state, lambda _pile: next(orders, None), lambda _state, moves: moves[next(indices)]):
        if len(state.made) == len(picks):
            break
    return record_of(program, map(tuple, shuffles), state.made)
