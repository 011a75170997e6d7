"""Groups of cards in the exact encoding: a Boolean for each card, and the cards by name where they are few.

Among terms a group goes by its `token`, which is never put to a solver.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from math import comb

from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, WORD_BITS, Expr, Op
from cardproof.prove.kernel.exact.circuit import Circuit
from cardproof.prove.kernel.exact.layouts import Layout, Listing, Pack
from cardproof.prove.kernel.exact.orders import Column, lowest_present, member


class Group:
    """If play gets here, it has at `most` so many cards. A listed card means nothing unless it is there."""

    def __init__(self, pack: Pack, most: float, within: Sequence[Group] = ()) -> None:
        # If there are any, these groups have all its cards between them.
        self._within = within
        self.pack, self.circuit, self.most = pack, pack.circuit, int(max(min(most, pack.cards), 0))

    @cached_property
    def token(self) -> Expr:
        token = self.circuit.unknown("group", 0, INFINITY)
        self.pack.groups[token] = self
        return token

    @cached_property
    def column(self) -> Column:
        """For each card, whether it is in the group."""
        return self._column()

    @cached_property
    def size(self) -> Expr:
        return self._size()

    @cached_property
    def listing(self) -> Listing | None:
        """Its cards by name, in any order. None if they may be many."""
        return self._listing()

    @cached_property
    def ascending(self) -> Listing:
        """Its cards from the lowest: by name, unless there are no more that it may hold than that."""
        own = self._ascending()
        if own is not None:
            return own
        if len(self.possible) <= self.most:
            return self.possible
        found = lowest_present(self.circuit, self.column, self.most)
        if not self.size.is_const:
            return tuple(found)
        return tuple((b.TRUE, card) for _, card in found[: self.size.data])

    @property
    def possible(self) -> Listing:
        """Each card of the pack that it may hold."""
        return tuple((x, b.const(card)) for card, x in enumerate(self.column) if x is not b.FALSE)

    @property
    def members(self) -> Listing:
        return self.possible if self.listing is None else self.listing

    def holds(self, card: Expr) -> Expr:
        return member(self.column, self.pack.is_card(card))

    def zones_in(self, layout: Layout) -> set[int]:
        """Those in which its cards may lie."""
        if not self._within:
            return set(self.pack.zones if self.most else ())
        return {zone for group in self._within for zone in group.zones_in(layout)}

    def is_apart_from(self, _other: Group) -> bool:
        """Whether it is plain that they share no card."""
        return False

    def _column(self) -> Column:
        rows = [[b.and_(is_here, x) for x in self.pack.is_card(card)] for is_here, card in self.members]
        return tuple(b.or_(*(row[card] for row in rows)) for card in range(self.pack.cards))

    def _size(self) -> Expr:
        return b.add(*(is_here for is_here, _ in self.members))

    def _listing(self) -> Listing | None:
        return self.ascending if self.most <= self.pack.named else None

    def _ascending(self) -> Listing | None:
        return None


class ByCard(Group):
    """One whose `column` is worked out when it is first asked for."""

    def __init__(
        self, pack: Pack, most: float, column: Callable[[], Column], within: Sequence[Group] = ()
    ) -> None:
        super().__init__(pack, most, within)
        self._make_column = column

    def _column(self) -> Column:
        return self._make_column()

    def _size(self) -> Expr:
        return b.add(*self.column)


class ByName(Group):
    """No two cards that are there are the same."""

    def __init__(
        self, pack: Pack, entries: Listing, is_ascending: bool, within: Sequence[Group] = ()
    ) -> None:
        self._entries = tuple(entry for entry in entries if entry[0] is not b.FALSE)
        self._is_ascending = is_ascending or len(self._entries) < 2
        super().__init__(pack, len(self._entries), within)

    @classmethod
    def of(cls, pack: Pack, cards: Sequence[Expr]) -> ByName:
        """The cards may be none, or the same."""
        circuit, entries = pack.circuit, []
        for index, card in enumerate(cards):
            is_repeated = b.or_(*(circuit.equal(card, earlier) for earlier in cards[:index]))
            entries.append((b.and_(circuit.at_most(b.ZERO, card), b.not_(is_repeated)), card))
        return cls(pack, tuple(entries), is_ascending=False)

    def holds(self, card: Expr) -> Expr:
        return b.or_(*(b.and_(is_here, self.circuit.is_same(own, card)) for is_here, own in self._entries))

    def is_apart_from(self, other: Group) -> bool:
        return all(other.holds(card) is b.FALSE for _, card in self._entries)

    def _listing(self) -> Listing:
        return self._entries

    def _ascending(self) -> Listing | None:
        return self._entries if self._is_ascending else None


class InZone(Group):
    """All the cards of a zone, as they lie in one layout."""

    def __init__(self, layout: Layout, zone: int) -> None:
        super().__init__(layout.pack, layout.circuit.highest(layout.size(zone)))
        self._layout, self._zone = layout, zone

    def holds(self, card: Expr) -> Expr:
        return self._layout.holds(self._zone, card)

    def zones_in(self, layout: Layout) -> set[int]:
        return {self._zone} if layout.column(self._zone) == self.column else super().zones_in(layout)

    def is_apart_from(self, other: Group) -> bool:
        return isinstance(other, InZone) and other._layout is self._layout and other._zone != self._zone

    def _column(self) -> Column:
        return self._layout.column(self._zone)

    def _size(self) -> Expr:
        return self._layout.size(self._zone)


class Either(Group):
    """The group whose guard holds. Exactly one must."""

    def __init__(self, options: Sequence[tuple[Expr, Group]]) -> None:
        self._guards, self._groups = [guard for guard, _ in options], [group for _, group in options]
        super().__init__(options[0][1].pack, max(group.most for group in self._groups), self._groups)

    def _among(self, terms: Sequence[Expr]) -> Expr:
        return self.circuit.among(list(zip(self._guards, terms, strict=True)))

    def holds(self, card: Expr) -> Expr:
        return self._among([group.holds(card) for group in self._groups])

    def is_apart_from(self, other: Group) -> bool:
        return all(are_apart(group, other) for group in self._groups)

    def _column(self) -> Column:
        return tuple(map(self._among, zip(*(group.column for group in self._groups), strict=True)))

    def _size(self) -> Expr:
        return self._among([group.size for group in self._groups])

    def _ascending(self) -> Listing | None:
        listings = [found for group in self._groups if (found := group._ascending()) is not None]
        if len(listings) < len(self._groups) or max(map(len, listings)) > self.pack.named:
            return None
        return either_listing(self.circuit, list(zip(self._guards, listings, strict=True)))


def either(options: Sequence[tuple[Expr, Group]]) -> Group:
    possible = [option for option in options if option[0] is not b.FALSE]
    return possible[0][1] if len(possible) == 1 else Either(possible)


def empty(pack: Pack) -> Group:
    return ByName(pack, (), is_ascending=True)


def first(pack: Pack, options: Sequence[tuple[Expr, Group]]) -> Group:
    """The group of the first guard that holds, or else no cards."""
    exclusive, none_yet = [], b.TRUE
    for guard, group in options:
        exclusive.append((b.and_(none_yet, guard), group))
        none_yet = b.and_(none_yet, b.not_(guard))
    return either([*exclusive, (none_yet, empty(pack))])


def either_listing(circuit: Circuit, listings: list[tuple[Expr, Listing]]) -> Listing:
    """The listing whose guard holds. Exactly one must."""
    longest = max((listing for _, listing in listings), key=len)
    found = []
    for place, (_, filler) in enumerate(longest):
        row = [(guard, own[place] if place < len(own) else (b.FALSE, filler)) for guard, own in listings]
        is_here = circuit.among([(guard, entry[0]) for guard, entry in row])
        found.append((is_here, circuit.among([(guard, entry[1]) for guard, entry in row])))
    return tuple(found)


def are_apart(first: Group, second: Group) -> bool:
    return first.is_apart_from(second) or second.is_apart_from(first)


class Union(Group):
    def __init__(self, parts: Sequence[Group]) -> None:
        super().__init__(parts[0].pack, sum(part.most for part in parts), parts)
        self._parts = parts

    def holds(self, card: Expr) -> Expr:
        return b.or_(*(part.holds(card) for part in self._parts))

    def _column(self) -> Column:
        return tuple(b.or_(*ways) for ways in zip(*(part.column for part in self._parts), strict=True))

    def _size(self) -> Expr:
        if all(are_apart(*pair) for pair in combinations(self._parts, 2)):
            return b.add(*(part.size for part in self._parts))
        return b.add(*self.column)


def union(pack: Pack, parts: Sequence[Group]) -> Group:
    """Cards that have names keep them. Others are named afresh and in order, which suits a solver best."""
    if not all(isinstance(part, ByName) for part in parts):
        return Union(parts)
    entries: list[tuple[Expr, Expr]] = []
    for part in parts:
        earlier = ByName(pack, tuple(entries), is_ascending=False)
        entries += [(b.and_(is_here, b.not_(earlier.holds(card))), card) for is_here, card in part.members]
    is_below = pack.circuit.is_plainly_below
    entries = [entry for entry in entries if entry[0] is not b.FALSE]
    in_order = sorted(entries, key=lambda entry: sum(is_below(card, entry[1]) for _, card in entries))
    return ByName(pack, tuple(in_order), all(is_below(x[1], y[1]) for x, y in pairwise(in_order)), parts)


def selected(whole: Group, test: Callable[[Expr], Expr]) -> Group:
    """The cards that pass the test."""
    if whole.listing is not None:
        entries = tuple((b.and_(is_here, test(card)), card) for is_here, card in whole.listing)
        return ByName(whole.pack, entries, not isinstance(whole, ByName) or whole._is_ascending, [whole])
    column = tuple(x if x is b.FALSE else b.and_(x, test(b.const(n))) for n, x in enumerate(whole.column))
    return ByCard(whole.pack, whole.most, lambda: column, [whole])


def some_part(whole: Group, most: float) -> Group:
    """Any of its subsets. That it has at `most` so many cards is for the caller to see to."""
    part = selected(whole, lambda _: whole.circuit.flag("in_group"))
    return (
        part
        if isinstance(part, ByName)
        else ByCard(whole.pack, min(most, whole.most), lambda: part.column, [whole])
    )


def subsets(whole: Group, sizes: range, limit: int) -> list[tuple[Expr, Group]] | None:
    """Each that it may have, in their order, with the condition that it does. None if they are too many."""

    def count(cards: int) -> int:
        return sum(comb(cards, size) for size in sizes)

    if count(whole.most) > limit and count(len(whole.possible)) > limit:
        return None
    listing = whole.ascending if count(whole.most) <= limit else whole.possible
    if count(len(listing)) > limit:
        return None
    return [
        (
            b.and_(*(x for x, _ in own)),
            ByName(whole.pack, tuple((b.TRUE, card) for _, card in own), True, [whole]),
        )
        for size in sizes
        for own in combinations(listing, size)
    ]


def word(group: Group, e: Expr) -> Expr:
    """The term for `e`, which is a WORD of that group."""
    term, first = group.circuit.unknown("word", e.low, e.high), e.data[0] * WORD_BITS
    group.pack.words[term] = group, e.data[0]
    group.circuit.spell_out(
        term, lambda: b.linear((1 << bit, x) for bit, x in enumerate(group.column[first : first + WORD_BITS]))
    )
    return term


def stored(pack: Pack, words: tuple[Expr, ...], most: int) -> Group:
    """The group that these words were taken from. Of a word from before the window, any cards."""
    if merged := next((each for each in words if each.op is Op.ITE), None):
        condition = merged.args[0]
        then, otherwise = (
            tuple(x.args[side] if x.op is Op.ITE and x.args[0] is condition else x for x in words)
            for side in (1, 2)
        )
        return either(
            [(condition, stored(pack, then, most)), (b.not_(condition), stored(pack, otherwise, most))]
        )
    origins = [pack.words.get(each) for each in words]
    if origins[0] and origins == [(origins[0][0], index) for index in range(len(words))]:
        return origins[0][0]

    def holds(card: int) -> Expr:
        own, bit = words[card // WORD_BITS], card % WORD_BITS
        return b.const(own.data >> bit & 1) if own.is_const else pack.circuit.bit_of(own, bit)

    is_empty = all(each is b.ZERO for each in words)
    return ByCard(pack, 0 if is_empty else most, lambda: tuple(map(holds, range(pack.cards))))
