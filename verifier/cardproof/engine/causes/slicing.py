"""A backward dynamic slice (Korel and Laski; Agrawal and Horgan) of one game.

A value depends on the last changes to what it reads (data), and a change on the test that let it happen
(control). Only the parts that decide a value count as read: one false conjunct, or the branch that was
taken. The whole slice of a card game is nearly the whole game, so each change has a distance, as in thin
slicing (Sridharan, Fink and Bodik): the number of steps to another variable or zone that lead to it. An
account tells the nearest.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cardproof.check import types
from cardproof.engine.causes.history import History, Instant
from cardproof.engine.machine import Machine
from cardproof.engine.stepping.looks import gathers_the_pack
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, Expr, Op
from cardproof.ir.lower.emitter import Origin
from cardproof.syntax import tree

_EVERY_CARD = -1
# The search stops at this distance, and after so many changes.
FURTHEST, _MOST_CHANGES = 2, 600


@dataclass(frozen=True)
class Variable:
    slot: int


@dataclass(frozen=True)
class Cards:
    """Which of the cards in the mask lie in the zone."""

    zone: int
    mask: int = _EVERY_CARD


Location = Variable | Cards


@dataclass(frozen=True)
class Change:
    instant: Instant
    location: Location
    distance: int


def is_a_role(slot: ir.Slot) -> bool:
    """Such as whose turn or lead it is. That bears on everything, and the lines about it name the seat."""
    return slot.type == types.PLAYER and slot.name == slot.family


def locations(terms: Iterable[Expr], machine: Machine) -> list[Location]:
    """What the terms read in this position."""
    found: dict[Location, None] = {}
    seen: set[Expr] = set()
    pending = list(terms)
    while pending:
        term = pending.pop()
        if term not in seen and not term.is_const:
            seen.add(term)
            found.update(dict.fromkeys(_read_by(term, machine)))
            pending += _deciding(term, machine)
    return list(found)


def _deciding(term: Expr, machine: Machine) -> list[Expr]:
    is_a_count = term.op is Op.LINEAR and all(part.op in (Op.EQ, Op.LE, Op.NOT, Op.AND) for part in term.args)
    if term.free or not (is_a_count or term.op in (Op.AND, Op.OR, Op.ITE)):
        return list(term.args)
    if term.op is Op.ITE:
        return [term.args[0], term.args[1 if machine.evaluate(term.args[0])[0] else 2]]
    values, settles = machine.evaluate(*term.args), term.op is not Op.AND
    decisive = [part for part, value in zip(term.args, values, strict=True) if bool(value) == settles]
    return (decisive if is_a_count else decisive[:1]) or list(term.args)


def _read_by(term: Expr, machine: Machine) -> Iterator[Location]:
    if not term.args:
        return
    first = term.args[0]
    if term.op is Op.LOAD:
        yield from map(Variable, first.values if first.free else machine.evaluate(first))
    elif term.op in (Op.ZONE_OF, Op.POSITION, Op.AT) and not term.free:
        (card,) = machine.evaluate(term if term.op is Op.AT else first)
        if card != NONE:
            yield Cards(machine.zone_of[card], 1 << card)
    elif term.op in (Op.SIZE, Op.AT, *FOLDS) and first.is_zone:
        body, mask = term.args[-1], _EVERY_CARD
        if term.op is Op.SUM and body.op is Op.TABLE and body.args[0] is term.data[0]:
            mask = sum(
                1 << card for card, weight in zip(body.args[0].values, body.data, strict=True) if weight
            )
        yield from (Cards(zone, mask) for zone in (first.values if first.free else machine.evaluate(first)))


def control_of(
    history: History, instant: Instant, is_own_test: bool = False
) -> tuple[Instant, Origin, tree.Expression] | None:
    """The nearest `if` or `where` that let this happen, unless a choice or a loop comes between.

    With `is_own_test`, the instant may be that test itself.
    """
    origin = history.origin(instant)
    if is_own_test:
        instant = history.after(instant)
    elif origin:
        origin = origin.outer
    while origin and not isinstance(origin.source, tree.Chooses | tree.Together | tree.While):
        source = origin.source
        test = (
            source.condition
            if isinstance(source, tree.If)
            else source.where
            if isinstance(source, tree.Binding)
            else None
        )
        if test and history.is_tested(origin):
            tested = (each for each in history.before(instant) if history.origin(each) is origin)
            if branch := next((each for each in tested if isinstance(history.node(each), ir.Branch)), None):
                return branch, origin, test
        origin = origin.outer
    return None


class Slice:
    def __init__(
        self,
        history: History,
        instant: Instant,
        terms: Iterable[Expr],
        horizon: int = 0,
        scene: Iterable[Expr] = (),
    ) -> None:
        """What the terms read themselves is followed back only to the time `horizon`.

        Of what sets the `scene`, only the last change to each variable is wanted.
        """
        self._history, self._horizon = history, horizon
        self._found: dict[tuple[int, Location], Change] = {}
        self._asked: set[tuple[int, Location]] = set()
        self._pending: deque[Change] = deque()
        self._follow(instant, terms, 0)
        while self._pending and len(self._found) < _MOST_CHANGES:
            wanted = self._pending.popleft()
            if (key := (wanted.instant.time, wanted.location)) not in self._asked:
                self._asked.add(key)
                if isinstance(wanted.location, Variable):
                    self._variable(wanted, wanted.location.slot)
                else:
                    self._cards(wanted, wanted.location)
        for location in locations(scene, instant.machine):
            if isinstance(location, Variable):
                self._last_change(Change(instant, location, 0), location.slot)

    @property
    def changes(self) -> list[Change]:
        """In the order of play."""
        return sorted(self._found.values(), key=lambda change: change.instant.time)

    def _follow(
        self, instant: Instant, terms: Iterable[Expr], distance: int, own: Location | None = None
    ) -> None:
        """A breadth-first search in which a step to the same location, `own`, is free."""
        for location in locations(terms, instant.machine):
            if location == own:
                self._pending.appendleft(Change(instant, location, distance - 1))
            elif distance <= FURTHEST:
                self._pending.append(Change(instant, location, distance))

    def _earlier(self, wanted: Change) -> Iterator[Instant]:
        for instant in self._history.before(wanted.instant):
            if wanted.distance == 0 and instant.time < self._horizon:
                return
            yield instant

    def _note(self, instant: Instant, wanted: Change) -> None:
        self._found.setdefault(
            (instant.time, wanted.location), Change(instant, wanted.location, wanted.distance)
        )
        if control := control_of(self._history, instant):
            self._follow(control[0], graph.expressions(self._history.node(control[0])), wanted.distance + 1)

    def _is_declared(self, slot: ir.Slot) -> bool:
        return slot.family in self._history.program.setup.ruleset.values and slot.role != "local"

    def _last_change(self, wanted: Change, number: int) -> None:
        slot = self._history.program.slots[number]
        if not self._is_declared(slot) or is_a_role(slot):
            return
        value = wanted.instant.machine.values[number]
        for instant in self._earlier(wanted):
            if instant.machine.values[number] != value:
                self._found[instant.time, wanted.location] = Change(instant, wanted.location, 0)
                return

    def _variable(self, wanted: Change, number: int) -> None:
        history, slot = self._history, self._history.program.slots[number]
        is_declared = self._is_declared(slot)
        if slot.role == "ghost" and not is_declared and slot.name != "winners":
            return
        for instant in self._earlier(wanted):
            node = history.node(instant)
            if number not in history.written[instant.at]:
                continue
            if not isinstance(node, ir.Assign):
                return
            targets = instant.machine.evaluate(*(target for target, _ in node.changes))
            if number not in targets:
                continue
            terms = node.changes[targets.index(number)]
            if not is_declared:
                self._follow(instant, terms, wanted.distance)
            elif history.after(instant).machine.values[number] != instant.machine.values[number]:
                self._note(instant, wanted)
                self._follow(instant, terms, wanted.distance + 1, wanted.location)
            elif not terms[1].is_const:
                continue
            return

    def _cards(self, wanted: Change, cards: Cards) -> None:
        """Every move in or out, since none of the cards was there."""
        held = wanted.instant.machine.masks[cards.zone] & cards.mask
        for instant in self._earlier(wanted):
            before = instant.machine.masks[cards.zone] & cards.mask
            if before == held:
                continue
            node = self._history.node(instant)
            if isinstance(node, ir.MoveAll) and gathers_the_pack(node) and not held:
                return
            self._note(instant, wanted)
            places = [node.target] if isinstance(node, ir.MoveCard | ir.MoveAll) else []
            self._follow(instant, places, wanted.distance + 1)
            held = before
            if not held:
                return
