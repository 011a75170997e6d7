"""Symbolic execution of a race. It gives two formulas over the unknowns: is a reading taken, and is it true?

Cards move as tokens. Where the way on depends on an unknown, each way is followed under its condition. A way
that no deal takes does no harm, since its condition is never met.

At a choice, every move that may be legal is followed, and all must give the very same formulas. Then those
hold whatever the players choose, even if they can see every card. No way may go round in a circle, so nobody
can put the reading off for ever.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple, assert_never

from cardproof.engine.stepping.looks import gathers_for_a_shuffle
from cardproof.ir import build as b
from cardproof.ir import dataflow
from cardproof.ir import program as ir
from cardproof.ir.card_sets import has_enough
from cardproof.ir.evaluation import settled
from cardproof.ir.expr import DECK, Expr, Op, subexpressions
from cardproof.prove.kernel.odds.last_chance import LastChance
from cardproof.prove.kernel.odds.race import GaveUp, Race
from cardproof.prove.kernel.odds.terms import Terms, Zones
from cardproof.prove.kernel.odds.unknowns import Pool, Unknowns

# Nodes passed and moves tried, in all the walks for one claim. That is some seconds' work.
_MOST_WORK = 80_000
# Laps, choices and cases on one way. A loop that takes more probably has no bound.
_MOST_DEPTH = 500
_MOST_CASES = 1_000


class Formulas(NamedTuple):
    """`holds` means nothing unless `reached`."""

    reached: Expr
    holds: Expr


_NEVER = Formulas(b.FALSE, b.FALSE)


@dataclass(frozen=True)
class Position:
    """A set's tokens are sorted. `assumed` has the cases taken, and `draws` the nodes of luck passed."""

    at: int
    slots: tuple[Expr, ...]
    zones: Zones
    assumed: Mapping[Expr, int]
    draws: tuple[int, ...]


@dataclass
class NeedsSlot(Exception):
    """The walk was given an `Op.UNKNOWN` for this slot, and depends on it."""

    slot: int


@dataclass
class _NeedsCases(Exception):
    subject: Expr


