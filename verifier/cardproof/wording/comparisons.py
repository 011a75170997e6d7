"""The words for comparing two values, and for asking whether one is in a list."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from cardproof.check import types
from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.nouns import Noun
from cardproof.wording.scope import Clause, Scope

# Comparisons and expressions hold each other.
if TYPE_CHECKING:
    from cardproof.wording.expressions import Wording

OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = {"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_OF_NUMBERS = {
    "==": "",
    "!=": "not ",
    "<": "less than ",
    ">": "more than ",
    "<=": "at most ",
    ">=": "at least ",
}
_OF_COUNTS = {**_OF_NUMBERS, "<": "fewer than "}
_OF_OTHERS = {
    **_OF_NUMBERS,
    "<": "lower than ",
    ">": "higher than ",
    "<=": "no higher than ",
    ">=": "no lower than ",
}
_CHANGES = {
    "==": "not changed",
    "!=": "changed",
    "<": "fallen",
    ">": "risen",
    "<=": "not risen",
    ">=": "not fallen",
}


def related(left: Noun, operator: str, right: Noun) -> str:
    """Of two numbers."""
    amount, count = right.text, left.count
    if count and amount.isdigit():
        if (operator, amount) in (("!=", "0"), (">", "0")):
            operator, amount = (">=", "1") if count.thing else (">", "0")
        elif (operator, amount) in (("<=", "0"), ("<", "1")) and count.thing == "card":
            operator, amount = "==", "0"
        if operator != "!=":
            return count.of(amount, (_OF_COUNTS if count.thing else _OF_NUMBERS)[operator])
    if count and count.thing == "card" and operator == "==" and not count.lead.startswith("there"):
        return f"{count.lead} as many cards{count.tail} as {right}"
    return f"{left} {left.is_} {_OF_NUMBERS[operator]}{right}"


@dataclass(frozen=True)
class Comparisons:
    wording: Wording

    def compared(self, node: tree.Binary, operator: str, scope: Scope) -> Clause:
        left, right = node.left, node.right
        if is_old(left, right) or (self._is_written(left) and not self._is_written(right)):
            left, right, operator = right, left, MIRRORED[operator]
        wording, type_ = self.wording, self.wording.ruleset.types[left]
        if type_ == types.BOOL and operator in ("==", "!="):
            return self._equivalence(left, right, scope, operator == "==")
        first, second = wording.noun_in(left, scope), wording.noun_in(right, scope)
        if is_old(right, left):
            during = f" in {wording.lexicon.run(scope.since)}" if scope.since else ""
            return Clause(f"{first} {first.has} {_CHANGES[operator]}{during}")
        if operator in ("==", "!=") and (text := self._equality(left, right, scope, operator == "==")):
            return Clause(text)
        if type_ == types.NUMBER:
            return Clause(related(first, operator, second))
        return Clause(f"{first} {first.is_} {_OF_OTHERS[operator]}{second}")

    def membership(self, node: tree.Binary, scope: Scope, holds: bool) -> Clause:
        wording, listing, no = self.wording, node.right, "" if holds else "not "
        item, among = wording.noun_in(node.left, scope), wording.noun_in(listing, scope)
        if isinstance(listing, tree.Listing) and listing.items:
            options = [wording.noun_in(each, scope).text for each in listing.items]
            if (card := _card_of(node.left, "rank")) and all(map(self._is_written, listing.items)):
                item, options = wording.noun_in(card, scope), [*map(english.with_article, options)]
            return Clause(f"{item} {item.is_} {no}{english.listed(options, 'or')}")
        if ends := tree.range_ends(listing):
            low, high = (wording.noun_in(end, scope) for end in ends)
            return Clause(f"{item} {item.is_} {no}between {low} and {high}")
        if (
            isinstance(listing, tree.Name)
            and listing.text == "winners"
            and listing not in wording.ruleset.meanings
        ):
            return Clause(f"{item} {'wins' if holds else 'does not win'}")
        return Clause(f"{item} {item.is_} {no}{among.inside}")

    def _is_written(self, node: tree.Expression) -> bool:
        ruleset = self.wording.ruleset
        is_member = isinstance(node, tree.Name) and isinstance(ruleset.meanings.get(node), tree.Member)
        is_value = isinstance(node, tree.Number | tree.Card | tree.Nothing | tree.Truth | tree.Listing)
        return is_value or is_member or node in ruleset.option_words

    def _equivalence(
        self, left: tree.Expression, right: tree.Expression, scope: Scope, holds: bool
    ) -> Clause:
        if isinstance(right, tree.Truth):
            return self.wording.said(left, scope, right.value == holds)
        first, second = self.wording.said(left, scope), self.wording.said(right, scope, holds)
        return Clause(f"{first.text} exactly when {second.text}", "if")

    def _equality(
        self, left: tree.Expression, right: tree.Expression, scope: Scope, holds: bool
    ) -> str | None:
        """Where there is a better way to say it than with "is"."""
        wording, no = self.wording, "" if holds else "not "
        first, second = wording.noun_in(left, scope), wording.noun_in(right, scope)
        type_ = wording.ruleset.types[left]
        if isinstance(right, tree.Nothing) and right not in wording.ruleset.option_words:
            return first.is_none(holds)
        if first.deed and holds:
            return f"{second} {first.deed}"
        if isinstance(right, tree.Listing) and types.holds_cards(type_):
            if not right.items:
                return first.cards().of("0") if holds else first.cards().of("1", "at least ")
            if holds and not first.is_plural:
                return f"{first} has just {second}"
        if (card := _card_of(left, "rank")) and (self._is_written(right) or second.text.isalpha()):
            return f"{wording.noun_in(card, scope)} is {no}{english.with_article(second.text)}"
        for part in ("rank", "suit"):
            card, other = _card_of(left, part), _card_of(right, part)
            if card and other:
                same = f"of the same {part} as {wording.noun_in(other, scope)}"
                return f"{wording.noun_in(card, scope)} is {no}{same}"
            if card:
                of = "in" if part == "suit" and part not in second.text else "of"
                return f"{wording.noun_in(card, scope)} is {no}{of} {second}"
        if isinstance(left, tree.Binary) and left.operator == "mod" and second.text == "0":
            number, divisor = wording.noun_in(left.left, scope), wording.noun_in(left.right, scope)
            return (
                f"{number} {number.is_} {no}{'even' if divisor.text == '2' else f'a multiple of {divisor}'}"
            )
        return None


def is_old(node: tree.Expression, now: tree.Expression) -> bool:
    return (
        isinstance(node, tree.Call)
        and node.name.text == "old"
        and node.arguments[0].span.text == now.span.text
    )


def _card_of(node: tree.Expression, part: str) -> tree.Expression | None:
    return node.card if isinstance(node, tree.Attribute) and node.name.text == part else None
