"""The words for going through a list: every, some, how many, the best.

A bound name is first worded as a mark, a character that no ruleset's text has a use for. Where the marks end
up decides whether "every player" can stand in place of one, or needs a clause of its own.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cardproof.check import types
from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.nouns import Count, Noun
from cardproof.wording.scope import Clause, Scope

# Selectors and expressions hold each other.
if TYPE_CHECKING:
    from cardproof.wording.expressions import Wording

# Unicode keeps these 32 for a program's own use.
_MARKS = [chr(code) for code in range(0xFDD0, 0xFDF0)]
_LETTERS = "XYZWVU"


@dataclass(frozen=True)
class _Range:
    """What a bound name goes through: a `thing` in a `place`, "card" and " in the stock", `where` so."""

    mark: str
    thing: str
    place: str
    where: Clause | None
    # What later words call it: "that card", or "card X" if that could be another.
    again: str
    source: Noun
    is_player: bool

    @property
    def letter(self) -> str:
        return "" if self.again.startswith("that ") else f" {self.again[-1]}"

    def one(self, determiner: str, is_named: bool = False) -> str:
        is_named = is_named or self.letter in self.condition()
        return f"{determiner} {self.thing}{self.letter if is_named else ''}{self.place}{self.condition()}"

    def several(self) -> str:
        return f"{english.plural(self.thing)}{self.place}{self.condition(is_plural=True)}"

    def condition(self, is_plural: bool = False) -> str:
        if self.where is None:
            return ""
        parts, who = self.where.parts or (self.where.text,), "who" if self.is_player else "that"
        if all(part.startswith(f"{self.mark} ") and part.count(self.mark) == 1 for part in parts):
            predicates = [part.removeprefix(f"{self.mark} ") for part in parts]
            predicates = [*map(english.after_they, predicates)] if is_plural else predicates
            return f" {who} {english.listed(predicates, self.where.joint or 'and')}"
        if self.where.text.startswith(f"{self.mark}'s ") and not self.where.joint:
            return f" whose {self.recalled(self.where.text[len(self.mark) + 3 :])}"
        return f" for {'whom' if self.is_player else 'which'} {self.recalled(self.where.text)}"

    def recalled(self, text: str) -> str:
        if self.is_player and not self.letter and not any(m in text for m in _MARKS if m != self.mark):
            text = text.replace(f"{self.mark}'s ", "their ")
        return text.replace(self.mark, self.again)


@dataclass(frozen=True)
class Selectors:
    wording: Wording

    def quantified(self, listing: tree.Expression, scope: Scope, is_all: bool, holds: bool) -> Clause:
        """That all of the list's items, or some, are true; or with `holds` false, that they are false."""
        wording = self.wording
        if isinstance(listing, tree.Listing) and listing.items:
            items = [wording.said(item, scope, holds) for item in listing.items]
            return Clause.joined("and" if is_all else "or", items)
        if not isinstance(listing, tree.Selection):
            among = f"of {wording.noun_in(listing, scope)} is {'true' if holds else 'false'}"
            return Clause(f"{'each' if is_all else 'one'} {among}")
        ranges, inner = self._ranges(listing.bindings, scope)
        body = wording.said(listing.element, inner, holds)
        if len(ranges) == 1:
            is_negative = is_all and any(word in body.text for word in (" not ", " cannot "))
            said = wording.said(listing.element, inner, not holds) if is_negative else body
            determiner = "no" if is_negative else "every" if is_all else "some"
            if in_place := _in_place(ranges[0], determiner, said):
                return Clause(in_place, is_quantified=True)
        text = _leading(ranges, "every" if is_all else "some", body.text)
        return Clause(_recalled(ranges, text), "for", is_quantified=True)

    def count(self, listing: tree.Selection, scope: Scope) -> Noun:
        ranges, _ = self._ranges(listing.bindings, scope)
        if len(ranges) > 1:
            picks = english.listed(each.one("one", is_named=True) for each in ranges)
            return Noun(f"the number of ways to pick {_recalled(ranges, picks)}")
        (only,) = ranges
        tail = f"{only.place}{only.condition(is_plural=True)}"
        count = Count("there are", only.thing, tail, f"{only.place}{only.condition()}")
        return Noun(f"the number of {only.several()}", count=count)

    def folded(self, name: str, listing: tree.Selection, scope: Scope) -> Noun:
        """`name` is "total", "highest" or "lowest"."""
        ranges, inner = self._ranges(listing.bindings, scope)
        element, first = self.wording.noun_in(listing.element, inner), ranges[0]
        if len(ranges) == 1 and element.text.count(first.mark) == 1 and not element.is_compound:
            is_total, text = name == "total", element.text
            if text.startswith(f"{first.mark}'s "):
                whose = f"all {first.several()}" if is_total else first.one("any")
                return Noun(f"the {name} {text[len(first.mark) + 3 :]} of {whose}", element.is_plural)
            if text.startswith("the number of ") and not (first.place or first.where):
                whose = first.one("every" if is_total else "any")
                return Noun(f"the {name} {text.removeprefix('the ').replace(first.mark, whose)}")
        return Noun(f"the {name} of {self._each(listing, scope)}")

    def selection(self, listing: tree.Selection, scope: Scope) -> Noun:
        ranges, inner = self._ranges(listing.bindings, scope)
        if len(ranges) == 1 and self.wording.noun_in(listing.element, inner).text == ranges[0].mark:
            order = self._order(listing.bindings[0], ranges[0], inner)
            return Noun(f"the {ranges[0].several()}{f', starting with the {order}' if order else ''}", True)
        return Noun(f"the list of {self._each(listing, scope)}")

    def pick(self, node: tree.Pick | tree.Random | tree.Split, scope: Scope) -> Noun:
        (only,), inner = self._ranges((node.binding,), scope)
        order = self._order(node.binding, only, inner)
        if isinstance(node, tree.Random):
            return Noun(only.one("a random"))
        if isinstance(node, tree.Split):
            return Noun(
                f"the best choice of separate {only.several()}{f', for the {order}' if order else ''}"
            )
        return Noun(f"{only.one('the')} with the {order}" if order else only.one("the first"))

    def _each(self, listing: tree.Selection, scope: Scope) -> str:
        ranges, inner = self._ranges(listing.bindings, scope)
        element = self.wording.noun_in(listing.element, inner)
        if len(ranges) == 1 and element.text.count(ranges[0].mark) == 1 and not element.is_compound:
            every, is_last = ranges[0].one("every"), element.text.endswith(ranges[0].mark)
            if is_last or not (ranges[0].place or ranges[0].where):
                return element.text.replace(ranges[0].mark, every)
        each = english.listed(one.one("every", is_named=True) for one in ranges)
        text = element.text
        for one in ranges:
            text = text.replace(one.mark, one.again if one.letter else f"the {one.thing}")
        return f"{text}, for {_recalled(ranges, each)}"

    def _order(self, binding: tree.Binding, of: _Range, scope: Scope) -> str:
        keys = []
        for key in binding.keys:
            text = self.wording.noun_in(key.value, scope).text
            text = text.removeprefix(f"{of.mark}'s ").removesuffix(f" of {of.mark}").removeprefix("the ")
            if self.wording.ruleset.types[key.value] == types.BOOL:
                keys.append(f"{'worst' if key.lowest else 'best'} answer to {of.recalled(text)}")
            else:
                measure = "value" if text == of.mark else of.recalled(text)
                keys.append(f"{'lowest' if key.lowest else 'highest'} {measure}")
        return ", then the ".join(keys)

    def _ranges(self, bindings: tuple[tree.Binding, ...], scope: Scope) -> tuple[list[_Range], Scope]:
        ranges = []
        for binding in bindings:
            source = self.wording.noun_in(binding.source, scope)
            thing, place = self._thing(binding, source, scope)
            mark, clashes = _MARKS[len(scope.bound) % len(_MARKS)], scope.bound.count(thing)
            again = f"{thing} {_LETTERS[(clashes - 1) % len(_LETTERS)]}" if clashes else f"that {thing}"
            scope = replace(scope.naming({binding.name: Noun(mark)}), bound=(*scope.bound, thing))
            where = self.wording.said(binding.where, scope) if binding.where else None
            is_player = self.wording.ruleset.types[binding.name] == types.PLAYER
            ranges.append(_Range(mark, thing, place, where, again, source, is_player))
        return ranges, scope

    def _thing(self, binding: tree.Binding, source: Noun, scope: Scope) -> tuple[str, str]:
        wording, listing = self.wording, binding.source
        type_ = wording.ruleset.types[binding.name]
        sort = "group" if isinstance(type_, types.ListType) else wording.lexicon.sort(type_)
        if isinstance(listing, tree.Name) and isinstance(wording.ruleset.meanings.get(listing), tree.Kind):
            return sort, ""
        things = source.text.removeprefix("the ").removeprefix("all ")
        is_named_by_its_items = source.is_plural and things != source.text
        if is_named_by_its_items:
            first, space, rest = things.partition(" ")
            if english.ends_in_s(first):
                return english.singular(first), space + rest
        return sort, f" {source.inside}"


