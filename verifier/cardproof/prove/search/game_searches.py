"""The searches for a game that refutes a claim, meets its bound, or repeats."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from cardproof.engine.record import Record
from cardproof.ir.expr import INFINITY
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.kernel import games
from cardproof.prove.kernel.evidence import Sighting
from cardproof.prove.kernel.invariants_and_rankings import Limit
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Method
from cardproof.prove.search import shrink
from cardproof.prove.search.context import Context
from cardproof.prove.search.continuations import furthest_from
from cardproof.prove.search.exact.bmc import games_beyond, games_through, openings
from cardproof.prove.search.exact.budgets import Budget
from cardproof.prove.search.habits import short_cycle
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.shortcuts import with_fewer_deals
from cardproof.prove.trace import log
from cardproof.syntax import tree

if TYPE_CHECKING:
    from cardproof.prove.search.native_play import NativePlay

# Random play is counted in pauses of the machine. Each claim earns some, and so do the two about faults.
_PAUSES_PER_CLAIM, _MOST_PAUSES = 2_500, 16_000
# A claim that outlasts the easy searches gets this many times the most.
_SECOND_HELPING = 3
# Each head needs samples of its own, so a game with more heads than this plays longer.
_USUAL_HEADS = 6
# Native code counts a round of a deep loop as one unit of work. Testing a meld takes about this many more.
_DEEP_SURCHARGE = 3
# With this share of random play spent in deep loops, native code plays some games too.
_MOSTLY = 0.75
# A unit of work then takes far longer than usual, so annealing allows a game only this many.
_MOST_DEEP_WORK = 500_000
# How often in a row deepening tries to beat its own record, which may have no end.
_MOST_RECORDS = 8


class GameSearches:
    def __init__(self, context: Context, ledger: Ledger, claims: int, effort: float) -> None:
        self._context, self._program, self._samples = context, context.program, context.samples
        self._ledger, self._games, self._effort = ledger, ledger.evidence.games, effort
        self._scale = effort * max(len(context.model.sources) / _USUAL_HEADS, 1)
        self._pauses = int(min(_PAUSES_PER_CLAIM * (claims + len(ABOUT_FAULTS)), _MOST_PAUSES) * self._scale)

    def try_witnesses(self, prop: Property, witnesses: Sequence[Record]) -> None:
        for record in witnesses:
            self.try_game(prop.surely, shrink.fitted(self._program, record), Method.STORED_GAME)

    def play(self, prop: Property) -> None:
        self._samples.extend_to(self._pauses)
        found = self._samples.extremes.get((prop.gauge, prop.upward))
        if prop.form == "ends":
            self.try_game(prop, short_cycle(self._program, prop.step), Method.RANDOM_PLAY)
        elif found:
            self._keep(prop, Sighting(found.record(), found.value, found.method))

    def play_more(self, prop: Property) -> None:
        self._pauses = int(_SECOND_HELPING * _MOST_PAUSES * self._scale)
        if not self._settles_natively(prop):
            self.play(prop)
        if prop.is_extreme and (best := self._games.get((prop.gauge, prop.purpose))):
            # Few of a game's positions are kept, and a bound that the record game breaks is not worth a try.
            self._samples.follow(best.record, best.method)

    def _settles_natively(self, prop: Property) -> bool:
        """Where deep loops took most of the interpreter's budget, chance has not had a fair turn."""
        if prop.form == "ends" or self._deep_share < _MOSTLY:
            return False
        found = self._native_play.beyond(prop.gauge, prop.upward, self._ledger.seen(prop))
        self.try_game(prop, found, Method.RANDOM_PLAY)
        return self._ledger.is_settled(prop)

    @property
    def _deep_share(self) -> float:
        return self._samples.in_deep_loops / max(self._samples.pauses, 1)

    @cached_property
    def _native_play(self) -> "NativePlay":
        from cardproof.prove.search.native_play import NativePlay

        return NativePlay(self._program, self._effort)

    def anneal(self, effort: float, prop: Property) -> None:
        """An effort of 1 takes about a second."""
        expected = prop.expected
        if effort <= 1 and expected is not None and self._ledger.seen(prop) == prop.sign * expected:
            return
        if self._settles_natively(prop):
            return
        from cardproof.prove.search import annealing

        (effort, most_work), deadline = self._allowance(effort), self._context.deadline
        if prop.form == "ends":
            step = None if prop.step == "main" else prop.step
            record = annealing.find_loop(self._program, step, effort, deadline, most_work)
        else:
            known = self._games.get((prop.gauge, prop.purpose))
            is_promising = known and (prop.is_extreme or known.method is Method.BMC)
            starts = [known.record] if known and is_promising else []
            wanted = self._wanted(prop)
            record = annealing.climb(
                self._program, prop.gauge, prop.upward, wanted, effort, starts, deadline, most_work
            )
        self.try_game(prop, record, Method.ANNEALING)

    def deepen(self, effort: float, needs_limit: bool, prop: Property) -> None:
        """Aims at the reading that is wanted, and failing that at one better reading after another."""
        if prop.form not in ("holds", "possible", "max", "min"):
            return
        from cardproof.prove.search import annealing

        effort, most_work = self._allowance(effort)
        aim = partial(annealing.deepen, self._program, prop.gauge, prop.upward)

        def reaches(goal: int) -> bool:
            record = aim(goal, effort, needs_limit, self._context.deadline, most_work)
            self.try_game(prop, record, Method.ANNEALING)
            return self._ledger.seen(prop) >= prop.sign * goal

        wanted = self._wanted(prop)
        if wanted is not None and reaches(wanted):
            return
        for _ in range(_MOST_RECORDS if self._ledger.seen(prop) > -INFINITY else 0):
            better = prop.sign * int(self._ledger.seen(prop) + 1)
            if better == wanted or self._ledger.is_settled(prop) or not reaches(better):
                return

    def _allowance(self, effort: float) -> tuple[float, int]:
        """The effort as these rules cost it, and the most work for one game."""
        from cardproof.prove.search.annealing.trials import MOST_WORK

        effort *= self._effort / (1 + _DEEP_SURCHARGE * self._deep_share)
        return effort, _MOST_DEEP_WORK if self._deep_share >= _MOSTLY else MOST_WORK

    def bmc(self, budget: Budget, prop: Property) -> None:
        if prop.form == "ends":
            return
        wanted, seen = self._wanted(prop), self._ledger.seen(prop)
        if wanted is not None:
            limit = prop.limit(wanted - prop.sign)
        else:
            # With no value to aim at: any further reading, or any reading at all.
            limit = prop.limit(prop.sign * int(seen)) if seen > -INFINITY else Limit(prop.gauge, 1, 0)
        for record in games_beyond(self._context, limit, budget):
            self.try_game(prop, record, Method.BMC)
            if self._ledger.seen(prop) > prop.reach_of(limit):
                return

    def from_model(self, budget: Budget, prop: Property) -> None:
        """An unrolling has met a position from which the gauge goes further. It may be a real one."""
        reading, model = self._context.models.pop(prop.gauge, (0, None))
        if model and prop.sign * reading > self._ledger.seen(prop):
            for record in games_through(self._context, prop.limit(reading - prop.sign), model, budget):
                self.try_game(prop, record, Method.BMC)
                if self._ledger.seen(prop) >= prop.sign * reading:
                    return

    def from_rare_openings(self, budget: Budget, prop: Property) -> None:
        is_unseen = prop.form != "ends" and self._ledger.seen(prop) == -INFINITY
        for opening in openings(self._context, prop.gauge, budget) if is_unseen else ():
            self.try_game(prop, furthest_from(self._program, opening, prop), Method.BMC)
            if self._ledger.seen(prop) > -INFINITY:
                return

    def shorten(self, prop: Property, assertion: tree.Assertion | None) -> None:
        """Without the `assertion`, the deals stay as they are."""
        key, direction = (prop.gauge, prop.purpose), (prop.gauge, prop.upward)
        sighting = self._games[key]
        if sighting.method == Method.STORED_GAME or prop.form == "ends":
            return
        record = sighting.record
        if sighting.method == Method.RANDOM_PLAY:
            self._samples.look_for_shorter(*direction, int(_PAUSES_PER_CLAIM * self._effort) // 2)
            shortest = self._samples.extremes.get(direction)
            if shortest and (shortest.value, shortest.method) == (sighting.value, Method.RANDOM_PLAY):
                record = shortest.record()
        if assertion:
            check_time = self._context.check_time
            record = with_fewer_deals(self._program, assertion, prop, record, sighting.value, check_time)
        record = shrink.shortened(self._program, record, *direction, sighting.value)
        self._games[key] = replace(sighting, record=record)

    def _wanted(self, prop: Property) -> int | None:
        """The next reading that would tell us something, if there is one."""
        target, seen, reach = prop.target, self._ledger.seen(prop), self._ledger.reach(prop)
        if target is not None:
            return target if seen < prop.sign * target else target + prop.sign
        return None if reach == INFINITY else prop.sign * int(reach)

    def try_game(self, prop: Property, record: Record | None, method: Method) -> None:
        if record is None:
            return
        self._samples.follow(record, method)
        if prop.form == "ends":
            if repeat := games.find_repeat(self._program, record, prop.step):
                if not repeat.needs_chance and self._needs_chance(prop):
                    del self._games[prop.gauge, "loop"]
                self._keep(prop, Sighting(repeat.record, 0, method))
            return
        enough = None if prop.is_extreme else prop.target
        if reading := games.extreme_reading(self._program, record, prop.gauge, prop.upward, enough):
            self._keep(prop, Sighting(reading.record, reading.value, method))

    def _needs_chance(self, prop: Property) -> bool:
        """Of the loop found so far. One without chance says more."""
        known = self._games.get((prop.gauge, "loop"))
        repeat = known and games.find_repeat(self._program, known.record, prop.step)
        return bool(repeat and repeat.needs_chance)

    def _keep(self, prop: Property, sighting: Sighting) -> None:
        if prop.sign * sighting.value > self._ledger.seen(prop):
            log.info("    found a game of %d moves, reading %d", len(sighting.record.moves), sighting.value)
            self._games[prop.gauge, prop.purpose] = sighting
