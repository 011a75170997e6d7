"""Lowers zones, lists and the selector `x in SOURCE where C by K`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.ir.folds import exists_over, outranks, sum_over
from cardproof.ir.lower.faults import LoweringBase
from cardproof.ir.lower.values import Env, Literal, Part, Value
from cardproof.ir.program import Binder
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
            if len(value.copies) > 1:
                text = value.node.text
                hint = f"compare with it, or pick a copy: `first c in deck where c == {text}`"
                raise error(Code.CARD, f"the pack has several `{text}`: which one?", value.node.span, hint)
            return b.const(self.any_copy(value))
        assert isinstance(value, Expr)
        return value

    def any_copy(self, card: Literal) -> int:
        if not card.copies:
            hint = f"it runs from {self.pack.names[0]} to {self.pack.names[-1]}"
            raise error(Code.CARD, f"`{card.node.text}` is not in this pack", card.node.span, hint)
        return card.copies[0]

    def same(self, left: Value, right: Value) -> Expr:
        if isinstance(left, Literal):
            left, right = right, left
        if isinstance(right, Literal):
            if isinstance(left, Literal):
                read = self.pack.spelling.read
                return b.const(read(left.node.text) == read(right.node.text))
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

    def with_new_binders(self, part: Part) -> Part:
        """The same items, safe to go through inside a loop over the original."""
        renamed: dict[Expr, Expr] = {}
        binders = []
        for old in part.binders:
            binders.append(self.new_binder(b.substitute(old.source, renamed), old.item.low, old.item.high))
            renamed[old.item] = binders[-1].item
        value = b.substitute(part.value, renamed) if isinstance(part.value, Expr) else part.value
        condition, *keys = (b.substitute(expr, renamed) for expr in (part.condition, *part.keys))
        return Part(value, condition, tuple(binders), tuple(keys), part.interleaved)

    def need_order(self, at: tree.Node, parts: Iterable[Part]) -> None:
        if any(part.interleaved for part in parts):
            hint = "put the `for` over a zone last"
            raise error(Code.MISPLACED, "cannot go through this list in order", at.span, hint)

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

    def where(self, binding: tree.Binding, env: Env) -> Expr:
        return self.scalar(binding.where, env) if binding.where else b.TRUE

    def _keys(self, binding: tree.Binding, env: Env) -> list[Expr]:
        return [b.linear([(-1 if key.lowest else 1, self.scalar(key.value, env))]) for key in binding.keys]

    def _candidates(self, binding: tree.Binding, env: Env) -> Iterator[tuple[Part, list[Expr]]]:
        """Each part of the source, narrowed by `where`, with the keys of its items."""
        for part in self.parts(binding.source, env):
            self.spend(binding)
            inner = {**env, binding.name: part.value}
            with self.under(part.condition, part.binders):
                where = self.where(binding, inner)
                with self.under(where):
                    keys = self._keys(binding, inner)
            yield replace(part, condition=b.and_(part.condition, where)), keys

    def queue(self, binding: tree.Binding, env: Env) -> Parts:
        """Every item in the order of the keys, for a loop that tests `where` as each one's turn comes.

        A key without a value is a fault if its item meets `where` now. Otherwise the item goes last.
        """
        found = []
        for part in self.parts(binding.source, env):
            self.spend(binding)
            inner = {**env, binding.name: part.value}
            with self.apart() as faults:
                keys = self._keys(binding, inner)
            with self.apart() as undecided:
                where = self.where(binding, inner) if faults else b.TRUE
            with self.under(b.and_(part.condition, where, *map(b.not_, undecided.values())), part.binders):
                self.add_faults(faults)
            has_keys = b.not_(b.or_(*faults.values()))
            found.append((part, [has_keys, *(b.ite(has_keys, key, b.ZERO) for key in keys)]))
        if all(keys[0] is b.TRUE for _, keys in found):
            found = [(part, keys[1:]) for part, keys in found]
        return self._in_order(binding, found)

    def selected(self, binding: tree.Binding, env: Env) -> Parts:
        """The items that meet `where`, in the order of the keys."""
        found = self._candidates(binding, env)
        return self._in_order(
            binding, [(part, keys) for part, keys in found if part.condition is not b.FALSE]
        )

    def _in_order(self, binding: tree.Binding, found: list[tuple[Part, list[Expr]]]) -> Parts:
        if not binding.keys or len(found) <= 1:
            return tuple(replace(part, keys=(*keys, *part.keys)) for part, keys in found)
        if any(part.binders for part, _ in found):
            hint = "sort one zone, the `deck` with a `where`, or a short fixed list"
            raise error(Code.MISPLACED, "`by` cannot sort several zones together", binding.span, hint)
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
                    outer.interleaved or p.interleaved or (bool(outer.binders) and len(inner) > 1),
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
        found = list(self._candidates(node.binding, env))
        self.need_order(node, (part for part, _ in found))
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
                card = self._best_card(binder, part.condition, [*keys, *part.keys])
                is_there = b.not_(b.equal(card, b.NOTHING))
                candidate, *keys = (self.put_card(e, binder.item, card) for e in (candidate, *keys))
            if exists is b.FALSE:
                value, exists, highest = candidate, is_there, keys
                continue
            takes_over = b.and_(is_there, b.or_(b.not_(exists), outranks(keys, highest)))
            value, exists = b.ite(takes_over, candidate, value), b.or_(exists, is_there)
            highest = [b.ite(takes_over, new, old) for new, old in zip(keys, highest, strict=True)]
        return value, exists

    def _best_card(self, binder: Binder, condition: Expr, keys: list[Expr]) -> Expr:
        """A constant where only the pack matters, so that prose can quote it."""
        item, columns = binder.item, [condition, *keys]
        is_table = (e.is_const or (e.op is Op.TABLE and e.args[0] is item) for e in columns)
        if binder.source is not b.WHOLE_DECK or not all(is_table):
            return b.best(binder.source, item, condition, keys, self.cards)
        rows = [[b.substitute(e, {item: b.const(card)}) for e in columns] for card in range(self.cards)]
        meeting = [card for card, row in enumerate(rows) if row[0].data]
        return b.const(max(meeting, key=lambda card: [cell.data for cell in rows[card]], default=NONE))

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
        """Whether the zone's cards can be paired off with those listed, each equal to its partner."""
        tests = [b.equal(b.size(zone, self.cards), b.const(len(listed)))]
        (held,) = self.zone_parts(zone)
        cards = [part.value for part in listed]
        for index, card in enumerate(cards):
            if ordered:
                tests.append(self.same(b.card_at(zone, b.const(index), self.cards), card))
            elif isinstance(card, Literal):
                copies = b.add(*(self.same(other, card) for other in cards))
                tests.append(b.equal(self.sum_of(held, self.same(held.value, card)), copies))
            else:
                # This is one copy in particular, so a written card can pair off with any other.
                earlier = (other for other in cards[:index] if isinstance(other, Expr))
                tests += [self.contains((held,), card), *(b.not_(b.equal(other, card)) for other in earlier)]
        return b.and_(*tests)


def is_plain_selection(part: Part) -> bool:
    """Whether the items are the source's own, rather than something worked out from them."""
    return len(part.binders) == 1 and part.value is part.binders[0].item
