"""Picks the features at a loop head: the terms and predicates that templates are filled in with.

They are zone sizes, live variables, weighted sums of cards, totals over the seats, thresholds, and terms
mined from the rules. Each can be read off a position. Leaving one out can only cost a proof.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache
from itertools import product
from math import prod

from cardproof.ir import build as b
from cardproof.ir import dataflow, graph
from cardproof.ir import program as ir
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import INFINITY, NONE, Expr, Op, subexpressions
from cardproof.prove.kernel.abstraction import classes, folds
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.search.invariants.card_worths import card_worths
from cardproof.prove.search.invariants.circuits import Circuits
from cardproof.prove.search.invariants.mined_terms import MinedTerms, Part
from cardproof.prove.search.invariants.turn_terms import turn_terms
from cardproof.prove.search.vectorized import leaves, parts_of

# A range up to a hand's size gets a predicate for each value. A wider one gets thresholds.
_MOST_VALUES = 17
# Each weighing adds a feature for every zone that it is used on.
_MOST_WEIGHTS = 12
# A loop of at most so many laps gets a case for each.
_FEW_LAPS = 4
# Counts by class are added a partition at a time, until there are so many.
_MOST_COUNTS = 150

# A class of cards, as a weight of 1 for each of its members. None for a feature that is about no class.
Class = tuple[int, ...] | None


class Use(IntEnum):
    """Where a feature may stand in a candidate. Any that is true or false may also name a case."""

    CASE_ONLY = 0
    ALONE = 1
    IN_SUMS = 2


@dataclass(frozen=True)
class Feature:
    """Features of one `shape` differ only in the `seats` and the class of cards that they are about."""

    expr: Expr
    shape: object
    seats: tuple[int, ...] = ()
    use: Use = Use.IN_SUMS
    # Counts steps for a claim, and so grows for as long as play goes on.
    is_counter: bool = False
    # A whole test or count from the rules, which the plainer features nearly spell out.
    is_mined: bool = False
    of_class: Class = None

    @property
    def keeps_growing(self) -> bool:
        return self.expr.high == INFINITY and not self.seats

    @property
    def may_be_case(self) -> bool:
        return self.expr.is_truth and not (self.is_mined and self.expr.op in (Op.AND, Op.OR))

    def where(self, test: Expr, use: Use, *label: object, seats: tuple[int, ...] = ()) -> "Feature":
        return replace(
            self, expr=test, shape=(self.shape, *label), seats=self.seats + seats, use=use, is_counter=False
        )

    def each_value(self, use: Use) -> Iterator["Feature"]:
        return (self.where(b.equal(self.expr, b.const(value)), use, value) for value in self.expr.values)


class Features:
    def __init__(self, model: Model) -> None:
        self._program = program = model.program
        self._live = dataflow.live_slots(program, for_claims=True)
        self._empty = model.empty_zones
        self._fixed = cache(lambda at: dict(sorted(model.constant_slots[at])))
        self._sizes = [
            Feature(b.size(b.const(number), program.cards), *_shape(zone.name, zone.owner))
            for number, zone in enumerate(program.zones)
        ]
        self._partitions = model.room.partitions
        moved = (node.cards for node in program.nodes if isinstance(node, ir.MoveAll))
        self._chosen = [cards for cards in moved if cards.binder.item in cards.condition.free]
        self._mining = MinedTerms(program)
        self._read_by_loops = set(leaves(self._mining.loop_tests))
        self.circuits = Circuits(program, self._live)
        self._worths = cache(
            lambda gauge: card_worths(program, graph.slots_read(self._mining.claimed(gauge)))
        )
        self.at = cache(self._at)
        self.ghosts_behind = cache(self._ghosts_behind)

    def constants(self) -> list[int]:
        """The numbers that the rules and claims mention: a true bound is often one of them."""
        found = [*self._mining.in_rules, *self._mining.in_claims]
        compared = {a.data for e in found if e.op in (Op.LE, Op.EQ, Op.ITE) for a in e.args if a.is_const}
        dealt = {n.count.data for n in self._program.nodes if isinstance(n, ir.Deal) and n.count.is_const}
        numbers = {sign * n for n in (0, self._program.cards, *compared, *dealt) for sign in (1, -1)}
        return sorted(numbers | {n - 1 for n in numbers})

    def moduli(self) -> set[int]:
        found = [*self._mining.in_rules, *self._mining.in_claims]
        return {e.args[1].data for e in found if e.op in (Op.MOD, Op.DIV) and e.args[1].is_const} - {0}

    def is_watched_by_a_loop(self, e: Expr) -> bool:
        return not self._read_by_loops.isdisjoint(leaves([e]))

    def is_about_sums(self, gauge: int) -> bool:
        return any(e.op is Op.SUM for e in subexpressions(self._mining.claimed(gauge)))

    def is_about_a_tally(self, gauge: int) -> bool:
        """Whether it reads a number that has no bound of its own, such as a score or a count of steps."""
        read = map(self._program.read, graph.slots_read(self._mining.claimed(gauge)))
        return any(e.high == INFINITY or e.low == -INFINITY for e in read)

    def is_about_a_split(self, gauge: int) -> bool:
        return any(e.op is Op.SPLIT for e in subexpressions(self._mining.claimed(gauge)))

    def _ghosts_behind(self, gauge: int) -> frozenset[int]:
        """The ghost slots that this gauge depends on."""
        slots = self._program.slots
        assigns = [node for node in self._program.nodes if isinstance(node, ir.Assign)]
        sources: dict[int, set[int]] = defaultdict(set)
        for place, value in (change for node in assigns for change in node.changes):
            for slot in place.values if slots[int(place.low)].role == "ghost" else ():
                sources[slot] |= graph.slots_read([value])
        found = graph.reachable(graph.slots_read(self._mining.claimed(gauge)), sources.__getitem__)
        return frozenset(slot for slot in found if slots[slot].role == "ghost")

    def has_classes(self) -> bool:
        return bool(self._partitions())

    def moves_by_class(self) -> bool:
        """Whether the rules move the cards of some class together, so that even sizes hang on the classes."""
        choices = (node for node in self._program.nodes if isinstance(node, ir.Choose))
        if any(_takes_alike_cards(offer) for node in choices for offer in node.offers):
            return True
        return any(classes.told_apart(x.condition, x.binder.item, self._program.cards) for x in self._chosen)

    def moves_by_mark(self) -> bool:
        return any(folds.marked_parts(x.condition, x.binder.item, self._program.cards) for x in self._chosen)

    def for_rankings(self, head: int, gauge: int, detail: Detail) -> list[Expr]:
        """More terms that may fall: the tests of the rules, and those about whoever is on turn."""
        slots, players = self._live[head] - self._fixed(head).keys(), self._program.players
        by_shape: dict[object, list[Expr]] = defaultdict(list)
        for feature in self.at(head, gauge, detail):
            if len(feature.seats) == 1 and not feature.is_mined and not feature.of_class:
                by_shape[feature.shape].append(feature.expr)
        # Members that read the same only say which seat one variable holds.
        families = [x for x in by_shape.values() if len({(*leaves([e]),) for e in x}) == len(x) == players]
        tests = self._mining.tests_by_seat(slots) if detail >= Detail.SUMS else []
        families += [family for family in tests if len(family) > 1]
        movers = [self._program.read(slot) for slot in sorted(slots) if self._mining.is_player(slot)]
        return [*(test for family in tests for test in family), *turn_terms(movers, families)]

    def somebody_can(self, head: int) -> list[Expr]:
        return self._mining.somebody_can(self._live[head])

    def _at(self, head: int, gauge: int, detail: Detail) -> tuple[Feature, ...]:
        """For a claim about this gauge. From SUMS on, also what the duties and the other claims look at."""
        program, mining, is_rich = self._program, self._mining, detail >= Detail.SUMS
        ghosts = self.ghosts_behind(gauge)
        slots = [s for s in sorted(self._live[head]) if program.slots[s].role != "ghost" or s in ghosts]
        slots = [slot for slot in slots if slot not in self._fixed(head)]
        fixed = {self._program.read(slot): b.const(value) for slot, value in self._fixed(head).items()}
        claimed = subexpressions(mining.claimed(gauge))
        plain = [*self._zones(), *(f for slot in slots for f in self._slot(slot))]
        plain += self._stored_groups(set(slots), head)
        plain += self._marked_counts(set(slots)) if is_rich else ()
        plain += self._class_counts(head) if detail is Detail.CLASSES else ()
        counted = {feature.expr for feature in plain}
        sums = self._sums([*claimed, *(mining.in_rules if is_rich else ())])
        plain += [feature for feature in sums if feature.expr not in counted]
        plain = [f for f in plain if not self._is_about_nothing(f.expr, head)]
        totals = [*self._totals(plain), *self._entries_set(slots)]
        plain += self._thresholds(plain, [*claimed, *mining.in_tests])
        parts = mining.parts(gauge, set(slots), fixed, is_rich)
        parts += mining.conjuncts(gauge, {*slots, *self._fixed(head)}) if is_rich else []
        parts += [(e, (), e) for e in self._about_the_turn(head, gauge, slots)]
        if detail >= Detail.FACES:
            plain += self._places(slots)
            parts += mining.about_single_cards(gauge, {*slots, *self._fixed(head)})
        found: dict[Expr, Feature] = {}
        mined = [*self._mined(parts), *self._named_sizes(gauge)]
        for feature in (*plain, *mined, *totals, *self._all_or_none([*plain, *totals])):
            if not self._is_about_nothing(feature.expr, head):
                found.setdefault(feature.expr, feature)
        return tuple(found.values())

    def _about_the_turn(self, head: int, gauge: int, slots: list[int]) -> list[Expr]:
        """For a claim that a step ends, or one that names a seat from which the turn may have come."""
        claimed = self._mining.claimed(gauge)
        named = graph.slots_read(claimed)
        trails = self.circuits.trails(head, [slot for slot in slots if slot in named])
        is_wanted = not claimed or any(self.circuits.trails(at, named) for at in graph.heads(self._program))
        return [*trails, *self.circuits.premises(set(slots))] if is_wanted else []

    def for_tallies(self, head: int, gauge: int) -> tuple[Feature, ...]:
        """The plain ones, and what a tally may use up: laps until the turn is stopped, and cards' worth."""
        zones = [zone for zone in range(len(self._program.zones)) if zone not in self._empty[head]]
        worths = [*self._weighed(dict.fromkeys(self._worths(gauge), zones))]
        laps = (Feature(e, e, is_mined=True) for e in self.circuits.countdowns(head) if not e.is_const)
        found = {feature.expr: feature for feature in self.at(head, gauge, Detail.COUNTS)}
        for feature in (*laps, *worths, *self._totals(worths)):
            found.setdefault(feature.expr, feature)
        return tuple(found.values())

    def _is_about_nothing(self, e: Expr, head: int) -> bool:
        zones = (leaf.args[0] if leaf.op in (Op.SIZE, Op.SUM) else None for leaf in leaves([e]))
        return all(zone and zone.is_const and zone.data in self._empty[head] for zone in zones)

    def _zones(self) -> Iterator[Feature]:
        for size in self._sizes:
            yield size
            yield size.where(b.at_most(size.expr, b.ZERO), Use.CASE_ONLY, "at most", 0)

    def _named_sizes(self, gauge: int) -> Iterator[Feature]:
        """These come after the mined terms: a hand named by its place in a round is not like the others."""
        for number, size in enumerate(self._sizes):
            for named in self._mining.sizes_named(gauge, range(number, number + 1)):
                yield replace(size.where(b.equal(size.expr, named), Use.ALONE, named), is_mined=True)

    def _slot(self, number: int) -> Iterator[Feature]:
        slot, value = self._program.slots[number], self._program.read(number)
        shape, seats = _shape(slot.name, slot.owner) if slot.owner is not None else self._kin(number)
        is_counter = slot.role == "ghost" and slot.high == INFINITY and not seats
        own = Feature(value, shape, seats, Use.ALONE, is_counter)
        if slot.card is not None or slot.name.endswith("by card"):
            return
        if slot.type.name == "card":
            yield own.where(b.equal(value, b.NOTHING), Use.ALONE, "none")
            zone = b.zone_of(value, len(self._program.zones))
            for index, about in enumerate(self._program.zones):
                label, seats = _shape(about.name, about.owner)
                yield own.where(b.equal(zone, b.const(index)), Use.ALONE, "in", label, seats=seats)
        elif value.is_truth:
            yield own
        elif slot.type.name == "player" or (slot.role == "local" and value.high == self._program.players - 1):
            for case in value.values:
                label, seats = (case, ()) if case == NONE else ("seat", (case,))
                yield own.where(b.equal(value, b.const(case)), Use.ALONE, label, seats=seats)
            if slot.type.name == "number" and value not in self._mining.indices:
                yield replace(own, use=Use.IN_SUMS)
        else:
            if slot.type.name == "number":
                yield replace(own, use=Use.IN_SUMS)
            if value.high - value.low <= _MOST_VALUES:
                yield from own.each_value(Use.ALONE)

    def _kin(self, number: int) -> tuple[object, tuple[int, ...]]:
        """A claim about every seat has a slot for each `old` value, all of one name."""
        slots = self._program.slots
        alike = [
            n for n, slot in enumerate(slots) if slot.role == "ghost" and slot.name == slots[number].name
        ]
        if number not in alike or len(alike) % self._program.players:
            return number, ()
        group, seat = divmod(alike.index(number), self._program.players)
        return (slots[number].name, group), (seat,)

    def _sums(self, found: list[Expr]) -> Iterator[Feature]:
        """Each weighing of cards, in each zone where it is used."""
        cards = self._program.cards
        used: dict[tuple[int, ...], dict[int, None]] = defaultdict(dict)
        for e in found:
            if e.op is Op.SUM and e.args[0].is_zone:
                for weights in _weighings(e, cards):
                    used[weights].update(dict.fromkeys(e.args[0].values))
        return self._weighed(used)

    def _weighed(self, used: Mapping[tuple[int, ...], Iterable[int]]) -> Iterator[Feature]:
        cards = self._program.cards
        item = b.bound(-1, 0, cards - 1)
        for weights, zones in list(used.items())[:_MOST_WEIGHTS]:
            for number in zones:
                shape, seats = _shape(self._program.zones[number].name, self._program.zones[number].owner)
                total = b.total(b.const(number), item, b.table(weights, item), cards)
                yield Feature(total, (shape, weights), seats)

    def _class_counts(self, head: int) -> list[Feature]:
        """How many cards of each class each zone holds. Classes of one size are taken to be alike."""
        cards, found = self._program.cards, list[Feature]()
        item = b.bound(-1, 0, cards - 1)
        zones = [(n, zone) for n, zone in enumerate(self._program.zones) if n not in self._empty[head]]
        for partition in self._partitions():
            for (number, zone), mask in product(zones, classes.members(partition).values()):
                shape, seats = _shape(zone.name, zone.owner)
                count = b.total(b.const(number), item, b.table(mask, item), cards)
                found.append(Feature(count, (shape, partition, sum(mask)), seats, of_class=mask))
            if len(found) >= _MOST_COUNTS:
                break
        return found

    def _all_or_none(self, features: list[Feature]) -> Iterator[Feature]:
        """Whether a class is kept together, as a book is."""
        for f in features:
            if f.of_class and (size := sum(f.of_class)) > 1:
                is_together = b.or_(b.equal(f.expr, b.ZERO), b.equal(f.expr, b.const(size)))
                yield replace(f.where(is_together, Use.ALONE, "all or none"), is_mined=True)

    def _stored_groups(self, slots: set[int], head: int) -> Iterator[Feature]:
        """How many cards each has, and how many of them each zone holds."""
        program, cards = self._program, self._program.cards
        item = b.bound(-1, 0, cards - 1)
        read = [*self._mining.in_rules, *self._mining.in_claims]
        for words in dict.fromkeys(e.args for e in read if e.op is Op.STORED and not e.free):
            if any(word.op is not Op.LOAD for word in words) or not graph.slots_read(words) <= slots:
                continue
            # What the rules promise of its size is no part of evidence.
            group = b.stored(words, cards, (0, cards))
            yield Feature(b.size(group, cards), group)
            for number, zone in enumerate(program.zones):
                if number not in self._empty[head]:
                    shape, seats = _shape(zone.name, zone.owner)
                    share = b.total(b.const(number), item, b.has(group, item), cards)
                    yield Feature(share, (shape, group), seats)

    def _marked_counts(self, slots: set[int]) -> Iterator[Feature]:
        """In every zone, the cards for which a variable has each value that the rules look for."""
        cards = self._program.cards
        found = (folds.marked_parts(body, item, cards) for item, body in classes.card_tests(self._program))
        for marked in dict.fromkeys(part for cases in found for _, parts in cases for part in parts):
            mark = marked.mark
            if not slots.issuperset(mark.slots):
                continue
            is_seat = mark.value is mark.entry and self._mining.is_player(mark.slots[0]) and marked.value >= 0
            label, own = ("seat", (marked.value,)) if is_seat else (marked.value, ())
            counts = b.equal(mark.value, b.const(marked.value))
            body = b.ite(counts, b.table(marked.weights, mark.item), b.ZERO)
            for number, zone in enumerate(self._program.zones):
                shape, seats = _shape(zone.name, zone.owner)
                count = b.total(b.const(number), mark.item, body, cards)
                yield Feature(count, (shape, mark, label, marked.weights), seats + own)

    def _places(self, slots: list[int]) -> Iterator[Feature]:
        """How far down its pile each stored card lies."""
        for number in slots:
            slot = self._program.slots[number]
            if slot.type.name == "card" and slot.card is None:
                shape, seats = _shape(slot.name, slot.owner)
                depth = b.position(self._program.read(number), self._program.cards)
                place = Feature(depth, (shape, "place"), seats)
                yield place
                yield place.where(b.equal(place.expr, b.ZERO), Use.ALONE, "on top")

    def _totals(self, plain: list[Feature]) -> Iterator[Feature]:
        families: dict[tuple[object, Class], list[Feature]] = defaultdict(list)
        for feature in plain:
            if len(feature.seats) == 1 and feature.use > Use.CASE_ONLY and not feature.is_mined:
                families[feature.shape, feature.of_class].append(feature)
        for (shape, of_class), members in families.items():
            # Members that read the same only say which seat one variable holds.
            if len({tuple(leaves([member.expr])) for member in members}) > 1:
                total = b.add(*(member.expr for member in members))
                yield Feature(total, ("all", shape), (), members[0].use, of_class=of_class)

    def _entries_set(self, slots: list[int]) -> Iterator[Feature]:
        """For a variable with an entry for each suit, say: how many entries are set."""
        families: dict[str, list[Expr]] = defaultdict(list)
        for number in slots:
            slot, value = self._program.slots[number], self._program.read(number)
            if slot.role == "variable" and slot.owner is None and slot.card is None:
                is_set = b.not_(b.equal(value, b.NOTHING)) if slot.low == NONE else value
                families[slot.family].append(is_set)
        return (Feature(b.add(*found), ("all", name)) for name, found in families.items() if len(found) > 1)

    def _thresholds(self, plain: list[Feature], found: list[Expr]) -> list[Feature]:
        """Whether a quantity has passed a number that the rules or the claim compare it with."""
        numbers = {f.expr: f for f in plain if f.use is Use.IN_SUMS and f.expr.op is not Op.SUM}
        cuts = [(f, 1) for f in numbers.values() if f.is_counter]
        cuts += [(f, 0) for f in numbers.values() if f.expr.high == INFINITY]
        for e in found:
            if e.op in (Op.LE, Op.EQ) and any(arg.is_const for arg in e.args):
                limit, value = e.args if e.args[0].is_const else e.args[::-1]
                edges = [limit.data - 1, limit.data]
                if e.op is Op.LE:
                    edges = edges[:1] if e.args[0].is_const else edges[1:]
                members = parts_of(value)[1:] if value.op in (Op.LOAD, Op.SIZE) else []
                for feature in (numbers[member] for member in members if member in numbers):
                    if feature.expr.high - feature.expr.low > _MOST_VALUES or feature.expr.op is Op.SIZE:
                        cuts += [(feature, edge) for edge in edges]
                    # A short loop may be in a different state each time round.
                    if feature.expr.op is Op.LOAD and not feature.seats and max(edges) <= _FEW_LAPS:
                        cuts += [(feature, edge) for edge in range(max(edges))]
        return [
            f.where(b.at_most(f.expr, b.const(edge)), Use.CASE_ONLY, "at most", edge)
            for f, edge in dict.fromkeys(cuts)
        ]

    def _mined(self, parts: list[Part]) -> Iterator[Feature]:
        for shape, seats, e in parts:
            is_named = e.op is Op.LOAD and self._program.slots[int(e.args[0].low)].type.name != "number"
            is_head_count = e.op is Op.LINEAR and all(arg.is_truth for arg in e.args)
            is_intricate = is_head_count and any(arg.op in (Op.AND, Op.OR) for arg in e.args)
            use = Use.ALONE if e.is_truth or is_named or is_intricate else Use.IN_SUMS
            feature = Feature(e, shape, seats, use, is_mined=True)
            if e.is_truth or not is_named:
                yield feature
            has_cases = is_named or (is_head_count and not is_intricate)
            if has_cases and 1 < e.high - e.low <= _MOST_VALUES:
                yield from feature.each_value(Use.ALONE)


def _shape(name: str, owner: int | None) -> tuple[object, tuple[int, ...]]:
    return (name, ()) if owner is None else (name.replace(f"[{owner}", "[_", 1), (owner,))


def _weighings(total: Expr, cards: int) -> Iterator[tuple[int, ...]]:
    item, body = total.data[0], total.args[1]
    outside = folds.spine(item, [body])[1]
    if prod(e.high - e.low + 1 for e in outside) <= _MOST_VALUES:
        for case in product(*(map(b.const, e.values) for e in outside)):
            fixed = folds.replace(body, item, dict(zip(outside, case, strict=True)))
            weights = folds.weights_of(fixed, item, cards)
            if weights and len(set(weights)) > 1:
                yield weights


def _takes_alike_cards(offer: ir.Offer) -> bool:
    """Whether two cards of one zone must agree in something that is printed on them, as a pair does."""
    sources = {binder.item: binder.source for binder in offer.binders if binder.source.is_zone}
    for test in requirements(offer.condition):
        if test.op is Op.EQ and all(side.op is Op.TABLE and side.args[0] in sources for side in test.args):
            one, other = test.args
            if one.data == other.data and sources[one.args[0]] is sources[other.args[0]]:
                return True
    return False
