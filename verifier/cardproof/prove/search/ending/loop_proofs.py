"""Looks for a reason why each loop of a step is almost surely left.

In turn: a lucky deal; ranks that fall whatever happens; ranks that fall if chance grants some wishes. Wishes
are guessed from the rules, and those are tried first under which the sampled steps have the simplest ranks.
"""

import random
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from cardproof.engine.machine import Machine
from cardproof.ir import program as ir
from cardproof.ir.effort import Exhausted
from cardproof.ir.expr import INFINITY, subexpressions
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.ending.loops import heads_of_loop, loop_of, loops_inside, ranking_for
from cardproof.prove.kernel.ending.lucky_deals import Redeal
from cardproof.prove.kernel.ending.wishes import Wishes
from cardproof.prove.kernel.evidence import Evidence, LuckyDeal
from cardproof.prove.kernel.invariants_and_rankings import Assertion, LoopRanking
from cardproof.prove.kernel.odds import race
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Obstacle
from cardproof.prove.search.context import Context
from cardproof.prove.search.ending.lucky_play import LuckyPlay, likely_wishes
from cardproof.prove.search.invariants.cegis import Cegis, GaveUp
from cardproof.prove.search.invariants.strategies import QUICK, Strategy
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.search.ranking import Pairs, Steps, learn_ranks, sampled_steps
from cardproof.prove.trace import log

_MOST_ORDERS, _STEPS_FOR_ORDERS = 3_000, 60_000
# So many sets of wishes are tried on the samples, and so many of those are put to the solver.
_WISHES_SAMPLED, _WISHES_PROVED = 80, 3
# From each head.
_LUCKY_STEPS = 200


