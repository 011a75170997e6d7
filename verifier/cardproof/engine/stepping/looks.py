"""Finds an undecided card that the next node depends on. In doubt, a card is taken to be looked at.

Counting a zone is no look, and neither is dealing or moving cards by their place in a pile.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import assert_never

from cardproof.engine.machine import Machine
from cardproof.engine.python.runtime import lowest
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, Expr, Op, subexpressions

_READ_PLACES = Op.ZONE_OF, Op.POSITION, Op.AT, *FOLDS
# The items of loops over zones whose cards are all decided.
_Decided = frozenset[Expr]


@dataclass(frozen=True)
class Look:
    """If `card` `is_named`, the rules ask where it is. If not, they ask which card it stands in for."""

    card: int
    is_named: bool = False


class Looks:
    def __init__(self, program: ir.Program) -> None:
        self._nodes = program.nodes
        # Most expressions read only variables, and need not be gone through.
        self._curious: set[Expr] = set()
        for e in subexpressions(e for node in self._nodes for e in graph.expressions(node)):
            if e.op in _READ_PLACES or not self._curious.isdisjoint(e.args):
                self._curious.add(e)

    def first(self, machine: Machine, pools: Sequence[int]) -> Look | None:
        """`pools` are the masks of the undecided cards."""
        return _Search(machine, pools, self._curious).node(self._nodes[machine.next])


class _Search:
    """Goes from the inside out, so that what it evaluates on the way depends on no stand-in."""

    def __init__(self, machine: Machine, pools: Sequence[int], curious: set[Expr]) -> None:
        self._machine, self._pools, self._curious = machine, pools, curious
        self._undecided = sum(pools)
        self._visited: set[tuple[Expr, _Decided]] = set()

    def node(self, node: ir.Node) -> Look | None:
        match node:
            case ir.MoveCard() if node.card.op is Op.AT:
                return self._all([*node.card.args, node.target])
            case ir.MoveCard():
                return self._all([node.card, node.target]) or self._where(node.card, frozenset())
            case ir.MoveAll():
                return self._all([node.cards.binder.source, node.target]) or self._move_all(node)
            case ir.Shuffle():
                return self._all([node.zone]) or self._shuffle(self._cards_in(node.zone))
            case ir.Choose():
                return self._all([node.player]) or next(filter(None, map(self._offer, node.offers)), None)
            case ir.Probe():
                return self._all([node.when]) or self._all([node.value] if self._value(node.when) else [])
            case ir.Assign() | ir.Deal() | ir.Branch() | ir.End():
                return self._all(graph.expressions(node))
            case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Fail():
                return None
            case _:
                assert_never(node)

    def _move_all(self, node: ir.MoveAll) -> Look | None:
        program, binder = self._machine.program, node.cards.binder
        if gathers_the_pack(node) or gathers_for_a_shuffle(program.nodes, node):
            return None
        condition = node.cards.condition
        if condition.op is Op.HAS and condition.args[1] is binder.item and not condition.args[0].free:
            return self._all(condition.args[:1]) or self._named(self._value(condition.args[0]))
        if condition is b.TRUE:
            source, target = (program.zones[self._value(zone)] for zone in (binder.source, node.target))
            # Cards of a set go onto a pile in the order of their numbers.
            if source.ordered or not target.ordered:
                return None
        return self._which(self._cards_in(binder.source)) or self._loop([binder], [condition])

    def _shuffle(self, pile: int) -> Look | None:
        """Part of a pool, mixed with other cards, would be uniform over no set of places."""
        split = (pile & pool for pool in self._pools if pile & pool not in (pile, pool))
        return self._which(sum(split))

    def _offer(self, offer: ir.Offer) -> Look | None:
        duties = (duty.condition for duty in offer.duties)
        return self._loop(offer.binders, [offer.condition, *duties, *(a.value for a in offer.arguments)])

    def _loop(
        self, binders: Iterable[ir.Binder], body: Iterable[Expr], decided: _Decided = frozenset()
    ) -> Look | None:
        for binder in binders:
            source, item = binder.source, binder.item
            is_zone = source.is_zone
            if look := self._in(source, decided) or self._which(self._cards_in(source) if is_zone else 0):
                return look
            decided = decided | {item} if is_zone else decided - {item}
        return self._all(body, decided)

    def _all(self, expressions: Iterable[Expr], decided: _Decided = frozenset()) -> Look | None:
        for e in expressions:
            if look := self._in(e, decided):
                return look
        return None

    def _in(self, e: Expr, decided: _Decided) -> Look | None:
        if e not in self._curious or (e, decided & e.free) in self._visited:
            return None
        self._visited.add((e, decided & e.free))
        match e.op:
            case Op.AND | Op.OR:
                return self._until_settled(e, decided)
            case Op.ITE if not e.args[0].free:
                condition, then, otherwise = e.args
                return self._in(condition, decided) or self._in(
                    then if self._value(condition) else otherwise, decided
                )
            case Op.EQ:
                return self._equality(e, decided)
            case Op.ZONE_OF | Op.POSITION:
                return self._in(e.args[0], decided) or self._where(e.args[0], decided)
            case Op.AT:
                return self._all(e.args, decided) or self._at(e)
            case Op.SUM | Op.BEST | Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
                return self._loop([ir.Binder(e.data[0], e.args[0])], e.args[1:], decided)
            case Op.CONST | Op.LOAD | Op.BOUND | Op.LINEAR | Op.MUL | Op.DIV | Op.MOD | Op.LE | Op.NOT:
                return self._all(e.args, decided)
            case Op.GROUP | Op.UNION | Op.HAS | Op.WORD | Op.STORED | Op.SUBSETS:
                return self._all(e.args, decided)
            case Op.ITE | Op.TABLE | Op.SIZE | Op.RANGE | Op.UNKNOWN:
                return self._all(e.args, decided)
            case _:
                assert_never(e.op)

    def _until_settled(self, e: Expr, decided: _Decided) -> Look | None:
        for arg in e.args:
            if look := self._in(arg, decided):
                return look
            if not arg.free and bool(self._value(arg)) == (e.op is Op.OR):
                break
        return None

    def _equality(self, e: Expr, decided: _Decided) -> Look | None:
        for side, other in (e.args, e.args[::-1]):
            if side.op is Op.AT and other is b.const(NONE):
                return self._all(side.args, decided)
            if side.op is Op.ZONE_OF and side.args[0].free and side.args[0] not in decided:
                # Which cards are in a zone shows there, wherever the others may be.
                return self._all([*side.args, other], decided) or self._which(self._cards_in(other))
        return self._all(e.args, decided)

    def _at(self, e: Expr) -> Look | None:
        if e.free:
            return self._which(self._cards_in(e.args[0]))
        card = self._value(e)
        return None if card == NONE else self._which(1 << card)

    def _where(self, card: Expr, decided: _Decided) -> Look | None:
        if card.free:
            return None if card in decided else self._which(self._undecided)
        number = self._value(card)
        return None if number == NONE else self._named(1 << number)

    def _named(self, cards: int) -> Look | None:
        cards &= self._undecided
        return Look(lowest(cards), is_named=True) if cards else None

    def _which(self, cards: int) -> Look | None:
        """The topmost first, so that the order of the draws does not hang on which cards stand in."""
        cards &= self._undecided
        if not cards:
            return None
        masks = self._machine.masks
        zone = next(zone for zone, mask in enumerate(masks) if mask & cards)
        if pile := self._machine.piles[zone]:
            return Look(next(card for card in pile if cards >> card & 1))
        return Look(lowest(next(filter(None, (masks[zone] & cards & pool for pool in self._pools)))))

    def _cards_in(self, zone: Expr) -> int:
        """The mask of every zone that the expression may mean."""
        masks = self._machine.masks
        if zone is b.WHOLE_DECK:
            return sum(masks)
        low, high = (zone.low, zone.high) if zone.free else (self._value(zone),) * 2
        return sum(mask for number, mask in enumerate(masks) if low <= number <= high)

    def _value(self, e: Expr) -> int:
        return self._machine.evaluate(e)[0]


def gathers_the_pack(node: ir.Node) -> bool:
    """After it, it makes no difference where the cards were."""
    cards = node.cards if isinstance(node, ir.MoveAll) else None
    return cards is not None and cards.binder.source is b.WHOLE_DECK and cards.condition is b.TRUE


def gathers_for_a_shuffle(nodes: Sequence[ir.Node], node: ir.Node) -> bool:
    """Whether it moves a whole zone to a pile that is shuffled before its order can matter."""
    if not (isinstance(node, ir.MoveAll) and _moves_a_whole_zone(node)):
        return False
    later = nodes[node.next]
    while isinstance(later, ir.Mark | ir.Assign | ir.Probe | ir.MoveAll):
        if isinstance(later, ir.MoveAll) and not (_moves_a_whole_zone(later) and later.target is node.target):
            return False
        if any(e.op in (Op.AT, Op.POSITION) for e in subexpressions(graph.expressions(later))):
            return False
        later = nodes[later.next]
    return isinstance(later, ir.Shuffle) and later.zone is node.target


def _moves_a_whole_zone(node: ir.MoveAll) -> bool:
    """From one fixed zone, or from everywhere, to another."""
    return node.cards.condition is b.TRUE and node.cards.binder.source.is_const and node.target.is_const
