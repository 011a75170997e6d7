"""The unknowns of a model, and what is known of them.

Each unknown stands for a real value of the game. Every fact is true of those values whichever path
play takes, so a query may leave out any fact: that can cost a proof, but never fakes one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from functools import cache
from itertools import count

from cardproof.ir import build as b
from cardproof.ir.expr import Bound, Expr, Op, subexpressions

# A longer sum of choices has too many cases for a solver to go through.
SHORT_SUM = 10


class Detail(IntEnum):
    """How much a query is told."""

    # The sizes of zones, and how large that lets a sum over their cards be.
    SIZES = 0
    # Also how the sums that the goal itself depends on change as cards move.
    COUNTS = 1
    # Also every other sum, and what is printed on the cards that the rules handle.
    SUMS = 2
    # As SUMS, with each sum tied to the number of cards of each class. No other level has those ties.
    CLASSES = 3
    # As SUMS, with the duties, and how those cards compare with each other and where they lie.
    FACES = 4
    # Also where each card of the pack lies.
    CARDS = 5

    def includes(self, other: "Detail") -> bool:
        return self is other if other is Detail.CLASSES else self >= other


def _stated(fact: Callable[..., Expr]) -> Callable[..., Expr]:
    """Worked out once, and left out if its numbers grow too large, as those that order groups do."""

    @cache
    def if_it_fits(*subject: Expr) -> Expr:
        try:
            return fact(*subject)
        except b.NumberTooLarge:
            return b.TRUE

    return if_it_fits


class Facts:
    def __init__(self, cards: int) -> None:
        self.pack = [b.const(card) for card in range(cards)]
        self.is_card: set[Expr] = set()
        # Cards of a choice among so many that facts about each pair of them would swamp a query.
        self.in_a_crowd: set[Expr] = set()
        self.is_printed: set[Expr] = set()
        self.only_compares_cards = cache(self._only_compares_cards)
        self.as_index = cache(self._as_index)
        self._origins = cache(self._origins_of)
        self._numbers = count()
        self._fresh: set[Expr] = set()
        self._about: dict[Expr, list[tuple[Detail, bool, Callable[[], Expr]]]] = defaultdict(list)
        self._for_each_card: dict[Expr, list[Callable[[Expr], Expr]]] = defaultdict(list)
        self._topics: dict[Expr, Hashable] = {}
        self._brought: dict[Expr, list[tuple[Hashable, Expr]]] = defaultdict(list)
        self._for_each: dict[Expr, list[tuple[Hashable, Callable[[Expr], Expr]]]] = defaultdict(list)

    def _only_compares_cards(self, e: Expr) -> bool:
        """Whether it is a test of what is printed on cards. With COUNTS it may come out either way."""
        is_comparison = e.op in (Op.LE, Op.EQ) and b.NOTHING not in e.args
        return is_comparison and frozenset().union(*map(self._origins, e.args)) == {"printed"}

    def ranks_cards(self, e: Expr) -> bool:
        """Whether it asks which of two cards is higher. With SUMS it may come out either way."""
        return e.op is Op.LE and not any(arg.is_const for arg in e.args) and self.only_compares_cards(e)

    def _as_index(self, term: Expr) -> Expr:
        """An equal term for picking a zone or a slot, whose tests always agree on one value."""
        if self._origins(term) != {"printed"}:
            return term
        index = b.unknown(self.name("index"), term.low, term.high)
        self.note(index, lambda: b.equal(index, term))
        return index

    def _origins_of(self, e: Expr) -> frozenset[str]:
        if e.op is Op.UNKNOWN:
            return frozenset(["printed" if e in self.is_printed else "other"])
        return frozenset().union(
            *map(self._origins, e.args[1:] if e.op is Op.ITE else () if e.is_truth else e.args)
        )

    def name(self, stem: str) -> str:
        return f"{stem}!{next(self._numbers)}"

    def fresh(self, stem: str, low: Bound, high: Bound) -> Expr:
        self._fresh.add(unknown := b.unknown(self.name(stem), low, high))
        return unknown

    def own(self, term: Expr) -> Expr:
        """An equal term that no other stretch has, for a fact that rests on what is known at its head."""
        if term.is_const or any(e.op is Op.UNKNOWN and e in self._fresh for e in subexpressions([term])):
            return term
        return self.alias(term)

    def alias(self, term: Expr) -> Expr:
        """A new unknown that is equal to the term."""
        alias = self.fresh("same", term.low, term.high)
        self.note(alias, lambda: b.equal(alias, term))
        return alias

    def note(self, term: Expr, fact: Callable[[], Expr], detail: Detail = Detail.SIZES) -> None:
        """A query that has `term`, and that much detail, gets the fact."""
        if not term.is_const:
            self._about[term].append((detail, False, _stated(fact)))

    def define(self, term: Expr, fact: Callable[[], Expr], topic: Hashable = None) -> None:
        """Like `note` with SUMS, but COUNTS gets it too if the goal depends on `term`, or on its `topic`."""
        if not term.is_const:
            self._about[term].append((Detail.SUMS, True, _stated(fact)))
            if topic is not None:
                self._topics[term] = topic

    def for_each_card(self, term: Expr, fact: Callable[[Expr], Expr]) -> None:
        """A fact that holds of any card, or none. From FACES on, it is stated for the cards of the query."""
        if not term.is_const:
            self._for_each_card[term].append(_stated(fact))

    def brings(self, term: Expr, kind: Hashable, subject: Expr) -> None:
        """A query that has `term` has that subject, such as a group of cards."""
        if not term.is_const:
            self._brought[term].append((kind, subject))

    def for_each(self, term: Expr, kind: Hashable, fact: Callable[[Expr], Expr]) -> None:
        """A fact that holds of any subject of a kind. From SUMS on, it is stated for those of the query."""
        if not term.is_const:
            self._for_each[term].append((kind, _stated(fact)))


class _Instances:
    """States each general fact once for each subject of its kind."""

    def __init__(self) -> None:
        self._subjects: dict[Hashable, dict[Expr, None]] = defaultdict(dict)
        self._general: dict[Hashable, list[Callable[[Expr], Expr]]] = defaultdict(list)

    def add(self, facts: Facts, terms: Iterable[Expr]) -> list[Expr]:
        found: list[Expr] = []
        for term in terms:
            for kind, fact in facts._for_each.get(term, ()):
                self._general[kind].append(fact)
                found += map(fact, self._subjects[kind])
            for kind, subject in facts._brought.get(term, ()):
                if subject not in self._subjects[kind]:
                    self._subjects[kind][subject] = None
                    found += (fact(subject) for fact in self._general[kind])
        return found


class Gatherer:
    """Hands out the facts that bear on a growing set of terms, each once."""

    def __init__(self, facts: Facts, detail: Detail) -> None:
        self._facts, self._detail = facts, detail
        forgotten: dict[Detail, Callable[[Expr], bool]] = {
            Detail.SIZES: facts.only_compares_cards,
            Detail.COUNTS: facts.only_compares_cards,
            Detail.SUMS: facts.ranks_cards,
            Detail.CLASSES: facts.ranks_cards,
        }
        self.is_opaque = forgotten.get(detail)
        self._seen: dict[bool, set[Expr]] = {True: set(), False: set()}
        self._given: set[Expr] = set()
        self._cards: list[Expr] = list(facts.pack) if detail is Detail.CARDS else []
        self._general: list[Callable[[Expr], Expr]] = []
        self._of_groups = _Instances()
        # The topics of the goal; and by any other topic, the terms on the path that have it.
        self._topics: set[Hashable] = set()
        self._off_topic: dict[Hashable, list[Expr]] = defaultdict(list)

    def gather(self, terms: Iterable[Expr], is_goal: bool) -> list[Expr]:
        is_goal = is_goal if self._detail is Detail.COUNTS else self._detail > Detail.COUNTS
        found, met = self._closure(list(terms), is_goal)
        if self._detail is Detail.COUNTS:
            found += self._closure(self._on_topic(met, is_goal), is_goal=True)[0]
        if self._detail < Detail.SUMS:
            return found
        instances = self._of_groups.add(self._facts, met)
        instances += self._of_cards(met) if self._detail >= Detail.FACES else ()
        # Instances bring subjects of their own, without end; those get no instances in turn.
        return found + self._new(instances) + self._closure(instances, is_goal)[0]

    def _on_topic(self, terms: list[Expr], is_goal: bool) -> list[Expr]:
        """The terms of the path that now count as the goal's: a guard on a sum bears on a claim about it."""
        for term in terms:
            if (topic := self._facts._topics.get(term)) is None:
                continue
            if is_goal:
                self._topics.add(topic)
            else:
                self._off_topic[topic].append(term)
        wanted = [topic for topic in self._off_topic if topic in self._topics]
        return [term for topic in wanted for term in self._off_topic.pop(topic)]

    def _of_cards(self, terms: list[Expr]) -> list[Expr]:
        facts = self._facts
        if self._detail < Detail.CARDS:
            terms = [term for term in terms if term not in facts.in_a_crowd]
        general = [fact for term in terms for fact in facts._for_each_card.get(term, ())]
        cards = [term for term in terms if term in facts.is_card]
        instances = [fact(card) for fact in general for card in self._cards]
        self._general += general
        self._cards += cards
        return instances + [fact(card) for fact in self._general for card in cards]

    def _closure(self, terms: list[Expr], is_goal: bool) -> tuple[list[Expr], list[Expr]]:
        """The new facts, and the new terms."""
        found: list[Expr] = []
        met: list[Expr] = []
        while terms:
            stated = []
            for term in subexpressions(terms, self._seen[is_goal], self.is_opaque):
                for detail, is_definition, fact in list(self._facts._about.get(term, ())):
                    if self._detail.includes(detail) or (is_definition and is_goal):
                        stated.append(fact())
                met.append(term)
            found += self._new(stated)
            terms = stated
        return found, met

    def _new(self, facts: list[Expr]) -> list[Expr]:
        fresh = [fact for fact in dict.fromkeys(facts) if fact not in self._given and fact is not b.TRUE]
        self._given.update(fresh)
        return fresh
