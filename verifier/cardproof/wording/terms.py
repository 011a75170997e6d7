"""Puts terms of the IR into a card player's words. A term that has none in the ruleset gives None."""

from collections.abc import Iterable, Mapping, Sequence

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.syntax import tree
from cardproof.wording import english, nouns
from cardproof.wording.comparisons import related
from cardproof.wording.english import listed
from cardproof.wording.lexicon import Lexicon, Value
from cardproof.wording.nouns import Noun

# A list longer than this no longer reads as a phrase.
_MOST_NAMED = 4
_CONDITIONS = (Op.EQ, Op.LE, Op.NOT, Op.AND, Op.OR)
_PRODUCTS = {Op.MUL: "{} times {}", Op.DIV: "{} divided by {}", Op.MOD: "the remainder of {} divided by {}"}


def _weights(e: Expr) -> tuple[int, ...] | None:
    """What each card counts for, if this adds up, in one zone, something that is printed on the cards."""
    if e.op is not Op.SUM or not e.args[0].is_zone:
        return None
    body = e.args[1]
    return tuple(body.data) if body.op is Op.TABLE and body.args[0] is e.data[0] else None


class Terms:
    def __init__(self, program: ir.Program) -> None:
        self._program, self._lexicon = program, Lexicon(program.setup.ruleset)
        nodes = (node for step in program.setup.ruleset.steps.values() for node in tree.descendants(step))
        typed = program.setup.ruleset.types
        self._locals = {node.text: node for node in nodes if isinstance(node, tree.Name) and node in typed}
        faces = program.setup.pack.faces
        self._printed = {
            "suit": tuple(NONE if face.suit is None else face.suit for face in faces),
            "rank": tuple(face.rank for face in faces),
        }
        # A claim about every seat has several `old` values of one name. What each holds tells them apart.
        changes = (change for node in program.nodes if isinstance(node, ir.Assign) for change in node.changes)
        self._olds = {s: value for s, value in changes if program.slots[int(s.low)].name.startswith("old(")}

    def values(self, found: Mapping[Expr, int]) -> tuple[str, ...]:
        """Such as "the stock has no cards", for each term that has words."""
        return self.facts(b.equal(term, b.const(value)) for term, value in found.items())

    def holding(self, zone: int, cards: Sequence[int], among: Sequence[int] | None = None) -> str | None:
        """Such as "only 7H and 8H are on the table"; or which of the cards `among` the zone has."""
        noun, names = self._zone(b.const(zone)), self._program.setup.pack.names
        if noun is None:
            return None
        held = [names[card] for card in cards if among is None or card in among]
        lacking = [*dict.fromkeys(names[card] for card in among or () if names[card] not in held)]
        if not held:
            return f"there is no {listed(lacking, 'or')} {noun.inside}" if lacking else noun.cards().of("0")
        said = f"{listed(held)} {'is' if len(held) == 1 else 'are'} {noun.inside}"
        if among is None:
            return f"only {said}"
        return f"{said}, but not {listed(lacking, 'or')}" if lacking else said

    def has_words(self, term: Expr) -> bool:
        return bool(self.values({term: int(min(max(term.low, 0), term.high))}))

    def facts(self, tests: Iterable[Expr]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.fact, tests))))

    def fact(self, test: Expr, holds: bool = True) -> str | None:
        said = self._fact(test, holds)
        return said and nouns.plain(said)

    def quantity(self, e: Expr) -> str | None:
        noun = self._noun(e)
        return nouns.plain(noun.text) if noun else None

    # ---- Clauses

    def _fact(self, test: Expr, holds: bool) -> str | None:
        if test.op is Op.NOT:
            return self.fact(test.args[0], not holds)
        if test.op in (Op.AND, Op.OR):
            parts = [part if holds else b.not_(part) for part in test.args]
            return self._either(parts) if (test.op is Op.OR) == holds else self._joined(parts, "and")
        if test.op is Op.EQ:
            return self._equality(test.args[0], test.args[1], holds)
        if test.op is Op.LE:
            low, high = test.args if holds else (b.add(test.args[1], b.ONE), test.args[0])
            return self._comparison(b.subtract(low, high), "<=", ">=")
        if test.op is Op.TABLE and self._type(test.args[0]) == types.CARD:
            return self._card_is(test, holds)
        if test.op is Op.TABLE and (noun := self._noun(index := test.args[0])):
            entries = zip(index.values, test.data, strict=True)
            fitting = [self._value(index, value) for value, entry in entries if bool(entry) == holds]
            return f"{noun} {noun.is_} {listed(fitting, 'or')}" if 0 < len(fitting) <= _MOST_NAMED else None
        if test.op is Op.LOAD and self._type(test) == types.BOOL:
            if declared := self._declared(self._program.slots, test.args[0]):
                return self._lexicon.clause(*declared, holds)
            if self._program.slots[int(test.args[0].low)].name == "winners" and test.args[0].is_const:
                seat = test.args[0].data - [slot.name for slot in self._program.slots].index("winners")
                return f"seat {seat} {'wins' if holds else 'does not win'}"
        return None if test.is_const else self._is(test, b.const(holds), True)

    def _card_is(self, test: Expr, holds: bool) -> str | None:
        """Such as "the card is a king". What holds of none goes unsaid."""
        card, entries = self._noun(test.args[0]), test.data[-self._program.cards :]
        sorts = (
            (sort, "" if truth == holds else "not ")
            for truth in (holds, not holds)
            if (sort := self._sort([n for n, entry in enumerate(entries) if bool(entry) == truth]))
        )
        sort, no = min(sorts, key=lambda found: len(found[0]), default=(None, ""))
        return f"{card} is {no}{sort}" if card and sort and len(entries) == self._program.cards else None

    def _sort(self, cards: list[int]) -> str | None:
        """What one of these cards is: "a king or an ace", "in hearts", "QS"."""
        part, names = self._named_by(cards) or ("", [])
        said = (
            listed([*map(english.with_article, names)] if part == "rank" else names, "or") if names else None
        )
        return f"in {said}" if part == "suit" else said

    def _joined(self, tests: Sequence[Expr], word: str) -> str | None:
        parts = self.facts(tests)
        return listed(parts, word) if 0 < len(parts) == len(tests) <= _MOST_NAMED else None

    def _either(self, tests: Sequence[Expr]) -> str | None:
        """An invariant is mostly a rule with exceptions, and its last part is the rule."""
        cases, rule = self._joined([*map(b.not_, tests[:-1])], "and"), self.fact(tests[-1])
        return cases and rule and f"{rule} whenever {cases}"

    def _equality(self, left: Expr, right: Expr, holds: bool) -> str | None:
        if left.op is Op.ZONE_OF and right.is_const and right.data != NONE:
            card, zone = self._card(left.args[0]), self._zone(right)
            return f"{card} is {'' if holds else 'not '}{zone.inside}" if card and zone else None
        if left.op is Op.LINEAR:
            operator = "==" if holds else "!="
            return self._comparison(b.subtract(left, right), operator, operator)
        return self._is(left, right, holds)

    def _is(self, left: Expr, right: Expr, holds: bool) -> str | None:
        noun, is_number = self._noun(left), self._type(left) == types.NUMBER
        other = self._value(left, right.data) if right.is_const else self._noun(right)
        if noun is None or other is None:
            return None
        if (right is b.ZERO or (right is b.ONE and left.is_truth)) and (card := self._lone_card(left)):
            no = "not " if holds == (right is b.ZERO) else ""
            return f"{card} is {no}{(self._zone(left.args[0]) or noun).inside}"
        if right is b.NOTHING and not is_number:
            return noun.is_none(holds)
        if noun.deed and holds:
            return f"{other} {noun.deed}"
        return related(noun, "==" if holds else "!=", other)

    def _comparison(self, difference: Expr, operator: str, mirrored: str) -> str | None:
        """Of `difference` with zero, its terms moved so that none has a minus sign."""
        sides = self._sides(difference)
        if sides is None:
            return None
        left, right, constant = sides
        if (
            operator == "<="
            and difference.op is Op.LINEAR
            and difference.data == (1, (-1,))
            and self._lone_card(difference.args[0])
        ):
            return self._is(difference.args[0], b.ZERO, False)
        if not left:
            return related(_total(right), mirrored, Noun(str(constant)))
        if not right:
            return related(_total(left), operator, Noun(str(-constant)))
        if constant == 1 and operator == "<=":
            return related(_total(left), "<", _total(right))
        return related(_total(left), operator, _total(right, -constant))

    def _sides(self, e: Expr) -> tuple[list[Noun], list[Noun], int] | None:
        """What a sum adds, what it takes away, and its constant."""
        constant, factors = e.data if e.op is Op.LINEAR else (0, (1,))
        added: list[Noun] = []
        taken: list[Noun] = []
        parts = list(zip(factors, e.args if e.op is Op.LINEAR else (e,), strict=True))
        named: list[tuple[int, Noun | None]] = []
        for factor, term in parts:
            family, noun = self._for_every_seat(term)
            if not all((factor, member) in parts for member in family):
                family, noun = [term], self._noun(term)
            named += [(factor, noun)] if term is family[0] and term.op not in _CONDITIONS else []
        for factor in dict.fromkeys(factor for factor, term in parts if term.op in _CONDITIONS):
            alike = [term for each, term in parts if each == factor and term.op in _CONDITIONS]
            named.append((factor, self._how_many_hold(alike)))
        for factor, noun in named:
            if noun is None:
                return None
            (added if factor > 0 else taken).append(
                noun if abs(factor) == 1 else Noun(f"{abs(factor)} times {noun}")
            )
        return added, taken, constant

    def _for_every_seat(self, e: Expr) -> tuple[list[Expr], Noun | None]:
        """The same size or number for each of three seats or more, and words for their sum. Else just `e`."""
        program = self._program
        places: Sequence[ir.Slot | ir.Zone] = program.slots if e.op is Op.LOAD else program.zones
        if e.op in (Op.LOAD, Op.SIZE) and e.args[0].is_const and e.args[0].data >= 0 and program.players > 2:
            own = places[e.args[0].data]
            declared = self._lexicon.indexed(own.name) if own.owner is not None else None
            if declared and self._type(e) == types.NUMBER:
                first, noun = (
                    e.args[0].data - (own.owner or 0),
                    self._lexicon.noun(declared[0], [Noun("a seat")]),
                )
                family = [b.rebuild(e, [b.const(first + seat)]) for seat in range(program.players)]
                return family, Noun(f"the sum over the seats of {noun.size() if e.op is Op.SIZE else noun}")
        return [e], self._noun(e)

    # ---- Nouns

    def _noun(self, e: Expr) -> Noun | None:
        if e.is_const:
            return Noun(str(e.data))
        if e.op is Op.LOAD:
            return self._slot(e)
        if e.op is Op.SIZE and (zone := self._zone(e.args[0])):
            return zone.size()
        if e.op is Op.SUM:
            return self._sum(e)
        if (part := self._part_read(e)) and self._type(e.args[0]) == types.CARD:
            card = self._noun(e.args[0])
            return card and Noun(f"the {part} of {card}")
        if e.op is Op.AT and e.args[1] is b.ZERO and (zone := self._zone(e.args[0])):
            return Noun(f"the top card of {zone}")
        if e.op is Op.LINEAR and (sides := self._sides(e)):
            added, taken, constant = sides
            first = _total(added, constant) if added else constant
            return Noun(" minus ".join(map(str, (first, *taken))), is_compound=True)
        if e.op in _PRODUCTS:
            left, right = map(self._noun, e.args)
            if left is None or right is None or right.is_compound:
                return None
            return Noun(
                _PRODUCTS[e.op].format(f"the result of {left}," if left.is_compound else left, right),
                is_compound=True,
            )
        return self._how_many_hold([e]) if e.op in _CONDITIONS else None

    def _how_many_hold(self, conditions: Sequence[Expr]) -> Noun | None:
        facts = [self.fact(condition) for condition in conditions]
        if not all(facts):
            return None
        if len(facts) == 1:
            return Noun(f"a point for whether {facts[0]}")
        return Noun(f"the number that hold out of {english.listed(f'“{fact}”' for fact in facts)}")

    def _slot(self, e: Expr) -> Noun | None:
        slots, lexicon = self._program.slots, self._lexicon
        if earlier := self._olds.get(e.args[0]):
            noun = self._noun(earlier)
            return noun and Noun(f"{noun} at the start of the step", noun.is_plural)
        if declared := self._declared(slots, e.args[0]):
            return lexicon.noun(*declared)
        name = slots[int(e.args[0].low)].name
        if name.startswith("times("):
            return lexicon.times(*name.removeprefix("times(").removesuffix(")").split(" in "))
        return lexicon.local(self._locals[name]) if name in self._locals and e.args[0].is_const else None

    def _zone(self, e: Expr) -> Noun | None:
        declared = self._declared(self._program.zones, e) if e.is_zone else None
        return self._lexicon.noun(*declared) if declared else None

    def _declared(self, places: Sequence[ir.Zone | ir.Slot], number: Expr) -> tuple[Value, list[Noun]] | None:
        """The index may be a variable, as in `hand[leader]`."""
        first = places[int(number.low)]
        is_local = isinstance(first, ir.Slot) and first.role == "local"
        declared = None if is_local else self._lexicon.indexed(first.name)
        if declared is None or number.is_const:
            return declared
        index = b.subtract(number, b.const(int(number.low)))
        dimension = getattr(declared[0], "dimension", None)
        is_an_index = index.op is Op.LOAD and self._type(index) == self._program.setup.ruleset.types.get(
            dimension or declared[0]
        )
        noun = self._noun(index) if is_an_index and dimension else None
        return (declared[0], [noun]) if noun else None

    def _card(self, e: Expr) -> Noun | None:
        return Noun(self._program.setup.pack.names[e.data]) if e.is_const else self._noun(e)

    def _type(self, e: Expr) -> types.Scalar:
        if e.op is Op.LOAD:
            return self._program.slots[int(e.args[0].low)].type
        return types.CARD if e.op in (Op.AT, Op.BEST) else types.NUMBER

    def _value(self, e: Expr, value: int) -> Noun:
        return self._lexicon.value(self._program.setup, value, self._type(e))

    def _sum(self, e: Expr) -> Noun | None:
        weights = _weights(e)
        zone = self._zone(e.args[0]) if weights else None
        if weights is None or zone is None:
            return self._matching(e)
        counting = [card for card, weight in enumerate(weights) if weight]
        if not e.args[1].is_truth:
            if len(each := {weights[card] for card in counting}) == 1 and (kind := self._kind(counting)):
                return Noun(f"{each.pop()} times the number of {english.plural(kind)} {zone.inside}")
            suit = self._one_suit(counting)
            return Noun(f"what the cards{f' of {suit}' if suit else ''} {zone.inside} add up to")
        kind = self._kind(counting)
        if kind is None:
            return None
        return Noun(f"the number of {english.plural(kind)} {zone.inside}", count=zone.cards(kind))

    def _lone_card(self, e: Expr) -> str | None:
        """The card, if this counts just the copies of one."""
        names = self._program.setup.pack.names
        counted = {names[card] for card, weight in enumerate(_weights(e) or ()) if weight}
        return counted.pop() if len(counted) == 1 and e.args[1].is_truth else None

    def _one_suit(self, cards: list[int]) -> str | None:
        setup = self._program.setup
        suit, *others = {setup.pack.faces[card].suit for card in cards} or {None}
        return (
            None
            if others or suit is None
            else self._lexicon.member(setup.ruleset.kinds["suit"].members[suit])
        )

    def _kind(self, cards: list[int]) -> str | None:
        """Such as "card of hearts"."""
        part, names = self._named_by(cards) or ("", [])
        if part == "card":
            return f"card out of {listed(names)}"
        return f"card of {'rank ' if part == 'rank' else ''}{listed(names, 'or')}" if part else None

    def _named_by(self, cards: list[int]) -> tuple[str, list[str]] | None:
        """Whether they are a few whole suits, whole ranks or cards; and the names of those."""
        setup = self._program.setup
        for part, column in self._printed.items():
            members = list(dict.fromkeys(column[card] for card in cards))
            is_whole = sum(map(column.count, members)) == len(cards)
            if is_whole and 0 < len(members) <= _MOST_NAMED and NONE not in members:
                return part, [self._lexicon.member(setup.ruleset.kinds[part].members[n]) for n in members]
        names = list(dict.fromkeys(setup.pack.names[card] for card in cards))
        return ("card", names) if 0 < len(names) <= _MOST_NAMED else None

    def _part_read(self, e: Expr) -> str | None:
        """Which of suit and rank this reads off a card, if either."""
        entries = e.data[-self._program.cards :] if e.op is Op.TABLE else None
        return next((part for part, column in self._printed.items() if column == entries), None)

    def _matching(self, total: Expr) -> Noun | None:
        """For a count of the cards that have the suit or the rank of something else."""
        item, (source, body) = total.data[0], total.args
        for own, other in (body.args, body.args[::-1]) if body.op is Op.EQ else ():
            if (part := self._part_read(own)) and own.args[0] is item and not other.free:
                zone, noun = self._zone(source), self._noun(other)
                if zone and noun:
                    tail = f" whose {part} is {noun}"
                    return Noun(f"the number of cards {zone.inside}{tail}", count=zone.cards(tail=tail))
        return None


def _total(terms: Sequence[Noun], constant: int = 0) -> Noun:
    if len(terms) == 1 and not constant:
        return terms[0]
    shift = f" {'plus' if constant > 0 else 'minus'} {abs(constant)}" if constant else ""
    return Noun(" plus ".join(map(str, terms)) + shift, is_compound=True)
