"""Lowers the phrases that make lists out of lists: `+`, `-`, `top N of`, `N of` and `split`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir.expr import Expr
from cardproof.ir.lower.values import Env, Part, Parts, is_plain_selection, plain
from cardproof.ir.program import Binder
from cardproof.syntax import tree

# These phrases and expressions hold each other.
if TYPE_CHECKING:
    from cardproof.ir.lower.expressions import Expressions

# So few cards from the top of a pile are named by their places, and the rest of the pile is not looked at.
_NAMED_FROM_THE_TOP = 8


@dataclass
class Groups:
    expressions: "Expressions"

    def __post_init__(self) -> None:
        self._lists, self._faults = self.expressions.lists, self.expressions.faults
        self._types = self.expressions.ruleset.types

    @property
    def _cards(self) -> int:
        return self.expressions.symbols.cards

    def top(self, node: tree.Top, env: Env) -> Parts:
        count, pile = self.expressions.scalar(node.count, env), self.expressions.scalar(node.pile, env)
        self._faults.add(b.less(count, b.ZERO), node, "the number of cards is negative")
        is_short = b.less(b.size(pile, self._cards), count)
        self._faults.add(is_short, node, f"`{node.pile.span.text}` has too few cards")
        if count.is_const and count.data <= _NAMED_FROM_THE_TOP:
            return tuple(Part(b.card_at(pile, b.const(place), self._cards)) for place in range(count.data))
        (whole,) = self._lists.zone_parts(pile)
        return (replace(whole, condition=b.less(b.position(plain(whole.value), self._cards), count)),)

    def subsets(self, node: tree.Groups, env: Env, least_allowed: int = 0) -> Binder:
        counts = [self.expressions.scalar(n, env) for n in tree.range_ends(node.count) or (node.count,)]
        among = self._lists.as_group(self.expressions.card_list(node.cards, env))
        least = counts[0]
        if least_allowed and least.low < least_allowed:
            least = b.clamp(least, least_allowed, self._cards + 1)
        return self._lists.subset_binder(among, least, counts[-1])

    def split(self, node: tree.Split, env: Env) -> Parts:
        binding = node.binding
        assert isinstance(binding.source, tree.Groups)
        candidates = self.subsets(binding.source, env, least_allowed=1)
        inner = {**env, binding.name: self._lists.group_parts(candidates.item)}
        with self._faults.under(b.TRUE, (candidates,)):
            where = self.expressions.selectors.where(binding, inner)
            worth = b.size(candidates.item, self._cards)
            for key in binding.keys:
                with self._faults.under(where):
                    worth = self.expressions.scalar(key.value, inner)
                worth = b.negate(worth) if key.lowest else worth
        binder = self._lists.group_binder(
            b.split(candidates.source, candidates.item, where, worth, self._cards)
        )
        return (Part(binder.item, b.TRUE, (binder,)),)

    def sum(self, node: tree.Binary, env: Env) -> Parts:
        if not types.holds_cards(self._types[node]):
            return self.expressions.parts(node.left, env) + self.expressions.parts(node.right, env)
        left = self._present(node.left, env)
        if node.operator == "+":
            return self._each_once(left + self._present(node.right, env))
        right = self.expressions.parts(node.right, env)
        if isinstance(types.item_type(self._types[node.right]), types.ListType):
            right = self._lists.group_parts(self._lists.union_of(right))
        return tuple(self._outside(right, part) for part in left)

    def _present(self, node: tree.Expression, env: Env) -> Parts:
        """The cards of a list, or one card, with none left out."""
        parts = self.expressions.parts(node, env)
        if not types.is_optional(types.item_type(self._types[node]) or self._types[node]):
            return parts
        return tuple(self._outside((Part(b.NOTHING),), part) for part in parts)

    def _outside(self, excluded: Parts, part: Part) -> Part:
        return replace(
            part, condition=b.and_(part.condition, b.not_(self._lists.contains(excluded, part.value)))
        )

    def _each_once(self, parts: Parts) -> Parts:
        """Each card where it first stands. A short list stays short; any other becomes one group."""
        parts = tuple(
            replace(part, value=plain(part.value)) for part in parts if part.condition is not b.FALSE
        )
        if not any(part.binders for part in parts):
            self.expressions.budget.spend(self.expressions.budget.current, len(parts) ** 2)
            return tuple(self._outside(parts[:index], part) for index, part in enumerate(parts))
        (merged,) = self._lists.group_parts(self._lists.as_group(parts))
        card = plain(merged.value)
        width = 1 + max(len(part.keys) for part in parts)
        keys: list[Expr] = []
        for index, part in reversed(list(enumerate(parts))):
            own = [
                b.substitute(key, {plain(part.value): card}) for key in part.keys if is_plain_selection(part)
            ]
            row = [b.const(-index), *own, *[b.ZERO] * (width - 1 - len(own))]
            is_here = self._lists.contains((part,), card)
            keys = [b.ite(is_here, x, y) for x, y in zip(row, keys, strict=True)] if keys else row
        # Cards that are worked out from other items cannot be traced back to their places.
        is_lost = any(part.interleaved or (part.binders and not is_plain_selection(part)) for part in parts)
        return (replace(merged, keys=tuple(keys), interleaved=is_lost),)
