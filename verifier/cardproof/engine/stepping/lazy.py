"""Lazy shuffling, by the principle of deferred decisions: a card is drawn only when the rules look at it.

A shuffle moves nothing. It makes the pile's cards a *pool*. Each card of a pool is a stand-in, which is dealt
and moved like any other; the true position is any permutation of each pool among its stand-ins' places, all
equally likely. Before a node whose effect depends on that permutation, a `Draw` settles one card and takes it
out of its pool. What is left of the pool is still uniform, so the invariant holds.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from cardproof.engine.machine import Move
from cardproof.engine.python.program import PAUSES
from cardproof.engine.python.runtime import BITS, lowest
from cardproof.engine.stepping.looks import Look, Looks, gathers_for_a_shuffle, gathers_the_pack
from cardproof.engine.stepping.state import Draw, GameState, Outcome, Pause
from cardproof.engine.symmetry import likeness, picks_a_copy, with_scores
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir


class _Pool(NamedTuple):
    """A mask of undecided cards, and the index of the shuffle that made them so."""

    cards: int
    shuffle: int


class LazyState(GameState):
    """Pauses at a `Draw`, never at a `Shuffle`. Its `shuffles` and `made` always replay to where it is.

    Cards that neither the rules nor the claims ahead can tell apart are one outcome. A caller that will stop
    early may know more, and say which are `alike`: for each card, a number that its like share.
    """

    def __init__(self, program: ir.Program, alike: Sequence[int] | None = None) -> None:
        super().__init__(program)
        self._pools: tuple[_Pool, ...] = ()
        # Copies share all that follows.
        self._program = with_scores(program)
        self._looks = Looks(self._program)
        self._live = dataflow.live_slots(self._program, for_claims=True)
        self._given_alike = alike
        self._alike_from: dict[int, Sequence[int]] = {}

    def advance(self) -> Pause:
        while True:
            if draw := self._run_while_undecided():
                return draw
            node = super().advance()
            if not isinstance(node, ir.Shuffle):
                return node
            self._defer()

    def draw(self, outcome: Outcome) -> None:
        card, stand_in, _ = outcome
        pool = self._pool_of(card)
        self.machine.swap(card, stand_in)
        swapped = {card: stand_in, stand_in: card}
        for index in range(pool.shuffle, len(self.shuffles)):
            self.shuffles[index] = tuple(swapped.get(each, each) for each in self.shuffles[index])
        self._replace(pool, pool.cards & ~(1 << card))

    def next_undecided(self) -> Draw | None:
        """A draw that no rule has asked for. `advance` comes back to the same choice after it."""
        return Draw(self._outcomes(Look(lowest(self._pools[0].cards)))) if self._pools else None

    def advised(self, moves: Sequence[Move]) -> Sequence[Move]:
        assert not self._pools, "advice would read the stand-ins"
        return super().advised(moves)

    def position(self) -> Hashable:
        """Equal for states with the same future, for play and for claims, whichever cards stand in."""
        machine, pools = self.machine, sorted(pool.cards for pool in self._pools)
        unknown = {card: ~number for number, pool in enumerate(pools) for card in BITS[pool]}
        zones = []
        for number, zone in enumerate(self._program.zones):
            cards = [unknown.get(card, card) for card in machine.cards_in(number)]
            zones.append(tuple(cards if zone.ordered else sorted(cards)))
        values = tuple(machine.values[slot] for slot in self._live[machine.next])
        return machine.next, values, tuple(zones), tuple(pools)

    def _run_while_undecided(self) -> Draw | None:
        """Goes node by node, until one needs a draw or is a pause."""
        machine = self.machine
        while self._pools:
            node = self._program.nodes[machine.next]
            if look := self._looks.first(machine, [pool.cards for pool in self._pools]):
                outcomes = self._outcomes(look)
                if len(outcomes) > 1:
                    return Draw(outcomes)
                self.draw(outcomes[0])
            elif isinstance(node, PAUSES):
                break
            else:
                if gathers_the_pack(node):
                    self._pools = ()
                machine.step()
        return None

    def _defer(self) -> None:
        """Each pool is now wholly in the pile, or wholly outside it, or has every card of it."""
        pile = self.machine.masks[self.machine.zone_to_shuffle]
        if pile and not any(pile & pool.cards == pile for pool in self._pools):
            others = (pool for pool in self._pools if not pool.cards & pile)
            self._pools = (*others, _Pool(pile, len(self.shuffles)))
        self.arrange(self.pile)

    def _outcomes(self, look: Look) -> tuple[Outcome, ...]:
        zone_of, zones = self.machine.zone_of, self._program.zones
        pool = self._pool_of(look.card).cards
        places: dict[Hashable, list[int]] = defaultdict(list)
        for stand_in in BITS[pool]:
            # The places in a set are all the same.
            zone = zone_of[stand_in]
            places[zone, stand_in if zones[zone].ordered else None].append(stand_in)
        if look.is_named:
            return tuple(Outcome(look.card, same[0], len(same)) for same in places.values())
        if len(places) == 1:
            # The whole pool lies in one set, so nothing is in doubt.
            return (Outcome(lowest(pool), lowest(pool), 1),)
        return tuple(Outcome(same[0], look.card, len(same)) for same in self._classes(pool))

    def _classes(self, pool: int) -> list[list[int]]:
        """Cards that the rules treat alike still differ if a variable names one, or notes something of it."""
        at, values = self.machine.next, self.machine.values
        notes: dict[int, list[Hashable]] = defaultdict(list)
        for number, slot in enumerate(self._program.slots):
            if slot.role != "variable" and number not in self._live[at]:
                continue
            if slot.card is not None:
                notes[slot.card].append((slot.family, values[number]))
            if slot.type.name == "card":
                notes[values[number]].append(number)
        alike = self._given_alike or self._alike(at)
        classes: dict[Hashable, list[int]] = defaultdict(list)
        for card in BITS[pool]:
            classes[alike[card], *notes[card]].append(card)
        return list(classes.values())

    def _alike(self, at: int) -> Sequence[int]:
        if at not in self._alike_from:
            program, nodes = self._program, self._program.nodes
            ahead = (nodes[n] for n in sorted(graph.reachable([at], lambda n: graph.successors(nodes[n]))))
            telling = [
                node
                for node in ahead
                if not (isinstance(node, ir.Show) or gathers_for_a_shuffle(nodes, node))
            ]
            is_unsure = picks_a_copy(program, telling)
            found = None if is_unsure else likeness(telling, program.slots, program.zones, program.cards)
            self._alike_from[at] = found or range(program.cards)
        return self._alike_from[at]

    def _pool_of(self, card: int) -> _Pool:
        return next(pool for pool in self._pools if pool.cards >> card & 1)

    def _replace(self, pool: _Pool, cards: int) -> None:
        """A last card can only be where it is."""
        others = tuple(other for other in self._pools if other is not pool)
        self._pools = (*others, _Pool(cards, pool.shuffle)) if cards.bit_count() > 1 else others