class Walk:
    """Once chance has acted, it stops at the nodes in `horizon` as if no reading would follow."""

    def __init__(self, race: Race, horizon: frozenset[int], on_pause: Callable[[], None]) -> None:
        self._race, self._program, self._horizon, self._on_pause = race, race.program, horizon, on_pause
        self.unknowns = Unknowns(race.program.cards)
        self._last_chance = LastChance(race)
        # Those at which it has stopped.
        self.stops: set[int] = set()
        self._live = [sorted(slots) for slots in dataflow.live_slots(race.program, for_claims=True)]
        self._piles = frozenset(number for number, zone in enumerate(race.program.zones) if zone.ordered)
        self._pack = tuple(map(b.const, range(race.program.cards)))
        # None while the position is being worked on.
        self._known: dict[Hashable, Formulas | None] = {}
        self._work = self._depth = 0

    def formulas(self, at: int, slots: Sequence[Expr], zone: int) -> Formulas:
        """From a node where the whole pack lies in order in that zone."""
        zones = tuple(self._pack if n == zone else () for n in range(len(self._program.zones)))
        found = self._from(Position(at, tuple(slots), zones, {}, ()))
        _require_known(*found)
        return found

    def _spend(self) -> None:
        self._on_pause()
        self._work += 1
        if self._work > _MOST_WORK or self._depth > _MOST_DEPTH:
            raise GaveUp

    def _from(self, position: Position) -> Formulas:
        values = tuple(position.slots[slot] for slot in self._live[position.at])
        key = position.at, values, position.zones, frozenset(position.assumed.items()), position.draws
        if key not in self._known:
            self._known[key] = None
            self._depth += 1
            try:
                self._known[key] = self._run(position)
            except NeedsSlot:
                del self._known[key]
                raise
            finally:
                self._depth -= 1
        if (found := self._known[key]) is None:
            raise GaveUp
        return found

    def _run(self, position: Position) -> Formulas:
        while position.at in self._race.undecided:
            self._spend()
            if position.at in self._race.resumes and self._last_chance.has_passed(
                position.at, position.slots
            ):
                break
            if position.draws and position.at in self._horizon:
                self.stops.add(position.at)
                break
            try:
                after = self._step(position)
            except _NeedsCases as needed:
                return self._by_cases(position, needed.subject)
            if isinstance(after, Formulas):
                return after
            if isinstance(self._program.nodes[after.at], ir.Choose | ir.Head):
                return self._from(after)
            position = after
        return _NEVER

    def _by_cases(self, position: Position, subject: Expr) -> Formulas:
        if subject.high - subject.low > _MOST_CASES:
            raise GaveUp
        cases = (replace(position, assumed={**position.assumed, subject: value}) for value in subject.values)
        return _joined(subject, [*map(self._from, cases)])

    def _value(self, position: Position, e: Expr) -> int:
        """Raises `_NeedsCases` if the position leaves it open."""
        if e.is_const:
            return int(e.data)
        if e in position.assumed:
            return position.assumed[e]
        _require_known(e)
        if (known := settled(e)).is_const:
            return int(known.data)
        inner = e.args[0] if e.op in (Op.TABLE, Op.LINEAR, Op.NOT) and len(e.args) == 1 else None
        # A seat is worth knowing for itself, since it picks several zones.
        if inner and inner.high - inner.low <= e.high - e.low:
            return int(b.rebuild(e, [b.const(self._value(position, inner))]).data)
        raise _NeedsCases(e)

    def _step(self, position: Position) -> Position | Formulas:
        node = self._program.nodes[position.at]
        terms = Terms(self.unknowns, position.slots, position.zones, self._piles)
        match node:
            case ir.End():
                return Formulas(b.TRUE, b.const(position.at == self._race.hit))
            case ir.Fail():
                return _NEVER
            case ir.Branch() if node.then == self._race.hit:
                return Formulas(b.TRUE, terms(node.condition))
            case ir.Branch():
                holds = self._value(position, terms(node.condition))
                return replace(position, at=node.then if holds else node.otherwise)
            case ir.Choose():
                return (self._draw if node.is_chance else self._choose)(position, node, terms)
            case ir.Assign():
                return replace(position, at=node.next, slots=_assigned(position.slots, node, terms))
            case ir.MoveCard():
                token = self._token(position, terms(node.card), terms)
                return self._moved(position, node, [token], terms)
            case ir.MoveAll():
                return self._move_all(position, node, terms)
            case ir.Deal():
                return self._deal(position, node, terms)
            case ir.Shuffle():
                return self._shuffle(position, node, terms)
            case ir.Show() | ir.Tell() | ir.Mark() | ir.Head() | ir.Probe():
                return replace(position, at=node.next)
            case _:
                assert_never(node)

    # ---- Cards

    def _zone(self, position: Position, zone: Expr, terms: Terms) -> int:
        """It can be out of bounds only in a case that no deal fits."""
        return int(min(max(self._value(position, terms(zone)), zone.low), zone.high))

    def _token(self, position: Position, card: Expr, terms: Terms) -> Expr:
        """The token under which a card lies now. Lowering has seen to it that it is not NONE."""
        tokens: Sequence[Expr] = [token for zone in position.zones for token in zone]
        if card in tokens:
            return card
        if card.op is Op.ITE:
            return self._token(position, card.args[1 if self._value(position, card.args[0]) else 2], terms)
        if card.op is Op.BEST and (among := self.unknowns.members(card.args[0])) and {*among} <= {*tokens}:
            tokens = among
        return next((t for t in tokens[:-1] if self._value(position, terms.equal(card, t))), tokens[-1])

    def _moved(
        self, position: Position, node: ir.MoveCard | ir.MoveAll, tokens: Sequence[Expr], terms: Terms
    ) -> Position:
        target, moving = self._zone(position, node.target, terms), set(tokens)
        zones = [[token for token in zone if token not in moving] for zone in position.zones]
        zones[target] = [*zones[target], *tokens] if node.under else [*tokens, *zones[target]]
        return self._placed(position, node, zones)

    def _placed(self, position: Position, node: ir.Effect, zones: Sequence[Sequence[Expr]]) -> Position:
        tidy = (zone if n in self._piles else sorted(zone, key=_number) for n, zone in enumerate(zones))
        return replace(position, at=node.next, zones=tuple(map(tuple, tidy)))

    def _move_all(self, position: Position, node: ir.MoveAll, terms: Terms) -> Position:
        binder, condition = node.cards.binder, node.cards.condition
        source, target = (self._zone(position, zone, terms) for zone in (binder.source, node.target))
        among = [t for zone in position.zones for t in zone] if source == DECK else position.zones[source]
        tokens = [t for t in among if self._value(position, terms.binding(binder.item, t)(condition))]
        if source in self._piles or target not in self._piles or len(tokens) <= 1:
            return self._moved(position, node, tokens, terms)
        # They go onto the pile in the order of the pack.
        if len(tokens) == len(self._pack):
            return self._placed(
                position, node, [self._pack if n == target else () for n in range(len(position.zones))]
            )
        if all(token.is_const for token in tokens) or gathers_for_a_shuffle(self._program.nodes, node):
            return self._moved(position, node, sorted(tokens, key=_number), terms)
        raise GaveUp

    def _deal(self, position: Position, node: ir.Deal, terms: Terms) -> Position:
        source, count = self._zone(position, node.source, terms), self._value(position, terms(node.count))
        dealt_to = [zone for condition, zone in node.targets if self._value(position, terms(condition))]
        targets = [self._zone(position, zone, terms) for zone in dealt_to]
        zones = [list(zone) for zone in position.zones]
        if not 0 <= count * len(targets) <= len(zones[source]):
            raise GaveUp
        for target in targets * count:
            zones[target].append(zones[source].pop(0))
        return self._placed(position, node, zones)

    def _shuffle(self, position: Position, node: ir.Shuffle, terms: Terms) -> Position:
        zone, zones = self._zone(position, node.zone, terms), list(position.zones)
        if len(zones[zone]) <= 1:
            return replace(position, at=node.next)
        tokens = self._pack if len(zones[zone]) == len(self._pack) else zones[zone]
        # Deal after deal is for the caller to reason about.
        if position.at in position.draws or not all(token.is_const for token in tokens):
            raise GaveUp
        zones[zone] = self.unknowns.places(Pool(len(position.draws), frozenset(t.data for t in tokens)))
        return replace(self._placed(position, node, zones), draws=(*position.draws, position.at))

    # ---- Choices

    def _moves(self, position: Position, offer: ir.Offer, terms: Terms) -> list[tuple[Expr, Position]]:
        """Each with what it needs to be legal. An `if able` leaves some move, and so is passed over."""
        found = []
        musts = [offer.condition, *(duty.condition for duty in offer.duties if not duty.if_able)]
        for inner in self._bindings(position, offer.binders, terms):
            self._spend()
            if (is_legal := b.and_(*map(inner, musts))) is not b.FALSE:
                slots = list(position.slots)
                for argument in offer.arguments:
                    slots[argument.slot] = inner(argument.value)
                found.append((is_legal, replace(position, at=offer.next, slots=tuple(slots))))
        return found

    def _bindings(self, position: Position, binders: Sequence[ir.Binder], terms: Terms) -> Iterator[Terms]:
        if not binders:
            yield terms
            return
        for value in self._items(position, terms.source(binders[0].source)):
            yield from self._bindings(position, binders[1:], terms.binding(binders[0].item, value))

    def _items(self, position: Position, source: Expr) -> Iterator[Expr]:
        if source.op is Op.ITE:
            return self._items(position, source.args[1 if self._value(position, source.args[0]) else 2])
        if source.op is Op.RANGE:
            low, high = (self._value(position, end) for end in source.args)
            return map(b.const, range(low, high + 1))
        if source.op is Op.SUBSETS:
            among = list(self._items(position, source.args[0]))
            least, most = (self._value(position, end) for end in source.args[1:])
            sizes = range(max(least, 0), min(most, len(among)) + 1)
            return (b.group(part, len(self._pack)) for size in sizes for part in combinations(among, size))
        if source is not b.WHOLE_DECK and self.unknowns.members(source) is None:
            raise GaveUp
        return iter(self._pack if source is b.WHOLE_DECK else source.args)

    def _draw(self, position: Position, node: ir.Choose, terms: Terms) -> Position | Formulas:
        if any(offer.duties for offer in node.offers):
            raise GaveUp
        moves = [move for offer in node.offers for move in self._moves(position, offer, terms)]
        ways = [after for is_legal, after in moves if self._value(position, is_legal)]
        if len(ways) <= 1:
            return ways[0] if ways else replace(position, at=node.stuck)
        die, draws = self.unknowns.die(len(position.draws), len(ways)), (*position.draws, position.at)
        return _joined(die, [self._from(replace(way, draws=draws)) for way in ways])

    def _choose(self, position: Position, node: ir.Choose, terms: Terms) -> Formulas:
        moves = {offer: self._moves(position, offer, terms) for offer in node.offers}
        ways = [after for own in moves.values() for _, after in own]
        found = set()
        try:
            for way in ways:
                found.add(self._from(way))
                if len(found) > 1:
                    raise GaveUp
        except GaveUp as problem:
            if problem.choice is None and len(ways) > 1:
                raise GaveUp(position.at) from None
            raise
        can_move = b.or_(*(self._has_a_move(offer, own, terms) for offer, own in moves.items()))
        if can_move is b.TRUE and found:
            return found.pop()
        stuck = self._from(replace(position, at=node.stuck))
        return _either(can_move, found.pop(), stuck) if found else stuck

    def _has_a_move(self, offer: ir.Offer, moves: list[tuple[Expr, Position]], terms: Terms) -> Expr:
        is_free = offer.binders and all(duty.if_able for duty in offer.duties)
        enough = has_enough(offer.binders, offer.condition, len(self._pack)) if is_free else None
        return b.or_(*(is_legal for is_legal, _ in moves)) if enough is None else terms(enough)


