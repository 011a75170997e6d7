"""Builds the terms of an exact encoding, keeping to Booleans wherever a value has few cases.

A term is an `Expr` over unknowns. One with few values also has *cases*: a one-hot encoding, with a guard for
each value. Under any assignment that meets the facts exactly one guard holds, also on paths that are not
taken.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cache
from itertools import accumulate, count, groupby, pairwise

from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, Bound, Expr, Op
from cardproof.prove.kernel.exact.adders import sum_at_most

Cases = Mapping[int, Expr]


class Theory(IntEnum):
    # For a SAT solver: sums are circuits, and a test of an unbounded number may come out either way.
    BOOLEAN = 0
    # Sums are linear integer arithmetic, which is better at counting and worse at searching.
    ARITHMETIC = 1


# The most gates worth spending on the cases of a sum or product. Arithmetic does better without them.
_MOST_GATES = {Theory.BOOLEAN: 300, Theory.ARITHMETIC: 48}
# The most pairs of cases to multiply or divide out. A product is worth less: it has many values.
_MOST_PAIRS, _MOST_PRODUCTS = 1_500, 16
# A sum is compared with a number this far above its least value in unary, and otherwise in binary.
_MOST_THRESHOLDS = 40
# A free number with no more values than this is one-hot.
_FEW_VALUES = 17
# Merged values keep their cases up to this many: enough for any card.
_MOST_CASES = 513


class Circuit:
    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        # Whether something was left to come out either way, so that a model may be no real play.
        self.is_loose = False
        self._numbers = count()
        self._facts: dict[Expr, list[Callable[[], Expr]]] = defaultdict(list)
        self._cases: dict[Expr, Cases | None] = {}
        self._made: dict[object, Expr] = {}
        self._expanded: dict[Expr, Expr] = {}
        self._at_least: dict[Expr, dict[int, Expr]] = {}
        self._series: dict[Expr, tuple[object, int]] = {}
        self._flags: dict[Expr, list[Expr]] = {}
        self._spelled: dict[Expr, Callable[[], Expr]] = {}
        self._thresholds = cache(self._threshold)
        self._is_unary = cache(self._can_be_unary)

    # ---- Unknowns

    def unknown(self, stem: str, low: Bound, high: Bound) -> Expr:
        return b.unknown(f"{stem}!{next(self._numbers)}", low, high)

    def flag(self, stem: str) -> Expr:
        return self.unknown(stem, 0, 1)

    def choice(self, stem: str, values: Sequence[int]) -> Expr:
        """Any one of the values."""
        if len(values) == 1:
            return b.const(values[0])
        if len(values) == 2:
            return self.of({values[0]: b.not_(flag := self.flag(stem)), values[1]: flag})
        flags = [self.flag(stem) for _ in values]
        earlier = accumulate(flags, b.or_)
        is_one = b.and_(
            b.or_(*flags), *(b.not_(b.and_(x, y)) for x, y in zip(earlier, flags[1:], strict=False))
        )
        self.note(flags, lambda: is_one)
        return self.of(dict(zip(values, flags, strict=True)))

    def ordered_choice(self, stem: str, values: Sequence[int]) -> Expr:
        """The same in an order encoding, which suits terms that are compared."""
        if len(values) <= 2:
            return self.choice(stem, values)
        flags = [self.flag(stem) for _ in values[1:]]
        term = self.in_series(dict(zip(values, (b.TRUE, *flags), strict=True)), flags[0], 0)
        self._flags[term] = flags
        self.note(flags, lambda: b.and_(*(b.implies(higher, lower) for lower, higher in pairwise(flags))))
        return term

    def number(self, stem: str, low: Bound, high: Bound) -> Expr:
        if high - low < _FEW_VALUES:
            return self.choice(stem, range(int(low), int(high) + 1))
        return self.unknown(stem, low, high)

    def loose(self, key: object, low: Bound, high: Bound) -> Expr:
        """Stands for a value that is not worked out. Equal keys must mean equal values."""
        self.is_loose = True
        return self._once(("loose", key), lambda: self.number("loose", low, high))

    def bit_of(self, word: Expr, place: int) -> Expr:
        """Whether a stored group, of which nothing is known, has that card."""
        return self._once(("bit", word, place), lambda: self.flag("stored"))

    def spell_out(self, unknown: Expr, definition: Callable[[], Expr]) -> None:
        """Says what it stands for, to whoever reads a model. No query is told."""
        self._spelled[unknown] = cache(definition)

    def note(self, terms: Iterable[Expr], fact: Callable[[], Expr]) -> None:
        """A query that has any unknown of these terms gets the fact. It must hold whichever path is taken."""
        fact = cache(fact)
        for term in terms:
            guards = self._cases.get(term)
            parts = guards.values() if guards and term.op is Op.UNKNOWN else (term,)
            for part in self._flags.get(term, parts):
                self._facts[part.args[0] if part.op is Op.NOT else part].append(fact)

    def facts_about(self, term: Expr) -> list[Expr]:
        facts = [fact() for fact in self._facts.get(term, ())]
        if term.op is Op.UNKNOWN and not term.is_truth and (guards := self._cases.get(term)):
            facts.append(b.equal(term, b.linear(guards.items())))
        return facts

    def definition(self, unknown: Expr) -> Expr | None:
        """What an unknown number is in terms of Booleans, if it has been written so."""
        if unknown in self._spelled:
            return self._spelled[unknown]()
        cases = self._cases.get(unknown)
        return b.linear(cases.items()) if cases else self._expanded.get(unknown)

    def _once(self, key: object, make: Callable[[], Expr]) -> Expr:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    # ---- Cases

    def of(self, cases: Cases) -> Expr:
        """The term with these cases."""
        kept = dict(sorted((value, guard) for value, guard in cases.items() if guard is not b.FALSE))
        for value, guard in kept.items():
            if guard is b.TRUE or len(kept) == 1:
                return b.const(value)
        if kept.keys() == {0, 1}:
            return kept[1]
        term = self._once(tuple(kept.items()), lambda: self.unknown("case", min(kept), max(kept)))
        self._cases[term] = kept
        return term

    def _ordered(self, reaches: Cases) -> Cases:
        """The cases of an order encoding, which says of each value whether the term reaches it."""
        higher = [*[*reaches.values()][1:], b.FALSE]
        cases = {
            value: b.and_(own, b.not_(more))
            for (value, own), more in zip(reaches.items(), higher, strict=True)
        }
        return {value: guard for value, guard in cases.items() if guard is not b.FALSE}

    def in_series(self, reaches: Cases, series: object, place: int) -> Expr:
        """A term in an order encoding, which is below those later in its series wherever both are of use."""
        cases = self._ordered(reaches)
        if len(cases) <= 2:
            return self.of(cases)
        term = self._once(("series", series, place), lambda: self.unknown("case", min(cases), max(cases)))
        self._cases[term], self._series[term] = cases, (series, place)
        self._at_least[term] = {value: reaches[value] for value in cases}
        return term

    def is_plainly_below(self, x: Expr, y: Expr) -> bool:
        """Not for facts: they have to hold even of terms of a series that are of no use."""
        if x in self._series and y in self._series:
            (series, place), (other, later) = self._series[x], self._series[y]
            return place < later and series == other
        return x.is_const and y.is_const and x.data < y.data

    def is_same(self, x: Expr, y: Expr) -> Expr:
        """Like `equal`, and likewise not for facts."""
        return b.FALSE if self.is_plainly_below(x, y) or self.is_plainly_below(y, x) else self.equal(x, y)

    def cases(self, term: Expr) -> Cases | None:
        if term.is_const:
            return {term.data: b.TRUE}
        if term.is_truth:
            return {0: b.not_(term), 1: term} if is_condition(term) else self._two_cases(term)
        if term not in self._cases:
            self._cases[term] = self._cases_of_sum(term) if term.op is Op.LINEAR else None
        return self._cases[term]

    def _two_cases(self, term: Expr) -> Cases:
        is_zero = self._atom(term, 0)
        return {0: is_zero, 1: b.not_(is_zero)}

    def _cases_of_sum(self, term: Expr) -> Cases | None:
        parts = [self.cases(arg) for arg in term.args]
        values, gates = {0}, 0
        for factor, part in zip(term.data[1], parts, strict=True):
            if part is None:
                return None
            gates += len(values) * len(part) if len(values) > 1 else 0
            if gates > _MOST_GATES[self.theory]:
                return None
            values = {value + factor * own for value in values for own in part}
        total: Cases = {term.data[0]: b.TRUE}
        for factor, part in zip(term.data[1], parts, strict=True):
            assert part is not None
            total = _combined(operator.add, total, {factor * value: guard for value, guard in part.items()})
        return total

    def split(self, term: Expr, values: range) -> Cases:
        """The cases of a term that lies among `values` on any path that is taken; elsewhere, the nearest."""
        first, last = max(values[0], term.low), min(values[-1], term.high)
        if first >= last:
            return {int(min(first, values[-1])): b.TRUE}
        cases = self.cases(term)
        if cases is not None:
            is_inside = values[0] <= min(cases) and max(cases) <= values[-1]
            return cases if is_inside else _grouped(cases, lambda v: min(max(v, values[0]), values[-1]))
        found, is_higher = {}, b.TRUE
        for value in range(int(first), int(last)):
            is_within = self.at_most(term, b.const(value))
            found[value], is_higher = b.and_(is_higher, is_within), b.and_(is_higher, b.not_(is_within))
        return found | {int(last): is_higher}

    def highest(self, term: Expr) -> Bound:
        cases = self._cases.get(term) if term.op is not Op.LINEAR or len(term.args) > 8 else self.cases(term)
        return max(cases) if cases else term.high

    def select(self, index: Expr, values: range, entry: Callable[[int], Expr]) -> Expr:
        return self.among([(guard, entry(value)) for value, guard in self.split(index, values).items()])

    def among(self, options: Sequence[tuple[Expr, Expr]]) -> Expr:
        """The term whose guard holds. Exactly one must."""
        guards: dict[Expr, list[Expr]] = defaultdict(list)
        for guard, term in options:
            guards[term].append(guard)
        if len(guards) == 1:
            return options[0][1]
        distinct = [(b.or_(*own), term) for term, own in guards.items()]
        if all(term.is_truth for term in guards):
            return b.or_(*(b.and_(guard, self.truth(term)) for guard, term in distinct))
        found: dict[int, list[Expr]] = defaultdict(list)
        for guard, term in distinct:
            cases = self.cases(term)
            if cases is None or len(found) > _MOST_CASES:
                return self._among_numbers(distinct)
            for value, own in cases.items():
                found[value].append(b.and_(guard, own))
        return self.of({value: b.or_(*ways) for value, ways in found.items()})

    def _among_numbers(self, options: Sequence[tuple[Expr, Expr]]) -> Expr:
        result = options[-1][1]
        for guard, term in reversed(options[:-1]):
            # `x + (1 if c else 0)` costs a solver less than `x + 1 if c else x`.
            change = b.subtract(term, result)
            if change.is_const:
                result = b.add(result, b.linear([(change.data, guard)]))
            else:
                result = b.ite(guard, self._operand(term), self._operand(result))
        return result

    def ite(self, condition: Expr, then: Callable[[], Expr], otherwise: Callable[[], Expr]) -> Expr:
        if condition.is_const:
            return then() if condition.data else otherwise()
        return self.among([(condition, then()), (b.not_(condition), otherwise())])

    def first(self, options: Sequence[tuple[Expr, Expr]]) -> Expr:
        """The term of the first guard that holds, or else the last."""
        exclusive, none_yet = [], b.TRUE
        for guard, term in options[:-1]:
            exclusive.append((b.and_(none_yet, guard), term))
            none_yet = b.and_(none_yet, b.not_(guard))
        return self.among(
            [option for option in (*exclusive, (none_yet, options[-1][1])) if option[0] is not b.FALSE]
        )

    def only_if(self, condition: Expr, term: Expr) -> Expr:
        if term.is_const:
            return b.linear([(term.data, condition)])
        if term.op is Op.LINEAR and all(arg.is_truth for arg in term.args):
            tests = (b.and_(condition, self.truth(arg)) for arg in term.args)
            return b.linear([(term.data[0], condition), *zip(term.data[1], tests, strict=True)])
        return self.ite(condition, lambda: term, lambda: b.ZERO)

    def truth(self, term: Expr) -> Expr:
        """A term that is 0 or 1, in a form that can stand as a condition."""
        return term if is_condition(term) else b.not_(self.at_most(term, b.ZERO))

    def _operand(self, term: Expr) -> Expr:
        """An equal term that is safe to build on: `build` takes any number from 0 to 1 for a condition."""
        return self.truth(term) if term.is_truth else term

    # ---- Operations

    def lookup(self, entries: Sequence[int], index: Expr, values: range) -> Expr:
        if index in self._series and values[0] <= index.low and index.high <= values[-1]:
            return self._lookup_by_runs(lambda value: entries[value - values[0]], index)
        return self.of(_grouped(self.split(index, values), lambda value: entries[value - values[0]]))

    def _lookup_by_runs(self, entry: Callable[[int], int], index: Expr) -> Expr:
        """A rank is a run of cards, told by its two ends. A solver then learns of ranks, not of cards."""
        runs = groupby(self._at_least[index].items(), lambda pair: entry(pair[0]))
        starts = dict(next(run) for _, run in runs)
        term = self.of(_grouped(self._ordered(starts), entry))
        if term in self._cases and all(entry(x) < entry(y) for x, y in pairwise(starts)):
            self._at_least[term] = {entry(value): guard for value, guard in starts.items()}
        return term

    def equal(self, x: Expr, y: Expr) -> Expr:
        if x is y:
            return b.TRUE
        difference = b.subtract(x, y) if Op.LINEAR in (x.op, y.op) else None
        if difference is not None and difference.is_const:
            return b.const(difference.data == 0)
        own, other = self.cases(x), self.cases(y)
        if own is None or other is None:
            return b.and_(self.at_most(x, y), self.at_most(y, x))
        if x.is_truth and y.is_truth and not (x.is_const or y.is_const):
            return b.equal(own[1], other[1])
        return self._once(
            frozenset((x, y)),
            lambda: b.or_(*(b.and_(guard, other[value]) for value, guard in own.items() if value in other)),
        )

    def at_most(self, x: Expr, y: Expr) -> Expr:
        difference = b.subtract(x, y)
        if difference.high <= 0 or difference.low > 0:
            return b.const(difference.high <= 0)
        if (clause := _as_clause(difference)) is not None:
            return clause
        if Op.LINEAR in (x.op, y.op) and (gap := self._gap_at_most_zero(difference)) is not None:
            return gap
        own, other = self.cases(x), self.cases(y)
        if own is None or other is None:
            return self._atom(difference, 0)
        if y.is_const:
            return b.not_(self._reaches(x, y.data + 1))
        return b.or_(*(b.and_(guard, self._reaches(y, value)) for value, guard in own.items()))

    def _gap_at_most_zero(self, difference: Expr) -> Expr | None:
        """For `x - y + constant` of one-hot terms: a gate for each case of x, not for each pair."""
        constant, terms = _linear_parts(difference)
        by_sign = dict(terms)
        if len(terms) != 2 or by_sign.keys() != {1, -1} or not all(map(self._cases.get, by_sign.values())):
            return None
        own = self._cases[by_sign[1]] or {}
        return b.or_(
            *(b.and_(guard, self._reaches(by_sign[-1], value + constant)) for value, guard in own.items())
        )

    def less(self, x: Expr, y: Expr) -> Expr:
        return b.not_(self.at_most(y, x))

    def between(self, low: Expr, x: Expr, high: Expr) -> Expr:
        return b.and_(self.at_most(low, x), self.at_most(x, high))

    def _reaches(self, term: Expr, least: int) -> Expr:
        """For a term with cases: whether it is at least that."""
        if term not in self._at_least:
            cases = self.cases(term)
            assert cases is not None
            values = sorted(cases, reverse=True)
            reached = dict(zip(values, accumulate((cases[value] for value in values), b.or_), strict=True))
            reached[values[-1]] = b.TRUE
            if len(values) > 1:
                reached[values[-2]] = b.not_(cases[values[-1]])
            self._at_least[term] = dict(sorted(reached.items()))
        return next((guard for value, guard in self._at_least[term].items() if value >= least), b.FALSE)

    def multiply(self, x: Expr, y: Expr) -> Expr:
        x, y = self._operand(x), self._operand(y)
        if x.is_const or y.is_const:
            return b.multiply(x, y)
        own, other = self.cases(x), self.cases(y)
        pairs = len(own) * len(other) if own and other else INFINITY
        if pairs > _MOST_PRODUCTS and self._is_unary(product := b.multiply(x, y)):
            return product
        if own and other and pairs <= _MOST_PAIRS:
            return self.of(_combined(operator.mul, own, other))
        for cases, term in ((own, y), (other, x)):
            if cases:
                return b.add(
                    *(self.only_if(guard, b.linear([(value, term)])) for value, guard in cases.items())
                )
        return b.multiply(x, y)

    def divide(self, x: Expr, y: Expr, is_remainder: bool) -> Expr:
        build = b.modulo if is_remainder else b.divide
        own, other = self.cases(x), self.cases(y)
        if own and other and len(own) * len(other) <= _MOST_PAIRS:
            return self.of(_combined(lambda i, j: build(b.const(i), b.const(j)).data, own, other))
        if other:
            return self.among([(guard, build(x, b.const(value))) for value, guard in other.items()])
        return build(x, y)

    # ---- Sums and products in unary: a totalizer, of which only the outputs that are asked for are built

    def _can_be_unary(self, term: Expr) -> bool:
        if self.theory is Theory.ARITHMETIC or term.high - term.low == INFINITY:
            return False
        if term.is_const or is_condition(term) or self._cases.get(term):
            return True
        if term.op is Op.MUL:
            return all(arg.low >= 0 and self._is_unary(arg) for arg in term.args)
        return term.op in (Op.LINEAR, Op.ITE) and all(map(self._is_unary, term.args))

    def _threshold(self, term: Expr, least: int) -> Expr:
        """Whether the term is at least that."""
        if not term.low < least <= term.high:
            return b.const(least <= term.low)
        if is_condition(term):
            return term
        if self._cases.get(term):
            return self._reaches(term, least)
        if term.op is Op.ITE:
            return b.ite(term.args[0], *(self._thresholds(arg, least) for arg in term.args[1:]))
        if term.op is Op.MUL:
            x, y = term.args
            factors = (
                range(max(int(x.low), 1), min(int(x.high), least) + 1) if x.low <= least else [int(x.low)]
            )
            return b.or_(
                *(b.and_(self._thresholds(x, n), self._thresholds(y, -(-least // n))) for n in factors)
            )
        constant, terms = _linear_parts(term)
        least -= constant
        if len(terms) == 1:
            ((factor, part),) = terms
            if factor > 0:
                return self._thresholds(part, -(-least // factor))
            return b.not_(self._thresholds(part, least // factor + 1))
        x, y = b.linear(terms[: len(terms) // 2]), b.linear(terms[len(terms) // 2 :])
        shares = range(int(max(x.low, least - y.high)), int(min(x.high, least - y.low)) + 1)
        return b.or_(*(b.and_(self._thresholds(x, n), self._thresholds(y, least - n)) for n in shares))

    # ---- Other comparisons

    def _atom(self, term: Expr, most: int) -> Expr:
        if min(most - term.low, term.high - most) <= _MOST_THRESHOLDS and self._is_unary(term):
            return b.not_(self._thresholds(term, most + 1))
        if self.theory is Theory.BOOLEAN:
            term = self._as_booleans(term)
        constant, terms = _linear_parts(term)
        if terms and terms[0][0] < 0:
            # So that a test and its opposite are one atom.
            return b.not_(self._atom(b.negate(term), -most - 1))
        test = b.at_most(b.linear(terms), b.const(most - constant))
        if self.theory is Theory.BOOLEAN and not test.is_const:
            return sum_at_most(terms, most - constant) if _is_boolean_sum(term) else self.loose(test, 0, 1)
        return test

    def _as_booleans(self, term: Expr) -> Expr:
        """An equal sum of Booleans, but for any parts that have no bounds."""
        if term.is_const or is_condition(term):
            return term
        if term not in self._expanded:
            self._expanded[term] = self._expand(term)
        return self._expanded[term]

    def _expand(self, term: Expr) -> Expr:
        if term.op is Op.LINEAR:
            return b.linear(zip(term.data[1], map(self._as_booleans, term.args), strict=True), term.data[0])
        if cases := self._cases.get(term):
            least = min(cases)
            return b.linear(((value - least, guard) for value, guard in cases.items()), least)
        if term.high - term.low == INFINITY:
            return term
        if term.op is Op.ITE:
            then, otherwise = map(self._as_booleans, term.args[1:])
            if _is_boolean_sum(then) and _is_boolean_sum(otherwise):
                return b.add(otherwise, self.only_if(term.args[0], b.subtract(then, otherwise)))
        for factor, other in (term.args, term.args[::-1]) if term.op is Op.MUL else ():
            if (cases := self.cases(factor)) and _is_boolean_sum(expanded := self._as_booleans(other)):
                return b.linear((value, self.only_if(guard, expanded)) for value, guard in cases.items())
        if term.op is Op.MOD and term.args[1].is_const and term.args[1].data > 0:
            whole, quotient = self._as_booleans(term.args[0]), b.divide(*term.args)
            if _is_boolean_sum(whole):
                return b.linear([(1, whole), (-term.args[1].data, self._as_booleans(quotient))])
        bits = [self.flag("bit") for _ in range(int(term.high - term.low).bit_length())]
        binary = b.linear(((2**place, bit) for place, bit in enumerate(bits)), int(term.low))
        self.note(bits, lambda: self._atom(binary, int(term.high)))
        if term.op is Op.DIV and term.args[1].is_const and (divisor := term.args[1].data) > 0:
            remainder = b.linear([(1, term.args[0]), (-divisor, binary)])
            self.note(bits, lambda: self.between(b.ZERO, remainder, b.const(divisor - 1)))
        elif term.op is Op.UNKNOWN:
            self.note(bits, lambda: b.and_(*self.facts_about(term)))
        else:
            self.is_loose = True
        return binary


def is_condition(term: Expr) -> bool:
    """Whether it is a Boolean, and not a number that happens to be 0 or 1."""
    return term.is_truth and term.op not in (Op.LINEAR, Op.MUL, Op.DIV, Op.MOD)


def _combined(operation: Callable[[int, int], int], own: Cases, other: Cases) -> Cases:
    found: dict[int, list[Expr]] = defaultdict(list)
    for x, guard in own.items():
        for y, other_guard in other.items():
            found[operation(x, y)].append(b.and_(guard, other_guard))
    return {value: b.or_(*found[value]) for value in sorted(found)}


def _grouped(cases: Cases, function: Callable[[int], int]) -> Cases:
    found: dict[int, list[Expr]] = defaultdict(list)
    for value, guard in cases.items():
        found[function(value)].append(guard)
    return {value: b.or_(*found[value]) if len(found) > 1 else b.TRUE for value in sorted(found)}


def _linear_parts(term: Expr) -> tuple[int, list[tuple[int, Expr]]]:
    if term.op is Op.LINEAR:
        return term.data[0], list(zip(term.data[1], term.args, strict=True))
    return (term.data, []) if term.is_const else (0, [(1, term)])


def _is_boolean_sum(term: Expr) -> bool:
    return all(part.is_truth for _, part in _linear_parts(term)[1])


def _as_clause(difference: Expr) -> Expr | None:
    """`difference <= 0`, if that only says that all of some Booleans are at their least, or that one is."""
    _, terms = _linear_parts(difference)
    if not all(is_condition(part) for _, part in terms):
        return None
    at_least = [b.not_(part) if factor > 0 else part for factor, part in terms]
    step = min(abs(factor) for factor, _ in terms)
    if difference.low + step > 0:
        return b.and_(*at_least)
    return b.or_(*at_least) if difference.high - step <= 0 else None
