"""Which searches to try for the chance that a step ends, and when that is settled."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from cardproof.ir import program as ir
from cardproof.prove.kernel import games
from cardproof.prove.kernel.ending.weighing import Bounds, bounds
from cardproof.prove.kernel.evidence import GameGraph
from cardproof.prove.kernel.odds.tree import MOST_STEPS
from cardproof.prove.kernel.properties import Property
from cardproof.prove.search.context import Context
from cardproof.prove.search.ending.loop_proofs import LoopProofs
from cardproof.prove.search.ending.stalemates import find_stalemate
from cardproof.prove.search.invariants.strategies import Strategy
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from cardproof.prove.trace import log

# Steps of a graph: for a first look, and for each habit.
_GLANCE, _FOR_A_HABIT = 6_000, 1_500
# With a larger pack, a graph is seldom small. It gets this share of the steps.
_SMALL_PACK, _SHARE_IF_LARGE = 16, 0.1
_MOST_HABITS = 3

Run = Callable[[Property], None]


class EndingSearches:
    def __init__(self, context: Context, ledger: Ledger, proofs: ProofSearches) -> None:
        self._context, self._program, self._ledger = context, context.program, ledger
        self._loops = LoopProofs(context, ledger.evidence, proofs)
        # The steps whose whole graph has had its turn.
        self._weighed: set[str] = set()
        self._stalled: set[tuple[str, frozenset[str]]] = set()

    @property
    def is_small(self) -> bool:
        is_dealt = any(isinstance(node, ir.Shuffle | ir.MoveCard) for node in self._program.nodes)
        return self._program.cards <= _SMALL_PACK or not is_dealt

    def hangs_on_luck(self, prop: Property) -> bool:
        repeat = self._repeat(prop)
        return repeat is not None and repeat.needs_chance

    def reviewed(self, run: Run) -> Run:
        """The search, unless what is known already settles the claim."""

        def search(prop: Property) -> None:
            if not self._settle(prop):
                run(prop)
                self._settle(prop)

        return search

    def for_every_game(self, run: Run, finds_games: bool) -> Run:
        """A search for `ends`. One loop rules out a proof, but a game is of use until one needs no luck."""

        def search(prop: Property) -> None:
            repeat = self._repeat(prop)
            if repeat is None or (finds_games and repeat.needs_chance):
                run(prop.surely)

        return search

    def weigh(self, is_glance: bool, prop: Property) -> None:
        steps = _GLANCE if is_glance else MOST_STEPS
        if not is_glance:
            self._weighed.add(prop.step)
        if self._known(prop.step).low == 0:
            self._weigh(GameGraph(prop.step, steps if self.is_small else int(steps * _SHARE_IF_LARGE)))

    def stall(self, prop: Property) -> None:
        """Players keep to the actions of a loop that has been found, or to one of them."""
        for habit in list(self._habits(prop))[:_MOST_HABITS]:
            if self._known(prop.step).high > 0:
                self._weigh(GameGraph(prop.step, _FOR_A_HABIT, habit))

    def prove_stalemate(self, prop: Property) -> None:
        for habit in list(self._habits(prop))[:_MOST_HABITS]:
            if (prop.step, habit) not in self._stalled and self._known(prop.step).low == 0:
                self._stalled.add((prop.step, habit))
                if found := find_stalemate(self._context, prop.step, habit):
                    self._ledger.evidence.stalemates.append(found)
                    return

    def prove(self, strategy: Strategy, prop: Property) -> None:
        repeat = self._repeat(prop)
        if self._known(prop.step).high == 1 and (repeat is None or repeat.needs_chance):
            self._loops.prove(strategy, prop)

    def _habits(self, prop: Property) -> Iterator[frozenset[str]]:
        if (repeat := self._repeat(prop)) is None:
            return
        choices = (node for node in self._program.nodes if isinstance(node, ir.Choose) and not node.is_chance)
        offers = [offer for node in choices for offer in node.offers]
        # Declining is not counted.
        taken = frozenset(offer.action for offer in offers if repeat.loop.period.get(offer.action, 1))
        plain = sorted(taken.intersection(offer.action for offer in offers if not offer.binders))
        yield from dict.fromkeys([taken, frozenset(plain), *(frozenset([action]) for action in plain)])

    def _weigh(self, how: GameGraph) -> None:
        found = bounds(self._program, how, self._context.check_time)
        log.info("    the chance is from %s to %s", *found)
        if found != Bounds() and how not in self._ledger.evidence.graphs:
            self._ledger.evidence.graphs.append(how)

    def _known(self, step: str) -> Bounds:
        is_stalled = any(found.step == step for found in self._ledger.evidence.stalemates)
        known = Bounds(high=Fraction(0)) if is_stalled else Bounds()
        for how in self._ledger.evidence.graphs:
            if how.step == step:
                known = known.within(bounds(self._program, how, self._context.check_time))
        return known

    def _repeat(self, prop: Property) -> games.Repeat | None:
        sighting = self._ledger.evidence.games.get((prop.gauge, "loop"))
        return games.find_repeat(self._program, sighting.record, prop.step) if sighting else None

    def _settle(self, prop: Property) -> bool:
        is_certain = self._ledger.reach(prop.surely) < 0 or self._loops.open_loop(prop.step) is None
        low, high = (Fraction(1), Fraction(1)) if is_certain else self._known(prop.step)
        repeat = self._repeat(prop) if prop.figure == 1 else None
        is_refuted = prop.verdict_within(low, high, bool(repeat and not repeat.needs_chance)) == "refuted"
        # A small game may yet give the true figure, which says more.
        if low == high or (is_refuted and (prop.step in self._weighed or not self.is_small)):
            self._ledger.fractions[prop.gauge] = low if low == high else None
        return prop.gauge in self._ledger.fractions
