"""Lowers the statements that move, deal and show cards."""

from dataclasses import dataclass

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.faults import FaultLog
from cardproof.ir.lower.lists import Lists
from cardproof.ir.lower.loops import Loops
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Env, Parts, Value, is_plain_selection, plain
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


@dataclass
class CardMoves:
    symbols: Symbols
    faults: FaultLog
    lists: Lists
    expressions: Expressions
    effects: Effects
    loops: Loops
    # In an example that says nothing of what is dealt, a shuffle keeps the order.
    shuffles: bool

    def move(self, node: tree.Move, env: Env) -> None:
        if node.count:
            self._move_top(node, node.count, env)
        elif node.several:
            parts = self.expressions.card_list(node.cards, env)
            self._move_all(node, parts, self.expressions.scalar(node.target, env))
        else:
            card = self.expressions.present(node.cards, env)
            target = self.expressions.scalar(node.target, env)
            self.effects.guard()
            self.effects.emit(ir.MoveCard(node.span, NEXT, card, target, node.under))

    def _may_be_pile(self, zone: Expr) -> bool:
        return any(self.symbols.layout.zones[number].ordered for number in zone.values)

    def _move_all(self, node: tree.Move, parts: Parts, target: Expr) -> None:
        keeps_order = self._may_be_pile(target)
        if len(parts) == 1 and is_plain_selection(parts[0]):
            (part,) = parts
            (binder,) = part.binders
            if not keeps_order or part.keys in ((), (b.negate(b.position(binder.item, self.symbols.cards)),)):
                self.effects.guard()
                self.effects.emit(ir.MoveAll(node.span, NEXT, self._cards(parts), target, node.under))
                return
        if not keeps_order and any(part.binders for part in parts):
            self.effects.guard()
            self.effects.emit(ir.MoveAll(node.span, NEXT, self._cards(parts), target, node.under))
            return
        fixed_target = self.effects.fix_one(node, "target", types.ZONE, target)

        def move_one(value: Value) -> None:
            self.effects.emit(ir.MoveCard(node.span, NEXT, plain(value), fixed_target, node.under))

        backwards = keeps_order and not node.under
        self.loops.for_each(node, "card", types.CARD, parts, move_one, backwards)

    def _cards(self, parts: Parts) -> ir.Cards:
        if len(parts) == 1 and is_plain_selection(parts[0]) and not parts[0].binders[0].source.is_group:
            return ir.Cards(parts[0].binders[0], parts[0].condition)
        binder = self.lists.card_binder(b.WHOLE_DECK)
        return ir.Cards(binder, self.lists.contains(parts, binder.item))

    def _move_top(self, node: tree.Move, count_node: tree.Expression, env: Env) -> None:
        written = count_node, node.cards, node.target
        count, source, target = (self.expressions.scalar(part, env) for part in written)
        self._need(node, count, count, node.cards, source)
        self.effects.guard()
        may_be_same = b.equal(source, target) is not b.FALSE
        if may_be_same or (self._may_be_pile(target) and not node.under):
            binder = self.lists.card_binder(source)
            top = ir.Cards(binder, b.less(b.position(binder.item, self.symbols.cards), count))
            self.effects.emit(ir.MoveAll(node.span, NEXT, top, target, node.under))
        else:
            self.effects.emit(ir.Deal(node.span, NEXT, source, count, ((b.TRUE, target),)))

    def _need(self, at: tree.Node, count: Expr, needed: Expr, pile: tree.Expression, source: Expr) -> None:
        self.faults.add(b.less(count, b.ZERO), at, "the number of cards is negative")
        is_short = b.less(b.size(source, self.symbols.cards), needed)
        self.faults.add(is_short, at, f"`{pile.span.text}` has too few cards")

    def deal(self, node: tree.Deal, env: Env) -> None:
        count, source = self.expressions.scalar(node.count, env), self.expressions.scalar(node.source, env)
        bindings = (node.binding,) if node.binding else ()
        parts = self.expressions.selectors.selection(node.target, bindings, env)
        if any(part.binders for part in parts):
            hint = "deal to a short fixed list, such as `seats`"
            raise error(Code.MISPLACED, "cannot deal to this list", node.span, hint)
        targets = tuple((part.condition, plain(part.value)) for part in parts)
        self._need(node, count, b.add(*(b.ite(c, count, b.ZERO) for c, _ in targets)), node.source, source)
        onto_itself = b.or_(*(b.and_(condition, b.equal(source, target)) for condition, target in targets))
        self.faults.add(onto_itself, node, "a pile cannot be dealt onto itself")
        self.effects.guard()
        self.effects.emit(ir.Deal(node.span, NEXT, source, count, targets))

    def shuffle(self, node: tree.Shuffle, env: Env) -> None:
        zone = self.expressions.scalar(node.zone, env)
        self.effects.guard()
        shuffle = ir.Shuffle(node.span, NEXT, zone)
        if self.shuffles:
            self.effects.emit(shuffle)
        else:
            self.effects.before_each(shuffle)

    def show(self, node: tree.Show, env: Env) -> None:
        if isinstance(self.symbols.ruleset.types[node.cards], types.Scalar):
            binder = self.lists.card_binder(b.WHOLE_DECK)
            cards = ir.Cards(binder, b.equal(binder.item, self.expressions.present(node.cards, env)))
        else:
            cards = self._cards(self.expressions.parts(node.cards, env))
        viewer = self.expressions.present(node.viewer, env) if node.viewer else b.NOTHING
        self.effects.guard()
        self.effects.emit(ir.Show(node.span, NEXT, cards, viewer))
