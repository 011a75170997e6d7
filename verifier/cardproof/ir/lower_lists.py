"""Lowers zones, lists and the selector `x in SOURCE where C by K`."""

from collections.abc import Iterator
from dataclasses import replace

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op
from cardproof.ir.lower_base import LoweringBase
from cardproof.ir.values import Env, Literal, Part, Value, exists_over, outranks, sum_over
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error

Parts = tuple[Part, ...]


class ListLowering(LoweringBase):
    def value(self, node: tree.Expression, env: Env) -> Value:
        raise NotImplementedError

    def scalar(self, node: tree.Expression, env: Env) -> Expr:
        return self.plain(self.value(node, env))

    def plain(self, value: Value) -> Expr:
        if isinstance(value, Literal):
            if not value.copies:
                raise error(Code.CARD, f"`{value.node.text}` is not in this pack", value.node.span)
            self.named_cards.add(value.copies[0])
            return b.const(value.copies[0])
        assert isinstance(value, Expr)
        return value

    def same(self, left: Value, right: Value) -> Expr:
        if isinstance(left, Literal):
            left, right = right, left
        if isinstance(right, Literal):
            if isinstance(left, Literal):
                return b.const(left.copies == right.copies)
            copies = right.copies
            return b.mapped(lambda card: card in copies, self.plain(left))
        return b.equal(self.plain(left), self.plain(right))

    def parts(self, node: tree.Expression, env: Env) -> Parts:
        value = self.value(node, env)
        if isinstance(self.ruleset.types[node], types.ZoneType):
            return self.zone_parts(self.plain(value))
        return value if isinstance(value, tuple) else (Part(value),)

    def zone_parts(self, zone: Expr) -> Parts:
        binder = self.card_binder(zone)
        is_pile = zone is not b.WHOLE_DECK and any(self.layout.zones[z].ordered for z in zone.values)
        keys = (b.negate(b.position(binder.item, self.cards)),) if is_pile else ()
        return (Part(binder.item, b.TRUE, (binder,), keys),)

    def number_parts(self, low: Expr, high: Expr) -> Parts:
        if low.is_const and high.is_const and high.data - low.data < limits.UNROLLED_ITEMS:
            return tuple(Part(b.const(number)) for number in range(low.data, high.data + 1))
        source = b.number_range(low, high)
        binder = self.new_binder(source, source.low, source.high)
        return (Part(binder.item, b.TRUE, (binder,)),)

    def either_list(self, condition: Expr, then: Parts, otherwise: Parts) -> Parts:
        if len(then) == len(otherwise) and not any(part.binders for part in (*then, *otherwise)):
            return tuple(
                Part(
                    b.ite(condition, self.plain(x.value), self.plain(y.value)),
                    b.ite(condition, x.condition, y.condition),
                )
                for x, y in zip(then, otherwise, strict=True)
            )
        cases = [(condition, then), (b.not_(condition), otherwise)]
        return tuple(
            replace(part, condition=b.and_(c, part.condition)) for c, parts in cases for part in parts
        )

    # ---- The selector

    def candidates(self, binding: tree.Binding, env: Env) -> Iterator[tuple[Part, Expr, list[Expr]]]:
        """Each part of the source, with the `where` and the keys of its items."""
        for part in self.parts(binding.source, env):
            self.spend(binding)
            inner = {**env, binding.name: part.value}
            keys = []
            with self.under(part.condition, part.binders):
                where = self.scalar(binding.where, inner) if binding.where else b.TRUE
                with self.under(where):
                    for key in binding.keys:
                        value = self.scalar(key.value, inner)
                        keys.append(b.negate(value) if key.lowest else value)
            yield part, where, keys

    def selected(self, binding: tree.Binding, env: Env) -> Parts:
        """The items that meet `where`, in the order of the keys."""
        found = [
            (replace(part, condition=b.and_(part.condition, where)), keys)
            for part, where, keys in self.candidates(binding, env)
        ]
        return self.in_order(binding, [(part, keys) for part, keys in found if part.condition is not b.FALSE])

    def in_order(self, binding: tree.Binding, found: list[tuple[Part, list[Expr]]]) -> Parts:
        if not binding.keys or len(found) <= 1:
            return tuple(replace(part, keys=(*keys, *part.keys)) for part, keys in found)
        if any(part.binders for part, _ in found):
            raise error(Code.MISPLACED, "`by` cannot sort the cards of several zones together", binding.span)
        self.spend(binding, len(found) ** 2)
        places = [
            b.add(
                *(b.not_(outranks(keys, other)) for _, other in found[:index]),
                *(outranks(other, keys) for _, other in found[index + 1 :]),
            )
            for index, (_, keys) in enumerate(found)
        ]
        ordered = []
        for place in map(b.const, range(len(found))):
            value, condition = self.plain(found[-1][0].value), found[-1][0].condition
            for (part, _), own_place in zip(found[:-1], places, strict=False):
                is_here = b.equal(own_place, place)
                value, condition = (
                    b.ite(is_here, self.plain(part.value), value),
                    b.ite(is_here, part.condition, condition),
                )
            ordered.append(Part(value, condition))
        return tuple(ordered)

    def selection(self, element: tree.Expression, bindings: tuple[tree.Binding, ...], env: Env) -> Parts:
        if not bindings:
            return (Part(self._item(element, env)),)
        result: list[Part] = []
        for outer in self.selected(bindings[0], env):
            with self.under(outer.condition, outer.binders):
                inner = self.selection(element, bindings[1:], {**env, bindings[0].name: outer.value})
            result += [
                Part(
                    p.value,
                    b.and_(outer.condition, p.condition),
                    outer.binders + p.binders,
                    outer.keys + p.keys,
                )
                for p in inner
            ]
        return tuple(result)

    def _item(self, node: tree.Expression, env: Env) -> Expr | Literal:
        value = self.value(node, env)
        assert not isinstance(value, tuple)
        return value

    def listing(self, node: tree.Listing, env: Env) -> Parts:
        return tuple(Part(self._item(item, env)) for item in node.items)

    def pick(self, node: tree.Pick, env: Env) -> Expr:
        found = [
            (replace(part, condition=b.and_(part.condition, where)), keys)
            for part, where, keys in self.candidates(node.binding, env)
        ]
        value, exists = self.winner(node, found)
        if types.can_be_none(self.ruleset.types[node]):
            is_one_zone = len(found) == 1 and is_plain_selection(found[0][0])
            return value if is_one_zone else b.ite(exists, value, b.NOTHING)
        self.fault(b.not_(exists), node, "there is nothing to pick from")
        return value

    def winner(self, node: tree.Node, found: list[tuple[Part, list[Expr]]]) -> tuple[Expr, Expr]:
        """The first item with the highest keys, and whether there is any."""
        value, exists = b.ZERO, b.FALSE
        highest: list[Expr] = []
        for part, keys in found:
            candidate, is_there = self.plain(part.value), part.condition
            if part.binders:
                binder, *others = part.binders
                if others or binder.source.op is Op.RANGE:
                    hint = "pick among the cards of a zone, or from a short fixed list"
                    raise error(Code.MISPLACED, "cannot pick one item of this list", node.span, hint)
                card = b.best(binder.source, binder.item, part.condition, [*keys, *part.keys], self.cards)
                is_there = b.not_(b.equal(card, b.NOTHING))
                candidate, *keys = (self.put_card(e, binder.item, card) for e in (candidate, *keys))
            if exists is b.FALSE:
                value, exists, highest = candidate, is_there, keys
                continue
            takes_over = b.and_(is_there, b.or_(b.not_(exists), outranks(keys, highest)))
            value, exists = b.ite(takes_over, candidate, value), b.or_(exists, is_there)
            highest = [b.ite(takes_over, new, old) for new, old in zip(keys, highest, strict=True)]
        return value, exists

    def put_card(self, expr: Expr, item: Expr, card: Expr) -> Expr:
        """`expr` for a card that may be none, in which case the result means nothing."""
        return card if expr is item else b.substitute(expr, {item: b.clamp(card, 0, self.cards - 1)})

    # ---- Questions about lists

    def count(self, parts: Parts) -> Expr:
        return b.add(*(self.sum_of(part, b.ONE) for part in parts))

    def sum_of(self, part: Part, value: Expr) -> Expr:
        return sum_over(part.binders, b.ite(part.condition, value, b.ZERO), self.cards if part.binders else 0)

    def any_of(self, part: Part, condition: Expr) -> Expr:
        return exists_over(part.binders, b.and_(part.condition, condition), self.cards if part.binders else 0)

    def contains(self, parts: Parts, item: Value) -> Expr:
        return b.or_(*(self._in_part(part, item) for part in parts))

    def _in_part(self, part: Part, item: Value) -> Expr:
        if not (is_plain_selection(part) and isinstance(item, Expr)):
            return self.any_of(part, self.same(part.value, item))
        (binder,) = part.binders
        if binder.source.op is Op.RANGE:
            if binder.item in part.condition.free:
                return self.any_of(part, self.same(part.value, item))
            return b.and_(b.between(binder.source.args[0], item, binder.source.args[1]), part.condition)
        if binder.source is b.WHOLE_DECK:
            is_there = b.at_most(b.ZERO, item)
        else:
            is_there = b.equal(b.zone_of(item, len(self.layout.zones)), binder.source)
        return b.and_(is_there, self.put_card(part.condition, binder.item, item))

    def holds_exactly(self, zone: Expr, listed: Parts, ordered: bool) -> Expr:
        tests = [b.equal(b.size(zone, self.cards), b.const(len(listed)))]
        (held,) = self.zone_parts(zone)
        for index, part in enumerate(listed):
            if ordered:
                tests.append(self.same(b.card_at(zone, b.const(index), self.cards), part.value))
            else:
                copies = b.add(*(self.same(other.value, part.value) for other in listed))
                tests.append(b.equal(self.sum_of(held, self.same(held.value, part.value)), copies))
        return b.and_(*tests)


def is_plain_selection(part: Part) -> bool:
    """Whether the items are the source's own, rather than something worked out from them."""
    return len(part.binders) == 1 and part.value is part.binders[0].item
