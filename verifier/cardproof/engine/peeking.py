"""Finds the advice that may read what the mover cannot see. Bots follow such advice on a guess.

The analysis errs on one side only: it may suspect fair advice, which then reads the same from the guess.
"""

import weakref
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import assert_never

from cardproof.engine.per_program import per_program
from cardproof.engine.sight import can_see
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, Expr, Op


@dataclass(frozen=True)
class Peek:
    """At one choice. `veiled` has the slots read by its advice that some mover may not know."""

    rules: tuple[str, ...]
    veiled: tuple[int, ...]


class Peeks(dict[int, Peek | None]):
    """By the index of a `Choose`: None if its advice is sure to be fair. Worked out on first use."""

    def __init__(self, program: ir.Program) -> None:
        self._program = weakref.ref(program)

    def __missing__(self, at: int) -> Peek | None:
        program = self._program()
        assert program is not None
        self[at] = _peek(program, at)
        return self[at]


peeks = per_program(Peeks)


def peeking_advice(program: ir.Program) -> list[str]:
    """The names of the advice that asks about a zone or a value out of the mover's sight."""
    choices = (at for at, node in enumerate(program.nodes) if isinstance(node, ir.Choose))
    found = filter(None, map(peeks(program).__getitem__, choices))
    return list(dict.fromkeys(rule for peek in found for rule in peek.rules))


def is_named_card(slot: ir.Slot) -> bool:
    """A card that the rules have given a local name. It is known to whoever can see where it lies."""
    return slot.role == "local" and slot.type.name == "card"


def is_known_to(program: ir.Program, roots: list[Expr], at: int, seat: Expr | None) -> bool:
    """Whether that seat, or with None everyone, is sure to know these values before the node."""
    read = _locals_read(program, roots, seat)
    return read is not None and all(_is_known(program, slot, at, seat) for slot in read)


def _peek(program: ir.Program, at: int) -> Peek | None:
    node = program.nodes[at]
    assert isinstance(node, ir.Choose)
    lines = [line for offer in node.offers for line in offer.advice]
    if not lines:
        return None
    read = graph.slots_read(line.condition for line in lines) - {_slot_of(_pivot(node.player))}
    unknown = {
        s for s in read if program.slots[s].role == "local" and not _is_known(program, s, at, node.player)
    }
    rules: list[str] = []
    is_fair = True
    for offer in node.offers:
        for line in offer.advice:
            found = _locals_read(program, [line.condition], node.player, offer)
            if found is None or found & unknown:
                is_fair = False
            # Advice that minds which cards are face up is taken to ask only about those.
            if not graph.slots_read([line.condition]).isdisjoint(program.sides):
                continue
            if found is None or not all(is_named_card(program.slots[s]) for s in found & unknown):
                rules.append(line.rule)
    not_public = {s for s in read if program.slots[s].role != "local" and program.slots[s].sight != "public"}
    return None if is_fair else Peek(tuple(rules), tuple(sorted(unknown | not_public)))


def _pivot(mover: Expr) -> Expr:
    """What everybody learns by seeing who moves: `p`, also where the mover is `left(p)`."""
    is_one_to_one = mover.op is Op.TABLE and len(set(mover.data)) == len(mover.data)
    return mover.args[0] if is_one_to_one else mover


def _slot_of(e: Expr) -> int | None:
    return int(e.args[0].data) if e.op is Op.LOAD and e.args[0].is_const else None


def _locals_read(
    program: ir.Program, roots: list[Expr], mover: Expr | None, offer: ir.Offer | None = None
) -> set[int] | None:
    """None if the roots may read a zone or a variable that is out of the sight of `mover`, or of anyone."""
    if mover is None:
        readers = [_Reader(program, NONE, {})]
    else:
        pivot = _pivot(mover)
        seats = {value: value if pivot is mover else mover.data[n] for n, value in enumerate(pivot.values)}
        readers = [_Reader(program, seat, {pivot: value}) for value, seat in seats.items() if seat != NONE]
    if offer:
        readers = [case for reader in readers for case in reader.cases(offer)]
    if not all(reader.sees(roots, offer.binders if offer else ()) for reader in readers):
        return None
    return {slot for reader in readers for slot in reader.locals}