def _in_place(of: _Range, determiner: str, body: Clause) -> str | None:
    """The clause with "every player" as its subject, if that reads well and cannot be misread."""
    subject = f"{of.mark} "
    if (
        body.parts
        and not body.is_quantified
        and all(part.startswith(subject) and "," not in part for part in body.parts)
    ):
        if determiner != "some" and "not " in body.text:
            return None
        body = Clause(
            subject + english.listed((part.removeprefix(subject) for part in body.parts), body.joint)
        )
    if body.joint or body.is_quantified or of.letter or of.mark not in body.text:
        return None
    before, _, rest = body.text.partition(of.mark)
    is_bare = not of.place and not of.where
    if before and not (
        before.startswith("the ") and before.endswith(" of ") and is_bare and determiner != "no"
    ):
        return None
    if not rest.startswith("'s "):
        return f"{before}{of.one(determiner)}{of.recalled(rest)}"
    thing, has, amount = rest.removeprefix("'s ").partition(" has ")
    if is_bare and of.thing == "player" and has and " " not in thing and of.mark not in amount and not before:
        return f"{determiner} {thing} has {amount}"
    return f"{before}{of.one(determiner)}{of.recalled(rest)}" if is_bare else None


def _leading(ranges: list[_Range], determiner: str, body: str) -> str:
    return f"for {english.listed(one.one(determiner, is_named=True) for one in ranges)}, {body}"


def _recalled(ranges: list[_Range], text: str) -> str:
    """With several players about, "their" could be anyone's."""
    if len(ranges) == 1:
        return ranges[0].recalled(text)
    for one in ranges:
        text = text.replace(one.mark, one.again)
    return text
