"""Picks the quantities that an invariant at a loop head may speak of."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, NONE, Expr, Op, subexpressions
from cardproof.prove.kernel import folds
from cardproof.prove.search.arrays import leaves, parts_of

_MOST_VALUES = 17
_MOST_BORROWED = 24
_MOST_WEIGHTS = 12
_LARGEST_BORROWED = 120


@dataclass(frozen=True)
class Feature:
    """Features of one `shape` differ only in the `seats` that they are about."""

    expr: Expr
    shape: object
    seats: tuple[int, ...] = ()
    # Counts steps for a claim, and so grows for as long as play goes on.
    is_counter: bool = False

    def where(self, test: Expr, *label: object, seats: tuple[int, ...] = ()) -> "Feature":
        return Feature(test, (self.shape, *label), self.seats + seats)


class Features:
    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._live = graph.live_slots(program, for_claims=True)
        self._probes = [node for node in program.nodes if isinstance(node, ir.Probe)]
        self._tests = [node.condition for node in program.nodes if isinstance(node, ir.Branch)]
        rules = [
            e for node in program.nodes if not isinstance(node, ir.Probe) for e in graph.expressions(node)
        ]
        self._in_rules = subexpressions(rules)
        self.at = cache(self._at)
        self.ghosts_behind = cache(self._ghosts_behind)

    def constants(self) -> list[int]:
        """The numbers that the rules and claims mention: a true bound is often one of them."""
        found = subexpressions([*self._in_rules, *(probe.value for probe in self._probes)])
        compared = {a.data for e in found if e.op in (Op.LE, Op.EQ, Op.ITE) for a in e.args if a.is_const}
        return sorted({sign * n for n in (0, self._program.cards, *compared) for sign in (1, -1)})

    def _claimed(self, gauges: tuple[int, ...]) -> list[Expr]:
        return [e for probe in self._probes if probe.gauge in gauges for e in (probe.value, probe.when)]

    def _ghosts_behind(self, gauges: tuple[int, ...]) -> frozenset[int]:
        """The ghost slots that these gauges depend on."""
        slots = self._program.slots
        assigns = [node for node in self._program.nodes if isinstance(node, ir.Assign)]
        sources: dict[int, set[int]] = defaultdict(set)
        for place, value in (change for node in assigns for change in node.changes):
            for slot in place.values if slots[int(place.low)].role == "ghost" else ():
                sources[slot] |= graph.slots_read([value])
        found = graph.reachable(graph.slots_read(self._claimed(gauges)), sources.__getitem__)
        return frozenset(slot for slot in found if slots[slot].role == "ghost")

    def _at(self, head: int, gauges: tuple[int, ...], all_sums: bool) -> tuple[Feature, ...]:
        """For claims about these gauges. `all_sums` adds every sum over cards that the rules look at."""
        program = self._program
        ghosts = self.ghosts_behind(gauges)
        slots = [s for s in sorted(self._live[head]) if program.slots[s].role != "ghost" or s in ghosts]
        claimed = subexpressions(self._claimed(gauges))
        plain = [*self._zones(), *(f for slot in slots for f in self._slot(slot))]
        plain += self._sums([*claimed, *(self._in_rules if all_sums else ())])
        plain += self._thresholds(plain, [*claimed, *subexpressions(self._tests)])
        families: dict[object, list[Feature]] = defaultdict(list)
        for feature in plain:
            if len(feature.seats) == 1 and feature.expr.op is not Op.TABLE:
                families[feature.shape].append(feature)
        totals = [
            Feature(b.add(*(member.expr for member in members)), ("all", shape))
            for shape, members in families.items()
            if len(members) > 1 and not _is_exclusive(members)
        ]
        found = {f.expr: f for f in reversed([*plain, *totals, *self._borrowed(claimed, set(slots))])}
        return tuple(f for f in reversed(found.values()) if not f.expr.is_const)

    def _zones(self) -> Iterator[Feature]:
        for number, zone in enumerate(self._program.zones):
            size = Feature(b.size(b.const(number), self._program.cards), *_shape(zone.name, zone.owner))
            yield size
            yield size.where(b.equal(size.expr, b.ZERO), "empty")

    def _slot(self, number: int) -> Iterator[Feature]:
        slot = self._program.slots[number]
        value = b.load(b.const(number), slot.low, slot.high)
        shape, seats = _shape(slot.name, slot.owner) if slot.owner is not None else (number, ())
        own = Feature(value, shape, seats, slot.role == "ghost" and slot.high == INFINITY and not seats)
        if slot.card is not None or slot.name.endswith("by card"):
            return
        if slot.type.name == "card":
            yield own.where(b.equal(value, b.NOTHING), "none")
            zone = b.zone_of(value, len(self._program.zones))
            for index, about in enumerate(self._program.zones):
                label, seats = _shape(about.name, about.owner)
                yield own.where(b.equal(zone, b.const(index)), "in", label, seats=seats)
        elif value.is_truth or value.high - value.low > _MOST_VALUES:
            yield own
        else:
            is_seat = slot.type.name == "player" or (
                slot.role == "local" and value.high == self._program.players - 1
            )
            if not is_seat:
                yield own
            for case in value.values:
                names_seat = is_seat and case != NONE
                label, seats = ("seat", (case,)) if names_seat else (case, ())
                yield own.where(b.equal(value, b.const(case)), label, seats=seats)

    def _sums(self, found: list[Expr]) -> Iterator[Feature]:
        """Each weighing of cards, in each zone where it is used."""
        cards = self._program.cards
        used: dict[tuple[int, ...], dict[int, None]] = defaultdict(dict)
        for e in found:
            if e.op is Op.SUM and e.args[0].op is not Op.RANGE and e.args[0] is not b.WHOLE_DECK:
                for weights in _weighings(e, cards):
                    used[weights].update(dict.fromkeys(e.args[0].values))
        item = b.bound(-1, 0, cards - 1)
        for weights, zones in list(used.items())[:_MOST_WEIGHTS]:
            for number in zones:
                shape, seats = _shape(self._program.zones[number].name, self._program.zones[number].owner)
                yield Feature(
                    b.total(b.const(number), item, b.table(weights, item), cards), (shape, weights), seats
                )

    def _thresholds(self, plain: list[Feature], found: list[Expr]) -> list[Feature]:
        """Whether a quantity has passed a number that the rules or the claim compare it with."""
        numbers = {f.expr: f for f in plain if not f.expr.is_truth and f.expr.op is not Op.SUM}
        cuts = [(f, 1) for f in numbers.values() if f.is_counter]
        cuts += [(f, 0) for f in numbers.values() if f.expr.high == INFINITY]
        for e in found:
            if e.op in (Op.LE, Op.EQ) and any(arg.is_const for arg in e.args):
                limit, value = e.args if e.args[0].is_const else e.args[::-1]
                edges = [limit.data - 1, limit.data] if e.op is Op.EQ else [limit.data - e.args[0].is_const]
                members = parts_of(value)[1:] if value.op in (Op.LOAD, Op.SIZE) else []
                for feature in (numbers[member] for member in members if member in numbers):
                    if feature.expr.high - feature.expr.low > _MOST_VALUES or feature.expr.op is Op.SIZE:
                        cuts += [
                            (feature, edge) for edge in edges if edge > 0 or feature.expr.op is not Op.SIZE
                        ]
        return [f.where(b.at_most(f.expr, b.const(edge)), "at most", edge) for f, edge in dict.fromkeys(cuts)]

    def _borrowed(self, claimed: list[Expr], slots: set[int]) -> list[Feature]:
        """Parts of the claim and of the rules' tests that make sense here, such as the size of the leader's hand."""
        whole = [probe.value for probe in self._probes if probe.value in claimed]
        indexed = [
            e for e in (*claimed, *self._in_rules) if e.op in (Op.LOAD, Op.SIZE) and not e.args[0].is_const
        ]
        compared = [e for e in (*claimed, *subexpressions(self._tests)) if e.op in (Op.LE, Op.EQ)]
        relations = [e for e in compared if not any(arg.is_const for arg in e.args)]
        found = []
        for e in dict.fromkeys([*whole, *indexed, *relations]):
            parts = subexpressions([e])
            is_plain = len(parts) < _LARGEST_BORROWED and not any(x.op in _NOT_BORROWED for x in parts)
            reads = graph.slots_read([e])
            if is_plain and not e.free and reads <= slots and all(map(self._is_no_card, reads)):
                found.append(Feature(e, e))
        return found[:_MOST_BORROWED]

    def _is_no_card(self, slot: int) -> bool:
        return self._program.slots[slot].type.name != "card" and self._program.slots[slot].card is None


_NOT_BORROWED = (Op.BEST, Op.AT, Op.POSITION, Op.RANGE, Op.MUL)


def _shape(name: str, owner: int | None) -> tuple[object, tuple[int, ...]]:
    return (name, ()) if owner is None else (name.replace(f"[{owner}", "[_", 1), (owner,))


def _is_exclusive(members: list[Feature]) -> bool:
    """Whether they only say which seat one variable holds."""
    return len({tuple(leaves([member.expr])) for member in members}) == 1


def _weighings(total: Expr, cards: int) -> Iterator[tuple[int, ...]]:
    item, body = total.data[0], total.args[1]
    outside = folds.spine(item, [body])[1]
    if prod(e.high - e.low + 1 for e in outside) <= _MOST_VALUES:
        for case in product(*(map(b.const, e.values) for e in outside)):
            weights = folds.weights_of(
                folds.replace(body, item, dict(zip(outside, case, strict=True))), item, cards
            )
            if weights and len(set(weights)) > 1:
                yield weights
