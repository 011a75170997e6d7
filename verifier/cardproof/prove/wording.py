"""Puts terms of the IR into a card player's words. A term that has none in the ruleset gives None."""

import re
from collections.abc import Iterable, Mapping, Sequence

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir.expr import NONE, Expr, Op
from cardproof.ir.printer import show_expression
from cardproof.ir.program import Assign, Program
from cardproof.syntax import tree

# A list longer than this no longer reads as a phrase.
_MOST_NAMED = 4
# How the IR's printer numbers a local, and what else it writes that no ruleset does.
_NUMBERING = re.compile(r"#\d+")
_NOTATION = re.compile(r"[@${?]|\b(zone_of|position|card_at)\(|\b(zone|slot)\[")


def listed(parts: Sequence[str], word: str = "and") -> str:
    *others, last = parts
    return f"{', '.join(others)} {word} {last}" if others else last


def _is_weighing(e: Expr) -> bool:
    """Whether it adds up, in one zone, something that is printed on the cards."""
    is_of_a_zone = e.op is Op.SUM and e.args[0].is_const and e.args[0] is not b.WHOLE_DECK
    return is_of_a_zone and e.args[1].op is Op.TABLE and e.args[1].args[0] is e.data[0]


class Wording:
    def __init__(self, program: Program) -> None:
        self._program = program
        nodes = (node for step in program.setup.ruleset.steps.values() for node in tree.descendants(step))
        self._names_in_rules = {node.text for node in nodes if isinstance(node, tree.Name)}
        # A claim about every seat has several `old` values of one name. What each holds tells them apart.
        changes = (change for node in program.nodes if isinstance(node, Assign) for change in node.changes)
        self._olds = {s: value for s, value in changes if program.slots[int(s.low)].name.startswith("old(")}

    def values(self, found: Mapping[Expr, int]) -> tuple[str, ...]:
        """Such as "stock is empty", for each term that has words."""
        return self.facts(b.equal(term, b.const(value)) for term, value in found.items())

    def has_words(self, term: Expr) -> bool:
        return bool(self.values({term: int(min(max(term.low, 0), term.high))}))

    def facts(self, tests: Iterable[Expr]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, map(self.fact, tests))))

    def fact(self, test: Expr, holds: bool = True) -> str | None:
        if test.op is Op.NOT:
            return self.fact(test.args[0], not holds)
        if test.op in (Op.AND, Op.OR):
            parts = [part if holds else b.not_(part) for part in test.args]
            return self._either(parts) if (test.op is Op.OR) == holds else self._joined(parts, "and")
        if test.op is Op.EQ:
            return self._equality(test.args[0], test.args[1], holds)
        if test.op is Op.LE:
            low, high = test.args if holds else (b.add(test.args[1], b.ONE), test.args[0])
            return self._order(b.subtract(low, high))
        if test.op is Op.TABLE and (name := self.quantity(index := test.args[0])):
            fitting = [
                self._value(index, value)
                for value, entry in zip(index.values, test.data, strict=True)
                if bool(entry) == holds
            ]
            return f"{name} is {listed(fitting, 'or')}" if len(fitting) <= _MOST_NAMED else None
        name = None if test.is_const else self.quantity(test)
        if name and test.op is Op.LOAD and self._sort(test) != "bool":
            return f"{name} is {self._value(test, int(holds))}"
        return name and f"{name} is {'true' if holds else 'false'}"

    def quantity(self, e: Expr) -> str | None:
        program = self._program
        if counted := self._counted(e):
            return f"the number of {counted[1]} in {counted[0]}"
        if _is_weighing(e) and not e.args[1].is_truth:
            return f"what the cards in {program.zones[e.args[0].data].name} add up to"
        if e.op is Op.AT and e.args[0].is_const and e.args[1] is b.ZERO:
            return f"the top of {program.zones[e.args[0].data].name}"
        if e.op is Op.LOAD and (earlier := self._olds.get(e.args[0])):
            name = self.quantity(earlier)
            return name and f"old({name})"
        slots = [program.slots[number] for number in graph.slots_read([e])]
        if any(slot.role == "local" and slot.name not in self._names_in_rules for slot in slots):
            return None
        text = _NUMBERING.sub("", show_expression(program, e))
        return None if _NOTATION.search(text) else text

    def _joined(self, tests: Sequence[Expr], word: str) -> str | None:
        parts = self.facts(tests)
        return listed(parts, word) if 0 < len(parts) == len(tests) <= _MOST_NAMED else None

    def _either(self, tests: Sequence[Expr]) -> str | None:
        """An invariant is mostly a rule with exceptions, and its last part is the rule."""
        cases, rule = self._joined([*map(b.not_, tests[:-1])], "and"), self.fact(tests[-1])
        return cases and rule and f"{rule} whenever {cases}"

    def _equality(self, left: Expr, right: Expr, holds: bool) -> str | None:
        verb, zones = "is" if holds else "is not", self._program.zones
        if left.op is Op.SIZE and left.args[0].is_const and right is b.ZERO:
            return f"{zones[left.args[0].data].name} {verb} empty"
        if right is b.ZERO and (counted := self._counted(left)):
            return f"{counted[0]} holds {'no ' if holds else ''}{counted[1]}"
        if left.op is Op.ZONE_OF and right.is_const and right.data != NONE:
            card = left.args[0]
            name = self._program.setup.pack.names[card.data] if card.is_const else self.quantity(card)
            return name and f"{name} {verb} in {zones[right.data].name}"
        if left.op is Op.LINEAR:
            return self._comparison(b.subtract(left, right), verb, verb)
        name, other = (
            self.quantity(left),
            self._value(left, right.data) if right.is_const else self.quantity(right),
        )
        return name and other and f"{name} {verb} {other}"

    def _order(self, excess: Expr) -> str | None:
        """That `excess` is at most zero."""
        is_some = excess.op is Op.LINEAR and excess.data == (1, (-1,))
        count = excess.args[0] if is_some else excess
        if count.op is Op.SIZE or (count.op is Op.SUM and count.low == 0):
            return self._equality(count, b.ZERO, not is_some)
        return self._comparison(excess, "is at most", "is at least")

    def _comparison(self, difference: Expr, verb: str, mirrored: str) -> str | None:
        """Of `difference` with zero, its terms moved so that none has a minus sign."""
        constant, factors = difference.data if difference.op is Op.LINEAR else (0, (1,))
        terms = difference.args if difference.op is Op.LINEAR else (difference,)
        left: list[str] = []
        right: list[str] = []
        for factor, term in zip(factors, terms, strict=True):
            if (name := self.quantity(term)) is None:
                return None
            name = f"({name})" if term.is_truth and term.op not in (Op.LOAD, Op.SUM) else name
            (left if factor > 0 else right).append(name if abs(factor) == 1 else f"{abs(factor)} * {name}")
        if not left:
            return f"{' + '.join(right)} {mirrored} {constant}"
        if not right:
            return f"{' + '.join(left)} {verb} {-constant}"
        shift = f" {'-' if constant > 0 else '+'} {abs(constant)}" if constant else ""
        return f"{' + '.join(left)} {verb} {' + '.join(right)}{shift}"

    def _sort(self, e: Expr) -> str:
        if e.op is Op.LOAD:
            return self._program.slots[int(e.args[0].low)].type.name
        return "card" if e.op in (Op.AT, Op.BEST) else "number"

    def _value(self, e: Expr, value: int) -> str:
        setup, sort = self._program.setup, self._sort(e)
        if sort == "number":
            return str(value)
        if value == NONE:
            return "none"
        if sort == "card":
            return setup.pack.names[value]
        written = setup.write(value, self._program.slots[int(e.args[0].low)].type)
        return f"seat {written}" if sort == "player" else written

    def _counted(self, e: Expr) -> tuple[str, str] | None:
        """For a count of certain cards: their zone, and what they are."""
        if not (_is_weighing(e) and e.args[1].is_truth):
            return None
        kind = self._kind([card for card, counts in enumerate(e.args[1].data) if counts])
        return (self._program.zones[e.args[0].data].name, kind) if kind else None

    def _kind(self, cards: list[int]) -> str | None:
        """Whole suits, whole ranks, or a few cards."""
        setup = self._program.setup
        faces, kinds = setup.pack.faces, setup.ruleset.kinds
        columns: dict[str, list[int | None]] = {
            "suit": [f.suit for f in faces],
            "rank": [f.rank for f in faces],
        }
        for part, column in columns.items():
            members = list(dict.fromkeys(column[card] for card in cards))
            names = [kinds[part].members[member] for member in members if member is not None]
            is_whole = sum(map(column.count, members)) == len(cards)
            if is_whole and len(names) == len(members) <= _MOST_NAMED:
                return listed(names) if part == "suit" else f"cards of rank {listed(names, 'or')}"
        names = list(dict.fromkeys(setup.pack.names[card] for card in cards))
        return listed(names, "or") if len(names) <= _MOST_NAMED else None