def _assigned(slots: Sequence[Expr], node: ir.Assign, terms: Terms) -> tuple[Expr, ...]:
    after = list(slots)
    for target, value in node.changes:
        address = terms(target)
        for slot in address.values if address.is_const else target.values:
            after[slot] = b.ite(b.equal(address, b.const(slot)), terms(value), after[slot])
    return tuple(after)


def _number(token: Expr) -> tuple[bool, int]:
    return token.is_const, token.data if token.is_const else token.args[0].data


def _either(condition: Expr, then: Formulas, otherwise: Formulas) -> Formulas:
    reached = b.ite(condition, then.reached, otherwise.reached)
    if b.FALSE in (then.reached, otherwise.reached):
        return Formulas(reached, otherwise.holds if then.reached is b.FALSE else then.holds)
    return Formulas(reached, b.ite(condition, then.holds, otherwise.holds))


def _joined(subject: Expr, cases: Sequence[Formulas]) -> Formulas:
    """One case for each value of the subject."""
    found = cases[0]
    for value, case in zip(subject.values[1:], cases[1:], strict=True):
        found = _either(b.equal(subject, b.const(value)), case, found)
    return found


def _require_known(*formulas: Expr) -> None:
    for e in subexpressions(formulas):
        if e.op is Op.UNKNOWN:
            raise NeedsSlot(int(e.data[0]))
