"""A position as terms, and the value of an IR expression in it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property, partial, reduce

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, SOURCES_OF_GROUPS, Expr, Op
from cardproof.prove.kernel.abstraction import folds, groups, words
from cardproof.prove.kernel.abstraction.facts import Detail
from cardproof.prove.kernel.abstraction.placements import Merged, Placement
from cardproof.prove.kernel.abstraction.subsets import GroupFold, Identity
from cardproof.prove.kernel.abstraction.terms import by_number, first_case
from cardproof.prove.kernel.templates import template_of

# Terms for the BOUND expressions in scope. That of a group is its token.
Items = Mapping[Expr, Expr]
_NO_ITEMS: Items = {}
# The facts about a sum multiply with each loop over cards inside it. Sums over pairs are still worth them.
_DEEPEST = 2


class State:
    """A slot's term is made when first asked for: most are never needed."""

    def __init__(self, slots: Sequence[Callable[[], Expr]], placement: Placement) -> None:
        self.slots, self.placement = slots, placement
        self._values: dict[object, Expr] = {}
        # How it came about, as far as is known: from one state, perhaps by one node, or from several.
        self.previous: State | None = None
        self.cause: ir.AnyEffect | None = None
        self.cases: Sequence[tuple[Expr, State]] = ()
        self.known: dict[object, Expr] = {}

    def with_slots(self, changes: Mapping[int, Callable[[], Expr]]) -> State:
        slots = list(self.slots)
        for slot, term in changes.items():
            slots[slot] = cache(term)
        return State(slots, self.placement).coming_from(self, None)

    def coming_from(self, previous: State, cause: ir.AnyEffect | None) -> State:
        """Only for a state that has just been made."""
        self.previous, self.cause = previous, cause
        return self

    def with_placement(self, placement: Placement) -> State:
        return State(self.slots, placement)

    @classmethod
    def merge(cls, cases: Sequence[tuple[Expr, State]]) -> State:
        first = cases[0][1]

        def merged(slot: int) -> Callable[[], Expr]:
            if all(state.slots[slot] is first.slots[slot] for _, state in cases):
                return first.slots[slot]
            return cache(lambda: first_case([(condition, state.slots[slot]()) for condition, state in cases]))

        same_slots = all(state.slots is first.slots for _, state in cases)
        placement = first.placement
        if any(state.placement is not placement for _, state in cases):
            placement = Merged(placement.room, [(condition, state.placement) for condition, state in cases])
        slots = first.slots if same_slots else [merged(slot) for slot in range(len(first.slots))]
        state = State(slots, placement)
        state.cases = cases
        return state

    def test(self, condition: Expr) -> Expr:
        return self.value(condition)

    def value(self, e: Expr, items: Items = _NO_ITEMS) -> Expr:
        if e.op is Op.CONST:
            return e
        key = (e, frozenset((item, items[item]) for item in e.free)) if e.free else e
        if key not in self._values:
            self._values[key] = self._evaluate(e, items)
        return self._values[key]

    def index(self, e: Expr, items: Items = _NO_ITEMS) -> Expr:
        """The value of a zone or of a slot's number."""
        room = self.placement.room
        if _entry_for_a_card(e, room.cards):
            # As a sum, it shows outright that two entries are one only if their cards are.
            return b.add(b.larger(self.value(e.args[0], items), b.ZERO), b.const(e.data[0]))
        return room.facts.as_index(self.value(e, items))

    def group(self, e: Expr, items: Items = _NO_ITEMS) -> groups.Group:
        """For a split, the cards that it takes."""
        return self.placement.room.groups[self.value(e, items)]

    def _evaluate(self, e: Expr, items: Items) -> Expr:
        placement = self.placement
        match e.op:
            case Op.BOUND:
                return items[e]
            case Op.SELECT if e.args[1] is b.TRUE:
                return self.cards_of(e.args[0], items).token
            case Op.SELECT if (in_turn := folds.in_two_steps(e)) is not e:
                return self.value(in_turn, items)
            case Op.SUM | Op.SELECT | Op.GATHER | Op.BEST_GROUP | Op.SPLIT:
                return self._fold(e, items)
            case Op.BEST:
                best = folds.Fold(self, e.args[0], e.data[0], items).best(e.args[1], e.args[2:])
                return _as_promised(best, e)
            case Op.SIZE if e.args[0].is_group:
                return _as_promised(self.group(e.args[0], items).size, e)
            case Op.HAS:
                return self.group(e.args[0], items).holds(self.value(e.args[1], items))
            case Op.WORD:
                return words.word(self.group(e.args[0], items), e)
            case Op.UNKNOWN | Op.RANGE | Op.SUBSETS:
                raise NotImplementedError(e.op)
            case _ if e.is_group:
                return self._put_together(e, items).token
        args = [self.value(arg, items) for arg in e.args]
        match e.op:
            case Op.LOAD:
                return self._load(self.index(e.args[0], items), e.args[0].values)
            case Op.SIZE:
                return placement.size(self.index(e.args[0], items))
            case Op.ZONE_OF:
                return placement.zone_of(args[0])
            case Op.POSITION:
                in_pile = placement.room.is_pile(placement.zone_of(args[0]))
                return b.ZERO if in_pile is b.FALSE else b.ite(in_pile, placement.place(args[0]), b.ZERO)
            case Op.AT:
                return self._card_at(self.index(e.args[0], items), args[1])
            case Op.MOD if args[1].is_const and args[1].data > 0:
                return placement.room.remainder(args[0], args[1].data)
            case Op.DIV if args[1].is_const and args[1].data > 0:
                return placement.room.quotient(args[0], args[1].data)
            case Op.TABLE if placement.room.is_card_lookup(e):
                printed = placement.room.weight(e.data[-placement.room.cards :], args[0])
                self._note_if_alone(printed, e, items)
                differs = e.args[0].low < 0 and e.data[0] != e.data[1]
                return b.ite(b.less(args[0], b.ZERO), b.const(e.data[0]), printed) if differs else printed
        return b.rebuild(e, args)

    def _load(self, index: Expr, slots: range) -> Expr:
        """The slot at `index`, which is one of `slots`.

        With one for each card, it is read over each write, as from an array. Slot by slot, a solver would
        have to try every card for every index.
        """
        if len(slots) < self.placement.room.cards or index.is_const:
            return by_number(index, slots, lambda slot: self.slots[slot]())
        state = self
        while state.previous and all(state.slots[slot] is state.previous.slots[slot] for slot in slots):
            state = state.previous
        if (index, slots) not in state.known:
            state.known[index, slots] = state._read_over_writes(index, slots)
        return state.known[index, slots]

    def _read_over_writes(self, index: Expr, slots: range) -> Expr:
        if self.cases:
            return first_case([(condition, case._load(index, slots)) for condition, case in self.cases])
        before = self.previous
        changes = self.cause.changes if isinstance(self.cause, ir.Assign) else ()
        if before and changes and not any(slot.is_const for slot, _ in changes):
            result = before._load(index, slots)
            for slot, new in changes:
                if (is_written := b.equal(index, before.index(slot))) is not b.FALSE:
                    result = b.ite(is_written, before.value(new), result)
            return result
        return by_number(index, slots, lambda slot: self.slots[slot]())

    def _note_if_alone(self, printed: Expr, lookup: Expr, items: Items) -> None:
        """What is printed on `only(zone)` is what the zone weighs."""
        card, room = lookup.args[0], self.placement.room
        if card.op is not Op.BEST or card.args[1:] != (b.TRUE,):
            return
        weights = lookup.data[-room.cards :]

        def is_all() -> Expr:
            cards = self.cards_of(card.args[0], items)
            return b.implies(b.equal(cards.size, b.ONE), b.equal(printed, cards.amount(weights)))

        room.facts.define(printed, is_all, weights)

    def cards_of(self, source: Expr, items: Items) -> groups.Group:
        """Those of a zone, of the deck or of a group."""
        if source.is_group:
            return self.group(source, items)
        return groups.InZone(self.placement, self.index(source, items))

    def _put_together(self, e: Expr, items: Items) -> groups.Group:
        room, args = self.placement.room, [self.value(arg, items) for arg in e.args]
        match e.op:
            case Op.GROUP:
                return groups.Listed.of(room, args)
            case Op.UNION:
                return reduce(groups.union, (room.groups[token] for token in args))
            case Op.ITE:
                return groups.either(args[0], room.groups[args[1]], room.groups[args[2]])
            case Op.STORED:
                # Off the path of play the slots may hold anything, and facts rest on the promised size.
                return words.stored(room, tuple(args)).limited_to(e.data[1][1])
        raise NotImplementedError(e.op)

    def _fold(self, e: Expr, items: Items) -> Expr:
        """One term for the same fold of the same cards, however it is written and whatever else moved."""
        identity = self._identity(e, items)
        placement, key = identity.placement, identity.key
        if key in placement.known:
            return placement.known[key]
        if template_of(e).depth > _DEEPEST and e.op is Op.SUM:
            term = self._put_off(identity, e, items, Detail.CARDS)
        elif e in placement.room.evaluators:
            term = self._put_off(identity, e, items, Detail.FACES)
        else:
            term = self._worked_out(identity, e, items)
        if e.op is Op.SUM and not folds.follows_moves(e):
            term = self._tie_to_cases(term, e, items)
        placement.known[key] = term
        return term

    def _identity(self, e: Expr, items: Items) -> Identity:
        template, placement = template_of(e), self.placement
        if template.zones is not None:
            placement = placement.since_change_of(tuple(self.index(zone, items) for zone in template.zones))
        inputs = [self.value(part, items) for part in template.inputs if not part.sizes]
        read = [self.group(part, items) for part in template.inputs if part.sizes]
        shape = (template.form, *inputs, *(self.slots[slot]() for slot in template.slots))
        return Identity(placement, read, shape)

    @cached_property
    def _by_path(self) -> list[tuple[Expr, State]]:
        """Where paths that moved cards have just met: the same slots, with the cards as each left them."""
        cases = self.placement.cases if isinstance(self.placement, Merged) else ()
        return [(condition, self.with_placement(placement)) for condition, placement in cases]

    def _was_asked(self, e: Expr, items: Items) -> bool:
        identity = self._identity(e, items)
        is_known = identity.key in identity.placement.known
        return is_known or any(state._was_asked(e, items) for _, state in self._by_path)

    def _tie_to_cases(self, term: Expr, e: Expr, items: Items) -> Expr:
        """A test that was made on one path still holds where paths meet, and one of a seat's hand holds of
        the hand of whoever turns out to sit there."""
        facts, source, (item, cards) = self.placement.room.facts, e.args[0], e.data
        ways = [[(condition, state, e) for condition, state in self._by_path]]
        if not e.free and source.is_zone and not (zone := self.index(source)).is_const:
            zones = [b.const(number) for number in source.values if zone.low <= number <= zone.high]
            ways.append([(b.equal(zone, x), self, b.total(x, item, e.args[1], cards)) for x in zones])

        def agrees(cases: list[tuple[Expr, State, Expr]]) -> Expr:
            return b.equal(
                term, first_case([(condition, state.value(own)) for condition, state, own in cases])
            )

        for cases in ways if not e.free else ():
            if any(own.op is Op.SUM and state._was_asked(own, items) for _, state, own in cases):
                term = facts.own(term)
                facts.note(term, partial(agrees, cases))
        return term

    def _worked_out(self, identity: Identity, e: Expr, items: Items) -> Expr:
        (source, first, *keys), item, room = e.args, e.data[0], self.placement.room
        if source.op not in SOURCES_OF_GROUPS:
            if e.op is Op.GATHER:
                return groups.Part(room, room.cards).token
            fold = folds.Fold(self, source, item, items)
            return fold.selection(first).token if e.op is Op.SELECT else fold.total(first)
        subsets = GroupFold(self, source, item, items)
        match e.op:
            case Op.SUM:
                return subsets.total(e, identity)
            case Op.BEST_GROUP:
                return subsets.best(first, keys).token
            case Op.SPLIT:
                return subsets.split(e, identity).token
        return subsets.gathered(first).token

    def _put_off(self, identity: Identity, e: Expr, items: Items, detail: Detail) -> Expr:
        """A sum that is worked out only for a query of that much detail."""
        facts = self.placement.room.facts
        term = facts.fresh("deep", e.low, e.high)
        facts.note(term, lambda: b.equal(term, self._worked_out(identity, e, items)), detail)
        if e.args[0].has_cards:
            size = self.cards_of(e.args[0], items).size
            facts.note(term, lambda: b.implies(b.equal(size, b.ZERO), b.equal(term, b.ZERO)))
        return term

    def _card_at(self, pile: Expr, place: Expr) -> Expr:
        placement, key = self.placement, ("at", pile, place)
        if key not in placement.known:
            exists = b.and_(
                placement.room.is_pile(pile), b.at_most(b.ZERO, place), b.less(place, placement.size(pile))
            )
            placement.known[key] = placement.pick(pile, exists, place, or_none=True)
        return placement.known[key]


def _as_promised(term: Expr, e: Expr) -> Expr:
    """Off the path of play a group may have fewer cards than it promises, and facts rest on the bounds."""
    promises_nothing = e.low == (NONE if e.op is Op.BEST else 0)
    return term if promises_nothing else b.larger(term, b.const(int(e.low)))


def _entry_for_a_card(index: Expr, cards: int) -> bool:
    """Whether it is a table that gives each card a slot, in order, and none the first card's."""
    if index.op is not Op.TABLE or (index.args[0].low, index.args[0].high) != (NONE, cards - 1):
        return False
    first = index.data[0]
    return bool(index.data == (first, *range(first, first + cards)))
