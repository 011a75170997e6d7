"""Noun phrases, and what can be said with them."""

from __future__ import annotations

from dataclasses import dataclass

from cardproof.wording import english

# Round a card's name, so that a page can draw it. `plain` takes them out.
CARD_MARK = "\x00"
_WHO = "the player who "
# In words. After a longer one, "'s" is hard to follow.
_LONGEST_OWNER = 3


@dataclass(frozen=True)
class Count:
    """How to say that there are so many: "seat 1 has", "card", " in hand"."""

    lead: str
    thing: str
    tail: str = ""
    # If the tail has a verb, which is another for one thing.
    tail_of_one: str | None = None

    def of(self, amount: str, relation: str = "") -> str:
        is_one = amount == "1"
        tail = self.tail_of_one if is_one and self.tail_of_one is not None else self.tail
        lead = (
            self.lead.replace("there are", "there is").replace("there have", "there has")
            if is_one
            else self.lead
        )
        if self.thing == "time" and is_one:
            return f"{lead} {relation}once{tail}"
        if self.thing == "time" and amount == "0" and not relation:
            return f"{lead.replace(' has happened', ' has not happened')}{tail}"
        if not self.thing:
            amount = "nothing" if amount == "0" and not relation else amount
            return f"{lead} {relation}{amount}{tail}"
        amount = "no" if amount == "0" and not relation else amount
        return f"{lead} {relation}{amount} {self.thing if is_one else english.plural(self.thing)}{tail}"


@dataclass(frozen=True)
class Noun:
    """A number may be a `count` of things. A zone may have a `holder`: "seat 1 has taken"."""

    text: str
    is_plural: bool = False
    count: Count | None = None
    holder: str = ""
    # Whether it is a sum or the like, which needs other words inside a longer one.
    is_compound: bool = False

    def __str__(self) -> str:
        return self.text

    @property
    def is_(self) -> str:
        return "are" if self.is_plural else "is"

    @property
    def has(self) -> str:
        return "have" if self.is_plural else "has"

    @property
    def deed(self) -> str | None:
        """Of "the player who has folded", "has folded"."""
        return self.text.removeprefix(_WHO) if self.text.startswith(_WHO) else None

    @property
    def inside(self) -> str:
        """Where a card of this zone or list is."""
        if self.text in ("the table", "the board"):
            return f"on {self}"
        return f"{'among' if self.is_plural else 'in'} {self}"

    def owning(self, thing: str) -> str:
        is_short = len(self.text.split()) <= _LONGEST_OWNER and not self.is_plural
        return f"{self.text}'s {thing}" if is_short else f"the {thing} of {self.text}"

    def is_none(self, holds: bool = True) -> str:
        if self.deed:
            return f"{'nobody' if holds else 'somebody'} {self.deed}"
        owner, possessive, thing = self.text.partition("'s ")
        if possessive:
            return f"{owner} has {f'no {thing}' if holds else english.with_article(thing)}"
        thing = self.text.removeprefix("the ")
        if thing == self.text or self.is_plural:
            return f"{self} {self.is_} {'' if holds else 'not '}none"
        return f"there is {f'no {thing}' if holds else english.with_article(thing)}"

    def size(self, thing: str = "card") -> Noun:
        """Of a zone or a list, whose items are such things."""
        things = self.text.removeprefix("the ")
        if not self.is_plural:
            return Noun(f"the number of {english.plural(thing)} {self.inside}", count=self.cards(thing))
        if things == self.text or "'s " in things:
            return Noun(f"the number of {self}", count=self.cards(thing))
        return Noun(f"the number of {things}", count=Count("there are", english.singular(things)))

    def cards(self, thing: str = "card", tail: str = "") -> Count:
        """How to say that this zone or list has so many."""
        if self.inside.startswith("on "):
            return Count("there are", thing, f" {self.inside}{tail}")
        if self.holder or not self.is_plural:
            return Count(self.holder or f"{self} has", thing, tail)
        return Count("there are", thing, f" among {self}{tail}")


def card(name: str) -> Noun:
    return Noun(f"{CARD_MARK}{name}{CARD_MARK}")


def seat(number: int) -> Noun:
    return Noun(f"seat {number}")


def plain(text: str) -> str:
    return text.replace(CARD_MARK, "")
