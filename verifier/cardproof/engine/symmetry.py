"""Which cards some rules cannot tell apart. In doubt, every card is taken to be like no other."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import assert_never

from cardproof.check.types import WORD
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, Op, subexpressions


class _Unsure(Exception):
    pass


def likeness(
    nodes: Sequence[ir.Node], slots: Sequence[ir.Slot], zones: Sequence[ir.Zone], cards: int
) -> list[int] | None:
    """For each card a number that its like share; None if the nodes may depend on the cards' own numbers."""
    try:
        return _Uses(nodes, slots, zones, cards).classes()
    except _Unsure:
        return None


def picks_a_copy(program: ir.Program, nodes: Iterable[ir.Node]) -> bool:
    """Of two copies of a card a player always gets the first, which tells them apart."""
    choices = (node for node in nodes if isinstance(node, ir.Choose) and not node.is_chance)
    offers = (offer for node in choices for offer in node.offers)
    picks_cards = any(a.type.name == "card" or a.type == WORD for offer in offers for a in offer.arguments)
    return picks_cards and len(set(program.setup.pack.faces)) < program.cards


def with_scores(program: ir.Program) -> ir.Program:
    """For analysis only: at the end, the scores are read as well as the winners."""
    scores = program.scores or ()
    nodes = (replace(n, winners=(*n.winners, *scores)) if isinstance(n, ir.End) else n for n in program.nodes)
    return replace(program, nodes=tuple(nodes))


