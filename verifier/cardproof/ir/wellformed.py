"""Checks a program for what program.py and expr.py promise. A violation is a bug in lowering."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, NONE, SOURCES_OF_GROUPS, Bound, Expr, Op, sizes_of, subexpressions

Problems = Iterator[str]


def violations(program: ir.Program) -> list[str]:
    """Each stage relies on those before it, so only the first that finds anything is reported."""
    for stage in (_declarations, _control_flow, _operands, _ghosts):
        if found := list(stage(program)):
            return found
    return []


def _declarations(program: ir.Program) -> Problems:
    slots = program.slots
    if program.start_zone not in range(len(program.zones)):
        yield "the pack starts in no zone"
    places: list[ir.Zone | ir.Slot] = [*program.zones, *slots]
    for place in places:
        if place.owner is not None and place.owner not in range(program.players):
            yield f"{place.name}: its owner is no seat"
        if place.sight == "private" and place.owner is None:
            yield f"{place.name}: it is private to nobody"
        if len(place.seers) != (program.players if place.sight == "rule" else 0):
            yield f"{place.name}: it has the wrong number of seers"
    for slot in slots:
        if not slot.low <= slot.initial <= slot.high:
            yield f"{slot.name}: it starts outside its bounds"
        if slot.card is not None and slot.card not in range(program.cards):
            yield f"{slot.name}: its index is no card"
    for step, counter in program.counters.items():
        if counter not in range(len(slots)) or slots[counter].role != "ghost":
            yield f"{step}: its counter is no ghost"
    if program.scores is not None and len(program.scores) != program.players:
        yield "there is not one score for each seat"


def _control_flow(program: ir.Program) -> Problems:
    nodes = program.nodes
    edges = [(at, to) for at, node in enumerate(nodes) for to in graph.successors(node)]
    if not nodes:
        yield "there are no nodes"
    elif dangling := [at for at, to in edges if to not in range(len(nodes))]:
        yield from (f"node {at}: a successor is no node" for at in dangling)
    else:
        for at, to in edges:
            if to <= at and not isinstance(nodes[to], ir.Head):
                yield f"node {at}: it goes back to a node that is no head"
        for at in sorted(set(graph.heads(program)) - {to for at, to in edges if to <= at}):
            yield f"node {at}: nothing goes back to this head"
        reached = graph.reachable([0], lambda at: graph.successors(nodes[at]))
        yield from (f"node {at}: it cannot be reached" for at in range(len(nodes)) if at not in reached)


def _operands(program: ir.Program) -> Problems:
    operands = _Operands(program)
    for at, node in enumerate(program.nodes):
        yield from (f"node {at}: {problem}" for problem in operands.of_node(node))
    for score in program.scores or ():
        yield from (f"a score: {problem}" for problem in operands.value(score))


def _ghosts(program: ir.Program) -> Problems:
    """A tally may branch on a ghost, but both ways must come to the same node before anything is played."""
    ghosts = {number for number, slot in enumerate(program.slots) if slot.role == "ghost"}
    # From each node, the first that is a part of play.
    resumes = list(range(len(program.nodes)))
    for at, node in reversed(list(enumerate(program.nodes))):
        in_play = [*graph.expressions(node), *graph.advice(node)]
        if isinstance(node, ir.Assign):
            played = (change for change in node.changes if not ghosts.issuperset(change[0].values))
            in_play = [part for change in played for part in change]
        if isinstance(node, ir.Probe) or (isinstance(node, ir.Assign) and not in_play):
            resumes[at] = resumes[node.next]
        elif isinstance(node, ir.Branch) and resumes[node.then] == resumes[node.otherwise]:
            resumes[at] = resumes[node.then]
        elif ghosts & graph.slots_read(in_play):
            yield f"node {at}: a ghost affects play"


def _within(e: Expr, low: Bound, high: Bound, what: str) -> Problems:
    if e.low < low or e.high > high:
        yield f"{what} can be from {e.low} to {e.high}, not only from {low} to {high}"


def _truths(*conditions: Expr) -> Problems:
    for condition in conditions:
        yield from _within(condition, 0, 1, "a condition")


def _groups(*operands: Expr) -> Problems:
    if not all(operand.is_group for operand in operands):
        yield "something else is used as a group"


def _numbers(*operands: Expr) -> Problems:
    if any(operand.sizes for operand in operands):
        yield "a group is used as a number"


class _Operands:
    """The sorts, bounds and scopes of expressions. A guard may rule out none, so a card's bounds allow it."""

    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._seen: set[Expr] = set()

    def of_node(self, node: ir.Node) -> Problems:
        program, last_seat = self._program, self._program.players - 1
        match node:
            case ir.Assign():
                for slot, value in node.changes:
                    yield from self._assignment(slot, value)
            case ir.MoveCard():
                yield from self._card(node.card)
                yield from self._zone(node.target)
            case ir.MoveAll():
                yield from self._cards(node.cards)
                yield from self._zone(node.target)
            case ir.Deal():
                yield from self._zone(node.source, is_pile=True)
                for condition, target in node.targets:
                    yield from _truths(condition)
                    yield from self._zone(target)
                    if condition is b.TRUE and target is node.source:
                        yield "a pile is dealt onto itself"
            case ir.Shuffle():
                yield from self._zone(node.zone, is_pile=True)
            case ir.Show():
                yield from self._cards(node.cards)
                yield from _within(node.viewer, NONE, last_seat, "a viewer")
            case ir.Tell():
                yield from self._zone(node.zone) if node.zone else ()
                if len(node.said) != (program.cards if node.zone else len(node.words) - 1):
                    yield "it tells the wrong number of values"
                yield from _within(node.listener, NONE, last_seat, "a listener")
            case ir.Mark() | ir.Head():
                named = [node.step] if isinstance(node, ir.Mark) else node.steps
                yield from (f"there is no step {s}" for s in named if s not in program.setup.ruleset.steps)
            case ir.Probe():
                yield from _truths(node.when)
                if node.gauge not in range(len(program.gauges)):
                    yield "it reports to no gauge"
            case ir.Branch():
                yield from _truths(node.condition)
            case ir.Choose():
                yield from _within(node.player, 0, last_seat, "a player")
                for offer in node.offers:
                    yield from self._offer(offer)
                    if offer.is_chance != node.is_chance:
                        yield "chance shares a choice with a player"
            case ir.End():
                yield from _truths(*node.winners)
                if len(node.winners) != program.players:
                    yield "it does not say of each seat whether it has won"
            case ir.Fail():
                pass
            case _:
                assert_never(node)
        for e in _unscoped(node):
            yield from self.value(e)

    def value(self, e: Expr, scope: Iterable[ir.Binder] = ()) -> Problems:
        if e.op is Op.RANGE:
            yield "a range is used as a value"
        yield from _numbers(e)
        yield from self._term(e, scope)

    def _term(self, e: Expr, scope: Iterable[ir.Binder]) -> Problems:
        if e.free - {binder.item for binder in scope}:
            yield "an item is used outside its binder"
        for inner in subexpressions([e], self._seen):
            if inner.low > inner.high:
                yield "an expression can take no value"
            operands = inner.args[1:] if inner.op in FOLDS else inner.args
            if any(arg.op is Op.RANGE for arg in operands):
                yield "a range is used as a value"
            if any(arg.op in SOURCES_OF_GROUPS for arg in operands):
                yield "a source of groups is used as a value"
            yield from self._operation(inner)

    def _operation(self, e: Expr) -> Problems:
        match e.op:
            case Op.LOAD:
                yield from self._slots(e.args[0])
                if any(slot.low < e.low or slot.high > e.high for slot in self._named(e.args[0])):
                    yield "a slot is read with narrower bounds than it has"
            case Op.NOT | Op.AND | Op.OR:
                yield from _truths(*e.args)
            case Op.ITE:
                yield from _truths(e.args[0])
                yield from (_groups if e.is_group else _numbers)(*e.args[1:])
            case Op.TABLE:
                if len(e.data) != e.args[0].high - e.args[0].low + 1:
                    yield "a table does not fit its index"
                if not e.low <= min(e.data) <= max(e.data) <= e.high:
                    yield "a table has an entry outside its bounds"
            case Op.SIZE:
                yield from () if e.args[0].is_group else self._zone(e.args[0])
            case Op.ZONE_OF | Op.POSITION:
                yield from self._card(e.args[0])
            case Op.AT:
                yield from self._zone(e.args[0], is_pile=True)
            case Op.GROUP:
                for card in e.args:
                    yield from self._card(card)
            case Op.UNION | Op.WORD:
                yield from _groups(*e.args)
            case Op.HAS:
                yield from _groups(e.args[0])
                yield from self._card(e.args[1])
            case Op.SUBSETS:
                yield from _groups(e.args[0])
                yield from _numbers(*e.args[1:])
            case Op.SUM | Op.GATHER:
                yield from self._source(e.data[0], e.args[0])
                yield from (_numbers if e.op is Op.SUM else _groups)(e.args[1])
            case Op.BEST | Op.SELECT | Op.BEST_GROUP | Op.SPLIT:
                yield from self._choice_among(e)
            case Op.UNKNOWN:
                yield "an unknown belongs only in a model"
            case Op.STORED | Op.RANGE | Op.LINEAR | Op.MUL | Op.DIV | Op.MOD | Op.EQ | Op.LE:
                yield from _numbers(*e.args)
            case Op.CONST | Op.BOUND:
                pass
            case _:
                assert_never(e.op)

    def _choice_among(self, e: Expr) -> Problems:
        source, condition, *keys = e.args
        allowed = {Op.BEST_GROUP: source.op in SOURCES_OF_GROUPS, Op.SPLIT: source.op is Op.SUBSETS}
        if not allowed.get(e.op, source.has_cards):
            yield "a fold has the wrong sort of source"
        yield from self._source(e.data[0], source)
        yield from _truths(condition)
        yield from _numbers(*keys)

    def _card(self, card: Expr) -> Problems:
        return _within(card, NONE, self._program.cards - 1, "a card")

    def _zone(self, zone: Expr, is_pile: bool = False) -> Problems:
        zones = self._program.zones
        if outside := list(_within(zone, 0, len(zones) - 1, "a zone")):
            yield from outside
        elif is_pile and not all(zones[number].ordered for number in _outcomes(zone)):
            yield "a set is used as a pile"

    def _named(self, slot: Expr) -> list[ir.Slot]:
        slots = self._program.slots
        return [slots[number] for number in slot.values] if 0 <= slot.low <= slot.high < len(slots) else []

    def _slots(self, slot: Expr) -> Problems:
        yield from _within(slot, 0, len(self._program.slots) - 1, "a slot")
        if len({(named.family, named.role) for named in self._named(slot)}) > 1:
            yield "a slot can be of several families"

    def _assignment(self, slot: Expr, value: Expr) -> Problems:
        yield from self._slots(slot)
        for low, high in {(named.low, named.high) for named in self._named(slot)}:
            yield from _within(value, low, high, "an assigned value")

    def _source(self, item: Expr, source: Expr) -> Problems:
        cards = self._program.cards
        low, high = (0, cards - 1) if source.has_cards else (source.low, source.high)
        fits = item.low <= low and high <= item.high and not item.is_group
        if source.op in SOURCES_OF_GROUPS:
            (least, most), (fewest, largest) = sizes_of(item, cards), sizes_of(source, cards)
            fits = item.is_group and least <= fewest and largest <= max(most, fewest)
        if item.op is not Op.BOUND or not fits:
            yield "an item cannot take every value of its source"
        if source.is_zone:
            yield from self._zone(source)

    def _scope(self, binders: tuple[ir.Binder, ...], conditions: list[Expr]) -> Problems:
        for count, binder in enumerate(binders):
            yield from self._source(binder.item, binder.source)
            yield from self._term(binder.source, binders[:count])
        for condition in conditions:
            yield from _truths(condition)
            yield from self.value(condition, binders)

    def _cards(self, cards: ir.Cards) -> Problems:
        if cards.binder.source.op is Op.RANGE:
            yield "cards are taken from a range"
        if cards.binder.source.sizes:
            yield "cards are taken from a group"
        yield from self._scope((cards.binder,), [cards.condition])

    def _offer(self, offer: ir.Offer) -> Problems:
        demands = [demand.condition for demand in (*offer.duties, *offer.advice)]
        yield from self._scope(offer.binders, [offer.condition, *demands])
        if_able = [duty.if_able for duty in offer.duties]
        if if_able != sorted(if_able):
            yield "an if-able stands before a must"
        for argument in offer.arguments:
            slot = b.const(argument.slot)
            yield from self.value(argument.value, offer.binders)
            yield from self._assignment(slot, argument.value)
            if any(named.role != "local" for named in self._named(slot)):
                yield "an argument is not kept in a local"


def _unscoped(node: ir.Node) -> list[Expr]:
    """What a node evaluates outside its binders."""
    if isinstance(node, ir.Choose):
        return [node.player]
    if isinstance(node, ir.MoveAll):
        return [node.target]
    return [node.viewer] if isinstance(node, ir.Show) else graph.expressions(node)


def _outcomes(e: Expr) -> set[int]:
    """Zones that it names. The bounds of a choice between two piles may span a set that it never is."""
    return set(e.data) if e.op is Op.TABLE else {int(e.low), int(e.high)}