@dataclass
class _Reader:
    """Goes through expressions as one seat, which knows the values in `given`."""

    program: ir.Program
    seat: int
    given: dict[Expr, int]
    locals: set[int] = field(default_factory=set)

    def sees(self, roots: list[Expr], binders: Iterable[ir.Binder]) -> bool:
        # Each expression goes with the items of loops that are known to be cards in sight.
        in_sight = frozenset(binder.item for binder in binders if self._sees_zone(binder.source))
        pending = [(root, in_sight) for root in roots]
        visited = set(pending)
        while pending:
            parts = self._parts(*pending.pop())
            if parts is None:
                return False
            fresh = {(part, items & part.free) for part, items in parts} - visited
            visited |= fresh
            pending += fresh
        return True

    def cases(self, offer: ir.Offer) -> list["_Reader"]:
        """One for each player that a move can name first, so that one's own hand is told from the others."""
        named = next((a.value for a in offer.arguments if a.type.name == "player" and a.value.free), None)
        choices = [{named: seat} for seat in named.values] if named else [{}]
        readers = (_Reader(self.program, self.seat, self.given | choice) for choice in choices)
        return [r for r in readers if all(r._values(part) != {0} for part in b.conjuncts(offer.condition))]

    def _parts(self, e: Expr, in_sight: frozenset[Expr]) -> list[tuple[Expr, frozenset[Expr]]] | None:
        """What else must be seen for `e` to be; None if `e` itself is not."""
        if e in self.given:
            return []
        parts = [(arg, in_sight) for arg in e.args]
        match e.op:
            case Op.LOAD:
                slots = self._values(e.args[0])
                own = {slot for slot in slots if self.program.slots[slot].role == "local"}
                self.locals.update(own)
                is_seen = all(can_see(self.seat, self.program.slots[slot]) for slot in slots - own)
            case Op.EQ:
                # Whether a card is in a zone shows in that zone, wherever else the card may be.
                for place, zone in (e.args, e.args[::-1]):
                    if place.op is Op.ZONE_OF and self._sees_zone(zone):
                        return [(place.args[0], in_sight), (zone, in_sight)]
                is_seen = True
            case Op.ZONE_OF | Op.POSITION:
                is_seen = e.args[0] in in_sight or all(can_see(self.seat, z) for z in self.program.zones)
            case Op.AT:
                is_seen = self._sees_zone(e.args[0])
            case Op.SUM | Op.BEST | Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
                source, item = e.args[0], e.data[0]
                is_zone = self._sees_zone(source)
                inside = in_sight | {item} if is_zone else in_sight - {item}
                parts = [(source, in_sight), *((body, inside) for body in e.args[1:])]
                is_seen = is_zone or not source.is_zone
            case Op.UNKNOWN:
                is_seen = False
            case Op.CONST | Op.BOUND | Op.SIZE | Op.RANGE | Op.TABLE | Op.ITE:
                is_seen = True
            case Op.GROUP | Op.UNION | Op.HAS | Op.WORD | Op.STORED | Op.SUBSETS:
                is_seen = True
            case Op.LINEAR | Op.MUL | Op.DIV | Op.MOD | Op.LE | Op.NOT | Op.AND | Op.OR:
                is_seen = True
            case _:
                assert_never(e.op)
        return parts if is_seen else None

    def _sees_zone(self, zone: Expr) -> bool:
        zones = self.program.zones
        if not zone.is_zone or zone.low < 0 or zone.high >= len(zones):
            return False
        return all(can_see(self.seat, zones[number]) for number in self._values(zone))

    def _values(self, e: Expr) -> set[int]:
        """Those that a condition, or the number of a zone or of a slot, may take."""
        if e in self.given:
            return {self.given[e]}
        if e.op is Op.TABLE:
            return {e.data[index - int(e.args[0].low)] for index in self._values(e.args[0])}
        if e.op is Op.NOT:
            return {1 - value for value in self._values(e.args[0])}
        if e.op is Op.EQ and all(arg in self.given or arg.is_const for arg in e.args):
            return {int(self._values(e.args[0]) == self._values(e.args[1]))}
        if e.op is Op.LINEAR and len(e.args) == 1:
            constant, (factor,) = e.data
            return {constant + factor * value for value in self._values(e.args[0])}
        return set(e.values)


def _is_known(program: ir.Program, slot: int, start: int, knower: Expr | None) -> bool:
    """Whether a local was worked out from what the mover could see. Follows its value back to its sources.

    Each goal is a local before a node, and an expression that names the mover there, if one still does.
    """
    pending: list[tuple[int, int, Expr | None]] = [(slot, start, knower)]
    visited = set(pending)
    while pending:
        slot, at, mover = pending.pop()
        if mover is not None and slot == _slot_of(_pivot(mover)):
            continue
        for before in predecessors(program)[at]:
            earlier = _mover_before(program.nodes[before], mover)
            sources = _sources(program, program.nodes[before], slot, earlier)
            if sources is None:
                return False
            fresh = {(source, before, earlier) for source in sources} - visited
            visited |= fresh
            pending += fresh
    return True


def _sources(program: ir.Program, node: ir.Node, slot: int, mover: Expr | None) -> set[int] | None:
    """The locals before the node that `slot` depends on after it; None if it takes something unseen."""
    if slot not in graph.slots_written(node):
        return {slot}
    if isinstance(node, ir.Choose):
        spoken = (a.slot for offer in node.offers for a in offer.arguments if a.is_spoken)
        return set() if (node.player is mover and not node.is_chance) or slot in spoken else None
    if isinstance(node, ir.Assign):
        changes = [change for change in node.changes if slot in change[0].values]
        found = _locals_read(program, [part for change in changes for part in change], mover)
        is_replaced = any(target.is_const for target, _ in changes)
        return found if found is None or is_replaced else found | {slot}
    return None


def _mover_before(node: ir.Node, mover: Expr | None) -> Expr | None:
    if mover is None or mover.is_const:
        return mover
    slot = _slot_of(_pivot(mover))
    if slot is None:
        return None
    if slot not in graph.slots_written(node):
        return mover
    changes = node.changes if isinstance(node, ir.Assign) and _pivot(mover) is mover else ()
    return next((value for target, value in changes if target.is_const and target.data == slot), None)


@per_program
def predecessors(program: ir.Program) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in program.nodes]
    for at, node in enumerate(program.nodes):
        for target in graph.successors(node):
            found[target].append(at)
    return found
