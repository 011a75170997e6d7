"""What all the placements of a model share: the pack, its facts, and terms for what is printed on cards."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.ir.program import Program
from cardproof.prove.kernel.abstraction import classes
from cardproof.prove.kernel.abstraction.evaluators import evaluators
from cardproof.prove.kernel.abstraction.facts import SHORT_SUM, Detail, Facts
from cardproof.prove.kernel.abstraction.terms import first_case

if TYPE_CHECKING:
    from cardproof.prove.kernel.abstraction.groups import Group

# A number for each card of the pack.
Weights = tuple[int, ...]


class Room:
    def __init__(self, program: Program) -> None:
        self.cards, self.zones = program.cards, range(len(program.zones))
        self._players = program.players
        self.facts = Facts(program.cards)
        self.ones: Weights = (1,) * program.cards
        self._ordered = [False, *(zone.ordered for zone in program.zones)]
        self.is_pile, self.remainder = cache(self._is_pile), cache(self._remainder)
        self._multiples = cache(self._split_multiples)
        self._printed: dict[Weights, str] = {}
        self.partitions = cache(lambda: classes.partitions_of(program))
        # For a sum of plain weights, an equal term that shows how it has changed from move to move.
        self.weighings: dict[Expr, Callable[[], Expr]] = {}
        self.evaluators = evaluators(program)
        # Groups by their tokens; those that follow from others; and the group that each stored word is of.
        self.groups: dict[Expr, Group] = {}
        self.derived: dict[object, Group] = {}
        self.words: dict[Expr, tuple[Group, int]] = {}
        # The groups that a term is a function of.
        self.arguments: dict[Expr, Sequence[Group]] = {}
        # By their rule and token: the cards that each split is made of, and its total.
        self.splits: dict[object, dict[Expr, tuple[Group, Callable[[], Expr]]]] = {}
        self.placements = itertools.count()

    def _is_pile(self, zone: Expr) -> Expr:
        if zone.op is Op.ITE:
            return b.ite(zone.args[0], self.is_pile(zone.args[1]), self.is_pile(zone.args[2]))
        return b.table(self._ordered, b.clamp(zone, NONE, self.zones[-1]), NONE)

    def _remainder(self, term: Expr, divisor: int) -> Expr:
        """Taken part by part, since a solver can search for ever among unbounded numbers."""
        if term in self.weighings:
            return self.remainder(self.weighings[term](), divisor)
        if term.op is Op.ITE:
            return b.ite(term.args[0], *(self.remainder(arg, divisor) for arg in term.args[1:]))
        if term.op is Op.LINEAR:
            parts = [
                (factor % divisor, self.remainder(arg, divisor))
                for factor, arg in zip(term.data[1], term.args, strict=True)
            ]
            constant = term.data[0] % divisor
            term = b.linear(parts, constant)
            if len(parts) > SHORT_SUM:
                # This lets a solver see to each part alone, where it would try them in every combination.
                are_whole = b.and_(*(b.at_most(part, b.ZERO) for _, part in parts))
                return b.ite(are_whole, b.const(constant), b.modulo(term, b.const(divisor)))
        return b.modulo(term, b.const(divisor))

    def quotient(self, term: Expr, divisor: int) -> Expr:
        """Whole multiples are divided part by part, for the same reason."""
        whole, rest = self._multiples(term, divisor)
        return b.add(whole, b.divide(rest, b.const(divisor)))

    def _split_multiples(self, term: Expr, divisor: int) -> tuple[Expr, Expr]:
        """`whole` and `rest`, such that the term is `divisor * whole + rest`."""
        whole, rest = b.ZERO, term
        if term.op is Op.ITE:
            then, otherwise = (self._multiples(arg, divisor) for arg in term.args[1:])
            whole, rest = (
                first_case([(term.args[0], x), (b.TRUE, y)]) for x, y in zip(then, otherwise, strict=True)
            )
        elif term.op is Op.LINEAR:
            wholes, rests = [], []
            for factor, arg in zip(term.data[1], term.args, strict=True):
                if factor % divisor:
                    own, left = self._multiples(arg, divisor)
                    wholes.append((factor, own))
                    rests.append((factor, left))
                else:
                    wholes.append((factor // divisor, arg))
            whole, rest = b.linear(wholes), b.linear(rests, term.data[0])
        return (whole, term) if whole is b.ZERO else (whole, rest)

    def is_card_lookup(self, e: Expr) -> bool:
        index = e.args[0]
        return index.high == self.cards - 1 >= self._players and index.low in (NONE, 0)

    def weight(self, weights: Weights, card: Expr) -> Expr:
        """None weighs as the first card. With COUNTS, this is some function of the card."""
        if card.is_const:
            return b.const(weights[min(max(card.data, 0), self.cards - 1)])
        name = self._printed.setdefault(weights, f"printed{len(self._printed)}")
        if card in self.facts.in_a_crowd:
            # Given one function of them all, a solver would try each pair of the cards for equality.
            term = b.unknown(f"{name}_{card.data[0]}", min(weights), max(weights))
        else:
            term = b.unknown(name, min(weights), max(weights), card)
        if term not in self.facts.is_printed:
            self.facts.is_printed.add(term)
            index = b.clamp(card, 0, self.cards - 1)
            self.facts.note(term, lambda: b.equal(term, b.table(weights, index)), Detail.SUMS)
        return term

    def could_weigh(self, weights: Weights, amount: Expr, count: Expr) -> Expr:
        """That `count` different cards can weigh `amount`, as far as a few straight lines can say."""
        return b.and_(
            *(
                b.between(b.linear([(edge, count)], below), amount, b.linear([(edge, count)], above))
                for edge, below, above in _edges(weights)
            )
        )


@lru_cache(maxsize=1024)
def _edges(weights: Weights) -> list[tuple[int, int, int]]:
    """A few weights, each with how far all the lighter cards fall below it, and all the heavier above."""
    return [
        (edge, sum(min(w - edge, 0) for w in weights), sum(max(w - edge, 0) for w in weights))
        for edge in dict.fromkeys([min(weights), max(weights), *sorted(set(weights))[:6]])
    ]