class _Uses:
    """Follows each value that is a card. Only uses that are known to treat like cards alike may pass."""

    def __init__(
        self, nodes: Sequence[ir.Node], slots: Sequence[ir.Slot], zones: Sequence[ir.Zone], cards: int
    ) -> None:
        self._nodes, self._slots, self._zones, self._cards = nodes, slots, zones, cards
        self._singled_out: set[int] = set()
        self._columns: list[list[Hashable]] = []
        found = subexpressions(e for node in nodes for e in graph.expressions(node))
        self._is_card = {node.cards.binder.item for node in nodes if isinstance(node, ir.MoveAll | ir.Show)}
        offers = (offer for node in nodes if isinstance(node, ir.Choose) for offer in node.offers)
        binders = (binder for offer in offers for binder in offer.binders)
        self._is_card |= {binder.item for binder in binders if binder.source.has_cards}
        self._is_card |= {e.data[0] for e in found if e.op in FOLDS and e.args[0].has_cards}
        for e in found:
            is_variable = e.op is Op.LOAD and self._holds_card(e.args[0])
            is_either = e.op is Op.ITE and not self._is_card.isdisjoint(e.args[1:])
            if e.op in (Op.AT, Op.BEST) or is_variable or is_either:
                self._is_card.add(e)
        self._seen: set[Expr] = set()

    def classes(self) -> list[int]:
        for node in self._nodes:
            self._node(node)
        own = [card if card in self._singled_out else None for card in range(self._cards)]
        rows = list(zip(own, *self._columns, strict=True))
        return [rows.index(row) for row in rows]

    def _holds_card(self, address: Expr) -> bool:
        return self._slots[int(address.low)].type.name == "card"

    def _is_pile(self, zone: Expr) -> bool:
        return zone.is_zone and all(self._zones[number].ordered for number in zone.values)

    def _node(self, node: ir.Node) -> None:
        match node:
            case ir.Assign():
                self._assignment(node)
            case ir.MoveCard():
                self._card(node.card)
                self._other(node.target)
            case ir.MoveAll():
                # Cards of a set go onto a pile in the order of their numbers.
                if not self._is_pile(node.cards.binder.source):
                    _require(not any(self._zones[number].ordered for number in node.target.values))
                self._others(graph.expressions(node))
            case ir.Deal() | ir.Shuffle() | ir.Show() | ir.Probe() | ir.Branch() | ir.End():
                self._others(graph.expressions(node))
            case ir.Tell() | ir.Mark() | ir.Head() | ir.Fail():
                pass
            case ir.Choose():
                self._other(node.player)
                for offer in node.offers:
                    self._offer(offer)
            case _:
                assert_never(node)

    def _offer(self, offer: ir.Offer) -> None:
        self._others([offer.condition, *(binder.source for binder in offer.binders)])
        self._others(duty.condition for duty in offer.duties)
        for argument in offer.arguments:
            (self._card if argument.type.name == "card" else self._other)(argument.value)

    def _assignment(self, node: ir.Assign) -> None:
        fixed = {self._slots[slot.data].card for slot, _ in node.changes if slot.is_const}
        is_sweep = len(fixed) == self._cards and len({value for _, value in node.changes}) == 1
        for slot, value in node.changes:
            if not is_sweep:
                self._address(slot)
            (self._card if self._holds_card(slot) else self._other)(value)

    def _address(self, address: Expr) -> None:
        """A variable that each card has for itself follows the card, and tells none from another."""
        first = self._slots[int(address.low)]
        if first.card is None:
            self._other(address)
        elif address.is_const:
            self._singled_out.add(first.card)
        else:
            _require(address.op in (Op.TABLE, Op.LINEAR) and len(address.args) == 1)
            base = int(address.low) - first.card
            if address.op is Op.TABLE:
                pairs = zip(address.args[0].values, address.data, strict=True)
                _require(all(entry == base + card for card, entry in pairs if card >= 0))
            else:
                _require(address.data == (base, (1,)))
            self._card(address.args[0])

    def _card(self, e: Expr) -> None:
        if e.is_const:
            self._singled_out.add(e.data)
        elif e.op is Op.ITE:
            self._other(e.args[0])
            self._card(e.args[1])
            self._card(e.args[2])
        else:
            _require(e in self._is_card)
            self._inside(e)

    def _other(self, e: Expr) -> None:
        _require(e not in self._is_card)
        self._inside(e)

    def _others(self, expressions: Iterable[Expr]) -> None:
        for e in expressions:
            self._other(e)

    def _inside(self, e: Expr) -> None:
        if e in self._seen:
            return
        self._seen.add(e)
        has_card = not self._is_card.isdisjoint(e.args)
        match e.op:
            case Op.LOAD:
                self._address(e.args[0])
            case Op.ZONE_OF | Op.POSITION:
                self._card(e.args[0])
            case Op.EQ if has_card:
                self._card(e.args[0])
                self._card(e.args[1])
            case Op.TABLE if has_card:
                entries = dict(zip(e.args[0].values, e.data, strict=True))
                self._columns.append([entries.get(card) for card in range(self._cards)])
                self._card(e.args[0])
            case Op.BEST:
                # Ties go to the lowest number, so the keys must end in the card's place in a pile.
                place = b.position(e.data[0], self._cards)
                _require(self._is_pile(e.args[0]) and not {place, b.negate(place)}.isdisjoint(e.args[2:]))
                self._others(e.args)
            case Op.CONST | Op.BOUND | Op.LINEAR | Op.MUL | Op.DIV | Op.MOD | Op.TABLE | Op.RANGE:
                self._others(e.args)
            case Op.EQ | Op.LE | Op.NOT | Op.AND | Op.OR | Op.ITE | Op.SIZE | Op.AT | Op.SUM:
                self._others(e.args)
            case Op.GROUP:
                for card in e.args:
                    self._card(card)
            case Op.HAS:
                self._other(e.args[0])
                self._card(e.args[1])
            case Op.UNION | Op.SUBSETS | Op.SELECT | Op.GATHER:
                self._others(e.args)
            case Op.BEST_GROUP | Op.SPLIT | Op.WORD | Op.STORED | Op.UNKNOWN:
                # Ties between groups go by the cards' numbers, and a stored group is made of those numbers.
                raise _Unsure
            case _:
                assert_never(e.op)


def _require(is_harmless: bool) -> None:
    if not is_harmless:
        raise _Unsure
