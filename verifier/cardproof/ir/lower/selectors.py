"""Lowers comprehensions: `x in SOURCE where C by K`, and the lists and picks made with it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.ir.folds import order_of, outranks
from cardproof.ir.lower.budget import Budget
from cardproof.ir.lower.faults import FaultLog
from cardproof.ir.lower.key_lists import KeyLists
from cardproof.ir.lower.lists import Lists, need_order
from cardproof.ir.lower.values import Env, Literal, Part, Parts, Value, is_plain_selection, plain
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


@dataclass
class Selectors:
    """`value`, `parts` and `card_list` lower the expressions inside a selector."""

    ruleset: Ruleset
    budget: Budget
    faults: FaultLog
    lists: Lists
    value: Callable[[tree.Expression, Env], Value]
    parts: Callable[[tree.Expression, Env], Parts]
    card_list: Callable[[tree.Expression, Env], Parts]

    def where(self, binding: tree.Binding, env: Env) -> Expr:
        return plain(self.value(binding.where, env)) if binding.where else b.TRUE

    def _keys(self, binding: tree.Binding, env: Env) -> list[Value]:
        return [self.value(key.value, env) for key in binding.keys]

    def _as_numbers(self, binding: tree.Binding, rows: list[list[Value]]) -> list[list[Expr]]:
        """The keys of each item, the highest first. A key that is a list becomes several."""
        found: list[list[Expr]] = [[] for _ in rows]
        for key, *column in zip(binding.keys, *rows, strict=True):
            lists = [value if isinstance(value, tuple) else (Part(value),) for value in column]
            for row, numbers in zip(found, KeyLists(self.lists).rows(key, lists), strict=True):
                row += map(b.negate, numbers) if key.lowest else numbers
        return found

    def _candidates(self, binding: tree.Binding, env: Env) -> list[tuple[Part, list[Expr]]]:
        """Each part of the source, narrowed by `where`, with the keys of its items."""
        parts, keys = [], []
        for part in self.parts(binding.source, env):
            self.budget.spend(binding)
            inner = {**env, binding.name: self.lists.unpacked(part.value)}
            with self.faults.under(part.condition, part.binders):
                where = self.where(binding, inner)
                with self.faults.under(where):
                    keys.append(self._keys(binding, inner))
            parts.append(replace(part, condition=b.and_(part.condition, where)))
        return list(zip(parts, self._as_numbers(binding, keys), strict=True))

    def queue(self, binding: tree.Binding, env: Env) -> Parts:
        """Every item in the order of the keys, for a loop that tests `where` as each one's turn comes.

        A key without a value is a fault if its item meets `where` now. Otherwise the item goes last.
        """
        parts, rows, have_keys = self.parts(binding.source, env), [], []
        for part in parts:
            self.budget.spend(binding)
            inner = {**env, binding.name: self.lists.unpacked(part.value)}
            with self.faults.apart() as faults:
                rows.append(self._keys(binding, inner))
            with self.faults.apart() as undecided:
                where = self.where(binding, inner) if faults else b.TRUE
            meets_where = b.and_(part.condition, where, *map(b.not_, undecided.values()))
            with self.faults.under(meets_where, part.binders):
                self.faults.merge(faults)
            have_keys.append(b.not_(b.or_(*faults.values())))
        found = [
            (part, [has_keys, *(b.ite(has_keys, key, b.ZERO) for key in keys)])
            for part, has_keys, keys in zip(parts, have_keys, self._as_numbers(binding, rows), strict=True)
        ]
        if all(keys[0] is b.TRUE for _, keys in found):
            found = [(part, keys[1:]) for part, keys in found]
        return self._in_order(binding, found)

    def selected(self, binding: tree.Binding, env: Env) -> Parts:
        """The items that meet `where`, in the order of the keys."""
        found = self._candidates(binding, env)
        possible = [(part, keys) for part, keys in found if part.condition is not b.FALSE]
        return self._in_order(binding, possible)

    def _in_order(self, binding: tree.Binding, found: list[tuple[Part, list[Expr]]]) -> Parts:
        if not binding.keys or len(found) <= 1:
            return tuple(
                replace(part, keys=(*keys, *part.keys)) if part.binders else part for part, keys in found
            )
        if any(part.binders for part, _ in found):
            hint = "join them with `+`, or sort the `deck` with a `where`"
            raise error(Code.MISPLACED, "`by` cannot sort several zones together", binding.span, hint)
        self.budget.spend(binding, len(found) ** 2)
        places = [
            b.add(
                *(b.not_(outranks(keys, other)) for _, other in found[:index]),
                *(outranks(other, keys) for _, other in found[index + 1 :]),
            )
            for index, (_, keys) in enumerate(found)
        ]
        ordered = []
        for place in map(b.const, range(len(found))):
            value, condition = plain(found[-1][0].value), found[-1][0].condition
            for (part, _), own_place in zip(found[:-1], places, strict=False):
                is_here = b.equal(own_place, place)
                value = b.ite(is_here, plain(part.value), value)
                condition = b.ite(is_here, part.condition, condition)
            ordered.append(Part(value, condition))
        return tuple(ordered)

    def selection(self, element: tree.Expression, bindings: tuple[tree.Binding, ...], env: Env) -> Parts:
        if not bindings:
            return (Part(self._item(element, self.ruleset.types[element], env)),)
        result: list[Part] = []
        for outer in self.selected(bindings[0], env):
            named = {**env, bindings[0].name: self.lists.unpacked(outer.value)}
            with self.faults.under(outer.condition, outer.binders):
                inner = self.selection(element, bindings[1:], named)
            result += [
                Part(
                    p.value,
                    b.and_(outer.condition, p.condition),
                    outer.binders + p.binders,
                    self._nested_keys(outer, p),
                    outer.interleaved or p.interleaved or (bool(outer.binders) and len(inner) > 1),
                )
                for p in inner
            ]
        return tuple(result)

    def _nested_keys(self, outer: Part, inner: Part) -> tuple[Expr, ...]:
        """The inner keys order only the items that come from one outer item."""
        binders = outer.binders if inner.keys else ()
        ties = (key for binder in binders for key in order_of(binder, self.lists.symbols.cards))
        return (*outer.keys, *ties, *inner.keys)

    def _item(self, node: tree.Expression, type_: types.Type | None, env: Env) -> Expr | Literal:
        if isinstance(type_, types.ListType):
            return self.lists.as_group(self.card_list(node, env))
        value = self.value(node, env)
        assert not isinstance(value, tuple)
        return value

    def listing(self, node: tree.Listing, env: Env) -> Parts:
        type_ = types.item_type(self.ruleset.types[node])
        return tuple(Part(self._item(item, type_, env)) for item in node.items)

    def pick(self, node: tree.Pick, env: Env) -> Value:
        found = self._candidates(node.binding, env)
        need_order(node, (part for part, _ in found))
        value, exists = self.lists.winner(node, found)
        is_one_zone = len(found) == 1 and is_plain_selection(found[0][0])
        if isinstance(self.ruleset.types[node], types.ListType):
            no_cards = b.group((), self.lists.symbols.cards)
            return self.lists.group_parts(value if is_one_zone else b.ite(exists, value, no_cards))
        if types.can_be_none(self.ruleset.types[node]):
            return value if is_one_zone else b.ite(exists, value, b.NOTHING)
        self.faults.add(b.not_(exists), node, "there is nothing to pick from")
        return value
