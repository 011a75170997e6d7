"""Lowers the statements that move, deal and show cards."""

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.lists import Parts, is_plain_selection
from cardproof.ir.lower.loops import FlowLowering
from cardproof.ir.lower.values import Env, Value
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


class MoveLowering(FlowLowering):
    def move(self, node: tree.Move, env: Env) -> None:
        if node.count:
            self._move_top(node, node.count, env)
        elif node.several:
            self._move_all(node, self.card_list(node.cards, env), self.scalar(node.target, env))
        else:
            card, target = self.present(node.cards, env), self.scalar(node.target, env)
            self.guard()
            self.effect(ir.MoveCard(node.span, NEXT, card, target, node.under))

    def _may_be_pile(self, zone: Expr) -> bool:
        return any(self.layout.zones[number].ordered for number in zone.values)

    def _move_all(self, node: tree.Move, parts: Parts, target: Expr) -> None:
        keeps_order = self._may_be_pile(target)
        if len(parts) == 1 and is_plain_selection(parts[0]):
            (part,) = parts
            (binder,) = part.binders
            if not keeps_order or part.keys in ((), (b.negate(b.position(binder.item, self.cards)),)):
                self.guard()
                self.effect(ir.MoveAll(node.span, NEXT, ir.Cards(binder, part.condition), target, node.under))
                return
        if not keeps_order and any(part.binders for part in parts):
            self.guard()
            self.effect(ir.MoveAll(node.span, NEXT, self._cards(parts), target, node.under))
            return
        fixed_target = self.plain(self.fix(node, [("target", types.ZONE, target)])[0])

        def move_one(value: Value) -> None:
            self.effect(ir.MoveCard(node.span, NEXT, self.plain(value), fixed_target, node.under))

        self.for_each(node, "card", types.CARD, parts, move_one, backwards=keeps_order and not node.under)

    def _cards(self, parts: Parts) -> ir.Cards:
        if len(parts) == 1 and is_plain_selection(parts[0]):
            return ir.Cards(parts[0].binders[0], parts[0].condition)
        binder = self.card_binder(b.WHOLE_DECK)
        return ir.Cards(binder, self.contains(parts, binder.item))

    def _move_top(self, node: tree.Move, count_node: tree.Expression, env: Env) -> None:
        count, source, target = (self.scalar(part, env) for part in (count_node, node.cards, node.target))
        self._need(node, count, count, node.cards, source)
        self.guard()
        may_be_same = b.equal(source, target) is not b.FALSE
        if may_be_same or (self._may_be_pile(target) and not node.under):
            binder = self.card_binder(source)
            top = ir.Cards(binder, b.less(b.position(binder.item, self.cards), count))
            self.effect(ir.MoveAll(node.span, NEXT, top, target, node.under))
        else:
            self.effect(ir.Deal(node.span, NEXT, source, count, ((b.TRUE, target),)))

    def _need(self, at: tree.Node, count: Expr, needed: Expr, pile: tree.Expression, source: Expr) -> None:
        self.fault(b.less(count, b.ZERO), at, "the number of cards is negative")
        self.fault(b.less(b.size(source, self.cards), needed), at, f"`{pile.span.text}` has too few cards")

    def deal(self, node: tree.Deal, env: Env) -> None:
        count, source = self.scalar(node.count, env), self.scalar(node.source, env)
        bindings = (node.binding,) if node.binding else ()
        parts = self.selection(node.target, bindings, env)
        if any(part.binders for part in parts):
            hint = "deal to a short fixed list, such as `seats`"
            raise error(Code.MISPLACED, "cannot deal to this list", node.span, hint)
        targets = tuple((part.condition, self.plain(part.value)) for part in parts)
        self._need(node, count, b.add(*(b.ite(c, count, b.ZERO) for c, _ in targets)), node.source, source)
        onto_itself = b.or_(*(b.and_(condition, b.equal(source, target)) for condition, target in targets))
        self.fault(onto_itself, node, "a pile cannot be dealt onto itself")
        self.guard()
        self.effect(ir.Deal(node.span, NEXT, source, count, targets))

    def shuffle(self, node: tree.Shuffle, env: Env) -> None:
        zone = self.scalar(node.zone, env)
        self.guard()
        self.effect(ir.Shuffle(node.span, NEXT, zone))

    def show(self, node: tree.Show, env: Env) -> None:
        if isinstance(self.ruleset.types[node.cards], types.Scalar):
            binder = self.card_binder(b.WHOLE_DECK)
            cards = ir.Cards(binder, b.equal(binder.item, self.present(node.cards, env)))
        else:
            cards = self._cards(self.parts(node.cards, env))
        viewer = self.present(node.viewer, env) if node.viewer else b.NOTHING
        self.guard()
        self.code.emit(ir.Show(node.span, NEXT, cards, viewer))