class LoopProofs:
    def __init__(self, context: Context, evidence: Evidence, proofs: ProofSearches) -> None:
        self._context, self._program, self._evidence, self._proofs = (
            context,
            context.program,
            evidence,
            proofs,
        )
        self._dealt: set[int] = set()
        self._promising: dict[tuple[int, frozenset[int], bool], list[Wishes]] = {}

    def open_loop(self, step: str) -> int | None:
        return next((head for head in loops_inside(self._program, step) if not self._is_left(head)), None)

    def _is_left(self, head: int) -> bool:
        goals = [goal for lemma in self._evidence.lemmas for goal in lemma.goals]
        is_dealt = any(deal.head == head for deal in self._evidence.lucky_deals)
        return is_dealt or ranking_for(self._program, head, goals) is not None

    def prove(self, strategy: Strategy, prop: Property) -> None:
        """Stops at the first loop for which it finds nothing."""
        while (head := self.open_loop(prop.step)) is not None:
            log.info("    turning to %s", self._context.names.place(head))
            try:
                if not (self._deal_luckily(prop, head) or self._rank(strategy, prop, head)):
                    return
            finally:
                # In place of whatever the search for ranks has noted of the loops inside.
                self._context.obstacles[prop.gauge] = Obstacle(head, head)

    # ---- Lucky deals

    def _deal_luckily(self, prop: Property, head: int) -> bool:
        if head in self._dealt:
            return False
        shuffles = [
            at for at in loop_of(self._program, head) if isinstance(self._program.nodes[at], ir.Shuffle)
        ]
        for shuffle in sorted(shuffles, reverse=True):
            with suppress(race.GaveUp):
                self._evidence.lucky_deals.append(self._lucky_deal(prop, head, shuffle))
                log.info("    found a lucky deal")
                return True
        self._dealt.add(head)
        return False

    def _lucky_deal(self, prop: Property, head: int, shuffle: int) -> LuckyDeal:
        redeal, play = Redeal(self._program, head, shuffle), LuckyPlay(self._program, {})
        reached = (play.until(position, shuffle) for position in self._positions(head))
        seen = [machine for machine in reached if machine and machine.at == shuffle]
        unbounded = [slot for slot in redeal.slots if INFINITY in map(abs, redeal.range_of(slot))]
        values = {slot: [machine.values[slot] for machine in seen] for slot in unbounded}
        ranges = {slot: (min(own), max(own)) for slot, own in values.items() if own}
        premises = redeal.premises(ranges)
        if premises and not all(all(machine.evaluate(*premises)) for machine in seen):
            raise race.GaveUp
        redeal.steps_left, orders = _STEPS_FOR_ORDERS, list[tuple[int, ...]]()
        for start in redeal.starts(ranges):
            tried = (*orders, *islice(self._orders(), _MOST_ORDERS if not orders else _MOST_ORDERS // 10))
            lucky = next((o for o in tried if redeal.is_lucky(start, o, self._context.check_time)), None)
            if lucky is None:
                raise race.GaveUp
            orders += [] if lucky in orders else [lucky]
        if not all(self._proofs.establish(QUICK, prop, Assertion(shuffle, premise)) for premise in premises):
            raise race.GaveUp
        return LuckyDeal(head, shuffle, tuple(orders), ranges)

    def _orders(self) -> Iterator[tuple[int, ...]]:
        """A new pack has the rarest hands: either way up, it comes first."""
        pack, chance = range(self._program.cards), random.Random(0)
        yield from (tuple(pack), tuple(reversed(pack)))
        while True:
            yield tuple(chance.sample(pack, len(pack)))

    def _positions(self, head: int) -> list[Machine]:
        return [step.after for step in self._context.samples.steps_to(head)[:_LUCKY_STEPS]]

    # ---- Rankings

    def _rank(self, strategy: Strategy, prop: Property, head: int) -> bool:
        heads = heads_of_loop(self._program, head)
        scopes = [*dict.fromkeys([frozenset[int](), heads - {head}])]
        if any(self._learn(strategy, prop, heads, spared, {}) for spared in scopes):
            return True
        return any(
            self._learn(strategy, prop, heads, spared, wishes)
            for spared in scopes
            for wishes in self._wishes(strategy, prop, head, spared)
        )

    def _wishes(self, strategy: Strategy, prop: Property, head: int, spared: frozenset[int]) -> list[Wishes]:
        # Only single cards bring terms that can make other wishes look good.
        key = head, spared, strategy.detail >= Detail.FACES and not self._promising.get((head, spared, False))
        if key not in self._promising:
            self._promising[key] = self._screened(self._proofs.cegis(prop, strategy), head, spared)
        return self._promising[key]

    def _learn(
        self,
        strategy: Strategy,
        prop: Property,
        heads: frozenset[int],
        spared: frozenset[int],
        wishes: Wishes,
    ) -> bool:
        for at, wish in wishes.items():
            log.info("    wishing at %s: %s", self._program.nodes[at].span, self._context.names.term(wish))
        cegis = self._proofs.cegis(prop, strategy)
        steps = Steps(self._context, cegis, sorted(heads), self._pairs(heads, spared, wishes), spared)
        goal = partial(LoopRanking, heads, spared=spared, wishes=wishes)
        try:
            return self._proofs.file(learn_ranks(self._context, cegis, steps, goal, strategy.rankings))
        except (GaveUp, Exhausted) as cause:
            log.info("    gave up: %s", cause if isinstance(cause, GaveUp) else "a query grew too large")
            return False

    def _screened(self, cegis: Cegis, head: int, spared: frozenset[int]) -> list[Wishes]:
        heads, found = heads_of_loop(self._program, head), list[tuple[int, Wishes]]()
        guesses = islice(likely_wishes(self._context, loop_of(self._program, head)), _WISHES_SAMPLED)
        for wishes in {tuple(wishes.items()): wishes for wishes in guesses}.values():
            self._context.check_time()
            steps = Steps(self._context, cegis, sorted(heads), self._pairs(heads, spared, wishes), spared)
            if ranks := steps.ranks():
                terms = subexpressions(rank for row in ranks.values() for rank in row if not rank.is_const)
                found.append((len(terms), wishes))
            if sum(size == 0 for size, _ in found) == _WISHES_PROVED:
                break
        return [wishes for _, wishes in sorted(found, key=lambda pair: pair[0])[:_WISHES_PROVED]]

    def _pairs(self, heads: frozenset[int], spared: frozenset[int], wishes: Wishes) -> Pairs:
        ahead = self._context.model.ahead
        lucky = [head for head in sorted(heads - spared) if not ahead(head).isdisjoint(wishes)]
        pairs = [pair for pair in sampled_steps(self._context, sorted(heads)) if pair[0].at not in lucky]
        play = LuckyPlay(self._program, wishes)
        for before in (position for head in lucky for position in self._positions(head)):
            if (after := play.until(before)) and after.at in heads:
                pairs.append((before, after))
        return pairs
