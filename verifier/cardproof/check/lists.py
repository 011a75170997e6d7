"""Types of the phrases that make lists out of lists, and of lists as keys."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cardproof.check import types
from cardproof.check.reporter import Reporter
from cardproof.check.scopes import Scope
from cardproof.check.types import (
    ANYTHING,
    BOOL,
    CARD,
    CARDS,
    GROUPS,
    NUMBER,
    ListType,
    Scalar,
    Type,
    describe,
)
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code

# Lists and expressions hold each other.
if TYPE_CHECKING:
    from cardproof.check.expressions import ExpressionChecker


@dataclass
class ListChecker:
    report: Reporter
    expressions: "ExpressionChecker"

    def groups(self, node: tree.Groups, scope: Scope) -> Type:
        for count in tree.range_ends(node.count) or (node.count,):
            self.expressions.expect(count, NUMBER, scope)
        self.expressions.expect(node.cards, CARDS, scope)
        return GROUPS

    def split(self, node: tree.Split, scope: Scope) -> Type:
        binding = node.binding
        if not isinstance(binding.source, tree.Groups):
            hint = f"say how many cards make one: `{binding.name.text} in 3 to 4 of …`"
            return self.report(Code.MISSING, "split into groups of what size?", binding.source, hint)
        scope = self.expressions.names.bind(
            scope, binding.name, self.expressions.items(binding.source, scope)
        )
        self.expressions.expect(binding.where, BOOL, scope)
        for key in binding.keys[:1]:
            self.expressions.expect(key.value, NUMBER, scope)
        for key in binding.keys[1:2]:
            hint = "its groups' keys are added up; to break ties, write a key such as `100 * a + b`"
            self.report(Code.MISPLACED, "a split has only one key", key, hint)
        return GROUPS

    def sum(self, node: tree.Binary, scope: Scope, wanted: Type | None) -> Type:
        """`+` or `-`, of numbers or of lists."""
        # A written list goes last, to take the other's type: its numbers may stand for seats.
        for side in sorted((node.left, node.right), key=lambda side: isinstance(side, tree.Listing)):
            wanted = self.expressions.infer(side, scope, wanted if isinstance(wanted, ListType) else NUMBER)
        left, right = (self.expressions.ruleset.types[side] for side in (node.left, node.right))
        sides = [found for found in (left, right) if found != ANYTHING]
        if len(sides) == 2 and all(_is_one_card(side) for side in sides) and node.operator == "+":
            hint = f"write `[{node.left.span.text}, {node.right.span.text}]`, or add their `.order`"
            return self.report(Code.TYPE, "two cards cannot be added", node, hint)
        if all(isinstance(side, Scalar) for side in sides) or NUMBER in sides:
            earlier = self.report.count
            self.expressions.need(node.left, left, NUMBER)
            self.expressions.need(node.right, right, NUMBER)
            return NUMBER if self.report.count == earlier else ANYTHING
        if len(sides) < 2:
            return ANYTHING
        return self._joined(node, left, right) if node.operator == "+" else self._without(node, left, right)

    def _joined(self, node: tree.Binary, left: Type, right: Type) -> Type:
        joint = types.common_type(*(CARDS if _is_one_card(side) else side for side in (left, right)))
        if joint is None:
            title = f"this is {describe(right)}, which cannot be added to {describe(left)}"
            has_single = isinstance(left, Scalar) or isinstance(right, Scalar)
            return self.report(
                Code.TYPE, title, node.right, "put a single item in `[…]`" if has_single else ""
            )
        return CARDS if types.holds_cards(joint) else joint

    def _without(self, node: tree.Binary, left: Type, right: Type) -> Type:
        if not (_is_one_card(left) or types.fits(left, CARDS)):
            title = f"this is {describe(left)}; `-` takes away only numbers and cards"
            return self.report(Code.TYPE, title, node.left, "pick the items that stay with `where`")
        if not (_is_one_card(right) or types.fits(right, GROUPS)):
            self.expressions.need(node.right, right, CARDS)
        return CARDS

    def member(self, node: tree.Expression, scope: Scope) -> Type:
        """What is looked for in a written list: one value, or a group of cards."""
        found = self.expressions.infer(node, scope)
        is_group = isinstance(found, ListType) and types.holds_cards(found)
        return CARDS if is_group else self.expressions.need_single(node, found)

    def ordered(self, node: tree.Node, type_: Type) -> None:
        """A key, or a side of a comparison: one value, or a list of them."""
        item = type_.item if isinstance(type_, ListType) else None
        if isinstance(item, Scalar) and item.name == "card":
            title = "lists of cards are not higher or lower by themselves"
            self.report(Code.TYPE, title, node, "compare `count(…)`, or a list of each card's `.order`")
        elif types.is_optional(item):
            hint = "turn each into a number, with `number(…)`"
            if str(item) == "suit?":
                hint = "a joker has no suit; write `number(c.suit)`, which is a fault only for such a card"
            self.report(Code.TYPE, "this list has no order, since an item may be `none`", node, hint)
        elif not isinstance(item, Scalar):
            self.expressions.ordered(node, type_)

    def equality(self, node: tree.Binary, joint: Type) -> None:
        if types.holds_cards(joint):
            is_possible = isinstance(node.right, tree.Listing)
        else:
            item = types.item_type(joint) or joint
            is_possible = isinstance(item, Scalar) and (item is joint or not item.optional)
        if not is_possible:
            hint = "use `in` or `count(…)`, or compare a zone with a list such as `[AS, KH]`"
            self.report(Code.TYPE, "these cannot be compared", node, hint)


def _is_one_card(type_: Type) -> bool:
    return type_ in (CARD, types.or_none(CARD), types.NONE)
