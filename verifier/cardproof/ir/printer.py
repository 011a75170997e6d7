"""A program, or one of its expressions, as text for a person. docs/command-line.md explains the notation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import assert_never

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import DECK, INFINITY, NONE, SOURCES_OF_GROUPS, Bound, Expr, Op, subexpressions
from cardproof.syntax.diagnostics import Span, printable

# What a number stands for. A slot's own number has the sort _SLOT.
Sort = types.Scalar
_ZONE, _SLOT = Sort("a zone"), Sort("a slot")

# A subterm no longer than this reads better repeated than named.
_SHORT = 30
# Subterms are named at this depth, shared or not, which keeps the recursion shallow.
_DEEPEST = 50


class _Level(IntEnum):
    """How tightly a text binds."""

    CHOICE = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    ATOM = auto()


def show_expression(program: ir.Program, expr: Expr) -> str:
    """On one line, such as `$1 * $1 > 9 where $1 = …`."""
    terms = _Terms(_Names(program), [expr])
    text = terms.text(expr)
    return f"{text} where {', '.join(terms.definitions)}" if terms.definitions else text


def _sight(program: ir.Program, place: ir.Zone | ir.Slot) -> str:
    seers = ((seat, seer) for seat, seer in enumerate(place.seers) if seer is not b.FALSE)
    cases = [
        f"{seat}" if seer is b.TRUE else f"{seat} if {show_expression(program, seer)}" for seat, seer in seers
    ]
    return f"seen by {'; '.join(cases)}" if cases else place.sight


def show_program(program: ir.Program) -> Iterator[str]:
    """Its lines: the zones, slots and gauges, and then the nodes."""
    names = _Names(program)
    for number, zone in enumerate(program.zones):
        start = ", holds the pack" if number == program.start_zone else ""
        yield f"zone {zone.name}: {'pile' if zone.ordered else 'set'}, {_sight(program, zone)}{start}"
    for name, slot in zip(names.slots, program.slots, strict=True):
        sight = f", {_sight(program, slot)}" if slot.role == "variable" else ""
        initial = names.value(slot.initial, slot.type)
        yield f"{slot.role} {name}: {slot.type}{_bounds(slot.low, slot.high)} = {initial}{sight}"
    for number, gauge in enumerate(program.gauges):
        yield f"gauge {number}: {_one_line(gauge.name)}"
    source = None
    for at, node in enumerate(program.nodes):
        if (heading := _source_line(node.span)) != source:
            source = heading
            yield from ("", heading)
        terms = _Terms(names, [*graph.expressions(node), *graph.advice(node)])
        first, *rest = _node_lines(node, terms)
        jump = f"; goto {node.next}" if isinstance(node, ir.Effect) and node.next != at + 1 else ""
        yield f"{at:>5}  {first}{jump}"
        yield from (f"         {line}" for line in (*rest, *terms.definitions))


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def _source_line(span: Span) -> str:
    return _one_line(f"# {span.source.name}:{span.line}: {span.source.lines[span.line - 1]}")


def _bounds(low: Bound, high: Bound) -> str:
    return "" if (low, high) == (-INFINITY, INFINITY) else f" from {low} to {high}"


class _Names:
    """Of zones, slots and values. Inlining repeats the names of locals, so these carry their numbers."""

    def __init__(self, program: ir.Program) -> None:
        self.program = program
        pack = program.setup.pack
        self.card_parts = {
            tuple(NONE if face.suit is None else face.suit for face in pack.faces): "suit",
            tuple(face.rank for face in pack.faces): "rank",
            pack.orders: "order",
        }
        uses = Counter(slot.name for slot in program.slots)
        self.slots = [
            _one_line(slot.name) if uses[slot.name] == 1 and slot.role != "local" else _numbered(slot, number)
            for number, slot in enumerate(program.slots)
        ]

    def value(self, value: int, sort: Sort) -> str:
        if sort == _SLOT:
            return self.slots[value]
        if sort == _ZONE:
            return "deck" if value == DECK else self.program.zones[value].name
        is_named = value >= NONE and (sort.name != "card" or value < self.program.cards)
        if sort.members and value >= len(sort.members):
            is_named = False
        return self.program.setup.write(value, sort) if is_named else str(value)

    def family(self, address: Expr, sort: Sort) -> tuple[str, int] | None:
        """If all that the address can name is of one family: its name, and the index less the address."""
        places: Sequence[ir.Slot | ir.Zone] = self.program.slots if sort == _SLOT else self.program.zones
        first = int(address.low)
        family = places[first].family
        if first < 0 or places[int(address.high)].family != family:
            return None
        if places[first].name == family:
            # The cells that a loop keeps, one for each card.
            return self.value(first, sort), -first
        while first > 0 and places[first - 1].family == family:
            first -= 1
        index = places[first].name.removeprefix(family).strip("[]")
        is_range = index.removeprefix("-").isdecimal() and getattr(places[first], "card", None) is None
        return family, (int(index) if is_range else 0) - first


def _numbered(slot: ir.Slot, number: int) -> str:
    return f"{_one_line(slot.name).replace(' ', '_')}#{number}"


class _Terms:
    """Writes expressions under `roots`. Each of the `definitions` names a subterm that they share."""

    def __init__(self, names: _Names, roots: Sequence[Expr]) -> None:
        self.names = names
        self.definitions: list[str] = []
        self._written: dict[tuple[Expr, Sort], tuple[str, _Level]] = {}
        self._items: dict[Expr, str] = {}
        self._cards: set[Expr] = set()
        self._deep: dict[Expr, str] = {}
        terms = subexpressions(roots)
        self._uses = Counter([*roots, *(arg for term in terms for arg in term.args)])
        depths: dict[Expr, int] = {}
        for term in terms:
            depths[term] = 1 + max((depths[arg] for arg in term.args), default=0)
            if depths[term] >= _DEEPEST and term.op is not Op.RANGE and term.op not in SOURCES_OF_GROUPS:
                self._deep[term], depths[term] = self._define(self.text(term)), 0

    def text(self, e: Expr, sort: Sort | None = None, level: _Level = _Level.CHOICE) -> str:
        """In brackets if it binds less tightly than `level`."""
        sort = sort or self._sort(e)
        if (e, sort) not in self._written:
            text, own = self._write(e, sort)
            if self._uses[e] > 1 and len(text) > _SHORT:
                text, own = self._define(text), _Level.ATOM
            self._written[e, sort] = text, own
        text, own = self._written[e, sort]
        return text if own >= level else f"({text})"

    def truth(self, e: Expr, level: _Level = _Level.CHOICE) -> str:
        return self.text(e, types.BOOL, level)

    def binding(self, item: Expr, source: Expr, condition: Expr = b.TRUE) -> str:
        if source.has_cards:
            self._cards.add(item)
        name, among = self.text(item), self._source(source)
        return f"{name} in {among}" + ("" if condition is b.TRUE else f" where {self.truth(condition)}")

    def _source(self, source: Expr) -> str:
        return self.text(source, _ZONE if source.is_zone or source is b.WHOLE_DECK else None, _Level.OR)

    def _define(self, text: str) -> str:
        name = f"${len(self.definitions) + 1}"
        self.definitions.append(f"{name} = {text}")
        return name

    def _sort(self, e: Expr) -> Sort:
        if e.op is Op.LOAD:
            return self.names.program.slots[int(e.args[0].low)].type
        if e.op in (Op.AT, Op.BEST) or e in self._cards:
            return types.CARD
        return _ZONE if e.op is Op.ZONE_OF else types.NUMBER

    def _joined(
        self, word: str, args: Iterable[Expr], sort: Sort | None, level: _Level
    ) -> tuple[str, _Level]:
        return f" {word} ".join([self.text(arg, sort, _Level(level + 1)) for arg in args]), level

    def _write(self, e: Expr, sort: Sort) -> tuple[str, _Level]:
        if sort in (_ZONE, _SLOT) and not (e.op in (Op.CONST, Op.ZONE_OF) or self._is_choice(e)):
            family = self.names.family(e, sort)
            name, shift = family or ("zone" if sort == _ZONE else "slot", 0)
            return f"{name}[{self.text(b.add(e, b.const(shift)), types.NUMBER)}]", _Level.ATOM
        if e in self._deep:
            return self._deep[e], _Level.ATOM
        args = e.args
        match e.op:
            case Op.CONST:
                return self.names.value(e.data, sort), _Level.ATOM
            case Op.LOAD:
                return self.text(args[0], _SLOT, _Level.ATOM), _Level.ATOM
            case Op.BOUND:
                return self._items.setdefault(e, f"@{len(self._items) + 1}"), _Level.ATOM
            case Op.LINEAR:
                return self._linear(e), _Level.SUM
            case Op.MUL | Op.DIV | Op.MOD:
                word = {Op.MUL: "*", Op.DIV: "/", Op.MOD: "mod"}[e.op]
                return self._joined(word, args, types.NUMBER, _Level.PRODUCT)
            case Op.EQ | Op.LE:
                return self._comparison(e, "==", "<=", ">=")
            case Op.NOT if args[0].op in (Op.EQ, Op.LE) and args[0] not in self._deep:
                return self._comparison(args[0], "!=", ">", "<")
            case Op.NOT:
                return f"not {self.truth(args[0], _Level.NOT)}", _Level.NOT
            case Op.AND:
                return self._joined("and", args, types.BOOL, _Level.AND)
            case Op.OR:
                return self._joined("or", args, types.BOOL, _Level.OR)
            case Op.ITE:
                then, condition = self.text(args[1], sort, _Level.OR), self.truth(args[0], _Level.OR)
                return f"{then} if {condition} else {self.text(args[2], sort)}", _Level.CHOICE
            case Op.TABLE:
                return self._table(e, sort)
            case Op.SIZE:
                return f"count({self._source(args[0])})", _Level.ATOM
            case Op.ZONE_OF | Op.POSITION:
                return f"{e.op.name.lower()}({self.text(args[0], types.CARD)})", _Level.ATOM
            case Op.AT:
                return f"card_at({self.text(args[0], _ZONE)}, {self.text(args[1])})", _Level.ATOM
            case Op.RANGE:
                return self._joined("to", args, types.NUMBER, _Level.COMPARISON)
            case Op.GROUP:
                return f"[{', '.join(self.text(card, types.CARD) for card in args)}]", _Level.ATOM
            case Op.UNION:
                return self._joined("+", args, None, _Level.SUM)
            case Op.HAS:
                card = self.text(args[1], types.CARD, _Level.SUM)
                return f"{card} in {self.text(args[0], level=_Level.SUM)}", _Level.COMPARISON
            case Op.WORD:
                return f"word({self.text(args[0])}, {e.data[0]})", _Level.ATOM
            case Op.STORED:
                return f"stored({', '.join(map(self.text, args))})", _Level.ATOM
            case Op.SUBSETS:
                counts, _ = self._joined("to", dict.fromkeys(args[1:]), types.NUMBER, _Level.COMPARISON)
                return f"{counts} of {self.text(args[0], level=_Level.SUM)}", _Level.COMPARISON
            case Op.SUM | Op.GATHER:
                binding = self.binding(e.data[0], args[0])
                return f"{e.op.name.lower()}({self.text(args[1])} for {binding})", _Level.ATOM
            case Op.BEST | Op.BEST_GROUP | Op.SELECT | Op.SPLIT:
                binding = self.binding(e.data[0], args[0], args[1])
                keys = f" by {' then '.join(map(self.text, args[2:]))}" if args[2:] else ""
                return f"{e.op.name.lower()}({binding}{keys})", _Level.ATOM
            case Op.UNKNOWN:
                arguments = f"({', '.join(map(self.text, args))})" if args else ""
                return f"?{_one_line(e.data[0])}{arguments}", _Level.ATOM
            case _:
                assert_never(e.op)

    def _is_choice(self, e: Expr) -> bool:
        return e.op is Op.ITE and e not in self._deep

    def _comparison(self, e: Expr, equality: str, order: str, mirrored: str) -> tuple[str, _Level]:
        if e.op is Op.LE and e.args[0].is_const:
            return self._joined(mirrored, reversed(e.args), types.NUMBER, _Level.COMPARISON)
        if e.op is Op.LE:
            return self._joined(order, e.args, types.NUMBER, _Level.COMPARISON)
        sort = next((sort for sort in map(self._sort, e.args) if sort != types.NUMBER), types.NUMBER)
        return self._joined(equality, e.args, sort, _Level.COMPARISON)

    def _linear(self, e: Expr) -> str:
        constant, factors = e.data
        signed = []
        for factor, term in zip(factors, e.args, strict=True):
            text = self.text(term, types.NUMBER, _Level.ATOM)
            signed.append((factor, text if abs(factor) == 1 else f"{abs(factor)} * {text}"))
        if constant:
            signed.append((constant, str(abs(constant))))
        text = " ".join(f"{'-' if sign < 0 else '+'} {term}" for sign, term in signed)
        return f"-{text[2:]}" if factors[0] < 0 else text[2:]

    def _table(self, e: Expr, sort: Sort) -> tuple[str, _Level]:
        (index,) = e.args
        is_by_card = self._sort(index).name == "card"
        # Where a guard has ruled out none, its entry is a copy of the first card's.
        entries = e.data[1:] if index.low == NONE and e.data[0] == e.data[1] else e.data
        if is_by_card and (part := self.names.card_parts.get(entries)):
            return f"{self.text(index, level=_Level.ATOM)}.{part}", _Level.ATOM
        keys_by_value: dict[int, list[str]] = {}
        for key, value in zip(index.values, e.data, strict=True):
            keys_by_value.setdefault(value, []).append(self.names.value(key, self._sort(index)))
        keys = {value: " ".join(listed) for value, listed in keys_by_value.items()}
        if e.is_truth and (sort == types.BOOL or (sort == types.NUMBER and is_by_card)):
            return f"{self.text(index, level=_Level.SUM)} in {{{keys[1]}}}", _Level.COMPARISON
        rows = (f"{listed}: {self.names.value(value, sort)}" for value, listed in keys.items())
        return f"{{{', '.join(rows)}}}[{self.text(index)}]", _Level.ATOM


def _node_lines(node: ir.Node, terms: _Terms) -> Iterator[str]:
    text, truth, slots = terms.text, terms.truth, terms.names.program.slots
    match node:
        case ir.Assign():
            for slot, value in node.changes:
                yield f"{text(slot, _SLOT)} := {text(value, slots[int(slot.low)].type)}"
        case ir.MoveCard():
            yield f"move {text(node.card, types.CARD)} {_target(node, terms)}"
        case ir.MoveAll():
            yield f"move all {_cards(node.cards, terms)} {_target(node, terms)}"
        case ir.Deal():
            yield f"deal {text(node.count)} from {text(node.source, _ZONE)}"
            for condition, zone in node.targets:
                yield f"under {text(zone, _ZONE)}{_when(condition, terms)}"
        case ir.Shuffle():
            yield f"shuffle {text(node.zone, _ZONE)}"
        case ir.Show():
            viewer = "everyone" if node.viewer is b.NOTHING else text(node.viewer)
            yield f"show {_cards(node.cards, terms)} to {viewer}"
        case ir.Tell():
            listener = "everyone" if node.listener is b.NOTHING else text(node.listener)
            about = f" of each card in {text(node.zone, _ZONE)}" if node.zone else ""
            values = ", ".join(text(said.value, said.type) for said in node.said)
            yield f"tell {listener} {'{}'.join(node.words)!r}{about}: {values}"
        case ir.Mark():
            yield f"{'start' if node.starts else 'complete'} {node.step}{_seal(node.seal)}"
        case ir.Head():
            yield f"loop head in {' > '.join(node.steps)}"
        case ir.Probe():
            yield f"probe gauge {node.gauge}: {text(node.value)}{_when(node.when, terms)}"
        case ir.Branch():
            yield f"if {truth(node.condition)} goto {node.then} else {node.otherwise}"
        case ir.Choose():
            chooser = "chance" if node.is_chance else f"seat {text(node.player)}"
            yield f"{chooser} chooses; if stuck goto {node.stuck}"
            for offer in node.offers:
                yield f"offer {offer.action}{_seal(offer.seal)}; goto {offer.next}"
                yield from (f"  {line}" for line in _offer_lines(offer, terms))
        case ir.End():
            yield f"end; has won: {', '.join(map(truth, node.winners))}"
        case ir.Fail():
            yield f"{'stuck' if node.stuck else 'fail'}: {_one_line(node.reason)}"
        case _:
            assert_never(node)


def _offer_lines(offer: ir.Offer, terms: _Terms) -> Iterator[str]:
    for binder in offer.binders:
        yield f"for {terms.binding(binder.item, binder.source)}"
    if offer.condition is not b.TRUE:
        yield f"where {terms.truth(offer.condition)}"
    for kind, demands in (("duty", offer.duties), ("advice", offer.advice)):
        for demand in demands:
            force = "if able" if demand.if_able else "must"
            yield f"{kind} {demand.rule}, {force}: {terms.truth(demand.condition)}"
    for argument in offer.arguments:
        spoken = ", spoken" if argument.is_spoken else ""
        yield f"{terms.names.slots[argument.slot]} := {terms.text(argument.value, argument.type)}{spoken}"


def _cards(cards: ir.Cards, terms: _Terms) -> str:
    return terms.binding(cards.binder.item, cards.binder.source, cards.condition)


def _target(node: ir.MoveCard | ir.MoveAll, terms: _Terms) -> str:
    return f"{'under' if node.under else 'to'} {terms.text(node.target, _ZONE)}"


def _seal(seal: int | None) -> str:
    return "" if seal is None else f", seal {seal}"


def _when(condition: Expr, terms: _Terms) -> str:
    return "" if condition is b.TRUE else f" when {terms.truth(condition)}"
