"""What is known of the two games at one node."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache
from itertools import combinations

from cardproof.ir.expr import Expr
from cardproof.ir.flow.conditions import ALL_BUT_THE_VIEWER, Conditions
from cardproof.ir.flow.diagrams import ALWAYS, NEVER, Diagram

# A diagram with more nodes is made coarser.
_MOST_NODES = 30


class Relation(IntEnum):
    """Of an expression."""

    EQUAL = auto()
    ALIGNED = auto()
    SEEN = auto()
    # If it is a card in both games: both are seen; both lie in the same zone, as do a group's counterparts.
    SEEN_IN_BOTH = auto()
    SAME_ZONE = auto()


class Part(IntEnum):
    """Of the position."""

    # A slot is equal.
    VALUE = auto()
    # A zone has aligned cards; those that it has in both games are in the same order; its cards are seen.
    MEMBERS = auto()
    ORDER = auto()
    FACES = auto()
    # Each card of a zone lies face down; each has been shuffled, or else seen.
    FACE_DOWN = auto()
    MIXED = auto()
    # Of a variable with an entry for each card, by its first slot: the twin has at s(c) what G has at c;
    # all entries of both are one value.
    MARKS = auto()
    BLANK = auto()
    # No shown card is still held up, which would be watched if it moved next.
    HELD_UP = auto()
    # None is, or else every zone is aligned.
    HELD_IN_ORDER = auto()


Place = tuple[Part, int]
Fact = tuple[Relation, Expr]


@dataclass
class State:
    """Every position of G here is in `reach`. Outside that, a doubt means nothing.

    A place without an entry is free of doubt, and a fact without one is wholly in doubt.
    """

    sets: Conditions
    reach: Diagram = ALWAYS
    places: dict[Place, Diagram] = field(default_factory=dict)
    facts: dict[Fact, Diagram] = field(default_factory=dict)

    def copy(self) -> State:
        return State(self.sets, self.reach, dict(self.places), dict(self.facts))

    def doubt(self, part: Part, number: int) -> Diagram:
        return self.places.get((part, number), NEVER)

    def put(self, part: Part, number: int, doubt: Diagram) -> None:
        if doubt := self._simplified(doubt):
            self.places[part, number] = doubt
        else:
            self.places.pop((part, number), None)

    def add(self, part: Part, number: int, doubt: Diagram) -> None:
        if doubt:
            self.put(part, number, self.sets.either(self.doubt(part, number), doubt))

    def clear(self, part: Part, number: int, where: Diagram) -> None:
        if where and (doubt := self.doubt(part, number)):
            self.put(part, number, self.sets.both(doubt, self.sets.negate(where)))

    def learn(self, relation: Relation, e: Expr, doubt: Diagram) -> None:
        doubt = self._simplified(self.sets.both(doubt, self.facts.get((relation, e), ALWAYS)))
        if doubt != ALWAYS:
            self.facts[relation, e] = doubt

    def assume(self, where: Diagram) -> None:
        narrower = self.sets.both(self.reach, where)
        # If there is no room for both, the later condition is likelier to be needed.
        small = (each for each in (narrower, where) if self.sets.size(each) <= _MOST_NODES)
        self.reach = next(small, self.reach)

    def forget(self, written: Collection[int], moves_cards: bool = False) -> None:
        """Drops what was said in terms of these slots, or of where the cards lay."""
        sets = self.sets
        gone = sets.reading(written) | (sets.of_cards if moves_cards else 0)
        self.reach = sets.exists(self.reach, gone)
        self.places = {place: sets.exists(doubt, gone) for place, doubt in self.places.items()}
        self.facts = {
            (relation, e): sets.exists(doubt, gone)
            for (relation, e), doubt in self.facts.items()
            if sets.survives(e, written, moves_cards) and not (moves_cards and relation is Relation.SAME_ZONE)
        }

    def _simplified(self, doubt: Diagram) -> Diagram:
        sets = self.sets
        for dropped in (0, sets.of_cards):
            coarser = sets.restrict(sets.exists(doubt, dropped), self.reach)
            if sets.size(coarser) <= _MOST_NODES:
                return coarser
        return sets.exists(doubt, ALL_BUT_THE_VIEWER)

    def widened(self, earlier: State | None) -> State:
        """For the head of a loop. Doubts there only grow, and there are finitely many."""
        sets = self.sets

        def merged(doubt: Diagram, old: Diagram) -> Diagram:
            own = sets.exists(sets.both(doubt, self.reach), ~sets.support(doubt))
            wider = sets.either(own, old)
            return wider if sets.size(wider) <= _MOST_NODES else sets.exists(wider, ALL_BUT_THE_VIEWER)

        places = earlier.places if earlier else {}
        facts = earlier.facts if earlier else dict.fromkeys(self.facts, NEVER)
        return State(
            sets,
            ALWAYS,
            {key: merged(self.doubt(*key), places.get(key, NEVER)) for key in {**places, **self.places}},
            {fact: merged(self.facts[fact], old) for fact, old in facts.items() if fact in self.facts},
        )

    @staticmethod
    def joined(states: Sequence[State]) -> State:
        if len(states) == 1:
            return states[0].copy()
        sets = states[0].sets
        joined = State(sets)
        joined.assume(sets.either(*(state.reach for state in states)))

        ways = cache(lambda: _told_apart(sets, [state.reach for state in states]))

        def merged(doubts: list[Diagram]) -> Diagram:
            if len(set(doubts)) == 1:
                return doubts[0]
            return sets.either(*map(sets.both, ways(), doubts))

        for place in {place: None for state in states for place in state.places}:
            joined.put(*place, merged([state.places.get(place, NEVER) for state in states]))
        for fact in {fact: None for state in states for fact in state.facts}:
            joined.learn(*fact, merged([state.facts.get(fact, ALWAYS) for state in states]))
        return joined


def _told_apart(sets: Conditions, ways: list[Diagram]) -> list[Diagram]:
    """Larger sets, over fewer variables, which are still disjoint wherever these are."""
    apart = [pair for pair in combinations(range(len(ways)), 2) if not sets.both(*(ways[n] for n in pair))]
    asked = 0
    for way in ways if apart else ():
        asked |= sets.support(way)
    # The variables about cards go first, since the next move of a card would take them away.
    for variables in (asked & sets.of_cards, asked & ~sets.of_cards):
        for bit in (1 << n for n in range(variables.bit_length()) if variables >> n & 1):
            coarser = [sets.exists(way, bit) for way in ways]
            if not any(sets.both(coarser[one], coarser[other]) for one, other in apart):
                ways = coarser
    return ways
