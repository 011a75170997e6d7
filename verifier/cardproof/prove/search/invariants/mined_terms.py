"""Mines the rules and claims for terms that could serve in an invariant, such as the leader's hand size.

What keeps a loop right is usually something that the rules test. A term is kept for a head only if it reads
nothing but what is live there, so that it has a value in every position at that head.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import SOURCES_OF_GROUPS, Expr, Op, subexpressions
from cardproof.ir.folds import allowed, has_move
from cardproof.ir.rewriting import rewritten
from cardproof.prove.search.invariants import carried_terms

# Sums of features grow with the square of their number, and a large term slows every query.
_MOST_PARTS, _LARGEST_PART = 24, 64
_NOT_MINED = (Op.BEST, Op.AT, Op.POSITION, Op.RANGE, Op.MUL, Op.WORD, *SOURCES_OF_GROUPS)

# What it was made from, the seats that were put into that, and the result.
Part = tuple[Expr, tuple[int, ...], Expr]


class MinedTerms:
    def __init__(self, program: ir.Program) -> None:
        self._program = program
        self._claimed: dict[int, dict[Expr, None]] = defaultdict(dict)
        self._statements: dict[int, dict[Expr, None]] = defaultdict(dict)
        rules, tests, duties = [], [], []
        for node in program.nodes:
            if isinstance(node, ir.Probe):
                self._claimed[node.gauge].update({node.value: None, node.when: None})
                self._statements[node.gauge][node.value] = None
                continue
            rules += graph.expressions(node)
            tests += [node.condition] if isinstance(node, ir.Branch) else []
            if isinstance(node, ir.Choose):
                duties += [duty.condition for offer in node.offers for duty in offer.duties]
        branches = (node for node in program.nodes if isinstance(node, ir.Branch))
        self.loop_tests = [n.condition for n in branches if isinstance(program.nodes[n.then], ir.Head)]
        self._tests = [test.args[0] if test.op is Op.NOT else test for test in tests]
        # Such as the ban on passing for a player who can play.
        self._bans = [duty.args[0] if duty.op is Op.NOT else duty for duty in duties if not duty.free]
        self.in_rules, self.in_tests, self._in_duties = map(subexpressions, (rules, tests, duties))
        self.in_claims = subexpressions(e for found in self._claimed.values() for e in found)
        picked = (e.args[0] for e in self.in_rules if _is_picked_by_variable(e) or e.op is Op.TABLE)
        self.indices = set(subexpressions(picked))
        self._copies = carried_terms.copies(program)
        self._cards_and_sets = [*carried_terms.cards_and_sets(program)]
        self._reads, self._denied_sizes = cache(self._slots_if_plain), cache(self._find_denied_sizes)

    def claimed(self, gauge: int) -> list[Expr]:
        return list(self._claimed[gauge])

    def sizes_named(self, gauge: int, zones: range) -> list[Expr]:
        """The sizes that the claim denies to any of these zones. No inequality can say as much."""
        denied = self._denied_sizes(gauge)
        return [*dict.fromkeys(named for zone, named in denied if set(zone.values).intersection(zones))]

    def _find_denied_sizes(self, gauge: int) -> list[tuple[Expr, Expr]]:
        denials = (e.args[0] for e in subexpressions(self._claimed[gauge]) if e.op is Op.NOT)
        tests = (e.args for e in denials if e.op is Op.EQ and e.args[1].is_const and e.args[1].data > 0)
        return [(size.args[0], named) for size, named in tests if size.op is Op.SIZE and size.args[0].is_zone]

    def parts(self, gauge: int, slots: set[int], fixed: Mapping[Expr, Expr], is_rich: bool) -> list[Part]:
        """Those that, with the `fixed` values put in, read only these slots. The likeliest come first."""
        own, done = subexpressions(self._claimed[gauge]), dict(fixed)

        def fitting(parts: Iterable[Part]) -> list[Part]:
            simpler = {_with(e, done): (origin, seats) for origin, seats, e in parts if not e.free}
            kept = [(*about, e) for e, about in simpler.items() if self._fits(e, slots)]
            return kept[:_MOST_PARTS]

        candidates = [
            *self._statements[gauge],
            *(b.modulo(*e.args) for e in own if e.op in (Op.MOD, Op.DIV)),
            *(
                b.subtract(*e.args)
                for e in own
                if self._is_relation(e) and Op.LINEAR in (a.op for a in e.args)
            ),
            *self.loop_tests,
            # After `if` has dealt with a situation, its test is often false until the next time round.
            *(e for e in self._tests if e.op in (Op.AND, Op.OR)),
            *(e for e in (*own, *self.in_tests) if _is_head_count(e, self._program.players)),
            *(e for e in (*own, *self.in_rules) if _is_picked_by_variable(e)),
            *filter(self._is_relation, (*own, *self.in_tests)),
            *(_with(statement, dict(self._copies)) for statement in self._statements[gauge]),
            *carried_terms.slacks(self._program, own),
            *self._cards_and_sets,
        ]
        found = fitting((e, (), e) for e in dict.fromkeys(candidates))
        found += fitting(
            (e, (), b.equal(e, named))
            for e in filter(_is_picked_in_turn, self.in_tests)
            for named in self.sizes_named(gauge, e.args[0].values)
        )
        if not is_rich:
            return found
        others = [e for statements in self._statements.values() for e in statements if e.is_truth]
        return found + fitting([*self._limits_in_duties(), *((e, (), e) for e in others)])

    def conjuncts(self, gauge: int, slots: set[int]) -> list[Part]:
        """The claim and its conjuncts, whatever they say of the cards, where they read only these slots."""
        statements = [e for e in self._statements[gauge] if e.is_truth]
        parts = subexpressions(statements, is_leaf=lambda e: e.op is not Op.AND)
        return self._for_each_seat(parts[::-1], slots)

    def about_single_cards(self, gauge: int, slots: set[int]) -> list[Part]:
        """What the claim and the rules ask about a stored card, or the card at some place in a pile."""
        found = [*subexpressions(self._claimed[gauge]), *self.in_tests]
        atoms = (e for e in found if e.op in (Op.EQ, Op.LE, Op.TABLE) and not e.free and not e.height)
        return self._for_each_seat([e for e in atoms if any(map(self._is_card, subexpressions([e])))], slots)

    def tests_by_seat(self, slots: Set[int]) -> list[list[Expr]]:
        """The tests that count cards. One that is about a player in a variable is said of each seat."""
        tests = dict.fromkeys([*self._tests, *self._bans])
        found = (self._by_seat(test, frozenset()) for test in tests if test.height)
        fitting = [x for x in found if graph.slots_read(x) <= slots and _size(x[0]) < _LARGEST_PART]
        # A test of what is printed on the cards is usually one of many.
        return sorted(fitting, key=lambda family: not graph.slots_read(family))[:_MOST_PARTS]

    def somebody_can(self, slots: Set[int]) -> list[Expr]:
        """For each action that takes a card of a certain sort: that some seat has such a card.

        It adds that the seat on turn has one only if the mover has, which the abstract model cannot see.
        """
        ways: dict[str, dict[Expr, list[Expr]]] = defaultdict(dict)
        choices = (node for node in self._program.nodes if isinstance(node, ir.Choose))
        for offer in (offer for node in choices for offer in node.offers):
            if any(binder.source.is_zone and binder.item in allowed(offer).free for binder in offer.binders):
                test = _with(has_move(offer, self._program.cards), dict(self._copies))
                ways[offer.action][test] = self._by_seat(test, frozenset())
        found = []
        for tests in ways.values():
            somebody = b.or_(*(test for family in tests.values() for test in family))
            ties = (
                b.implies(b.select(self._movers(test, frozenset())[0], family), test)
                for test, family in tests.items()
                if len(family) > 1 and graph.slots_read([test]) <= slots
            )
            found += [b.and_(somebody, *ties)] if graph.slots_read([somebody]) <= slots else []
        return found

    def is_player(self, slot: int) -> bool:
        return self._program.slots[slot].type.name == "player"

    def _is_card(self, e: Expr) -> bool:
        return e.op is Op.AT or (
            e.op is Op.LOAD and self._program.slots[int(e.args[0].low)].type.name == "card"
        )

    def _for_each_seat(self, terms: list[Expr], slots: set[int]) -> list[Part]:
        found: list[Part] = []
        for term in terms:
            family = self._by_seat(term, slots)
            if graph.slots_read(family) <= slots:
                found += [(term, (n,) if len(family) > 1 else (), e) for n, e in enumerate(family)]
        return [part for part in found if not part[2].is_const][:_MOST_PARTS]

    def _by_seat(self, e: Expr, kept: Set[int]) -> list[Expr]:
        """`e` with each seat for the one player that it reads outside the slots `kept`; else itself."""
        movers = self._movers(e, kept)
        if len(movers) != 1:
            return [e]
        return [_with(e, {movers[0]: b.const(seat)}) for seat in range(self._program.players)]

    def _movers(self, e: Expr, kept: Set[int]) -> list[Expr]:
        loads = (x for x in subexpressions([e]) if x.op is Op.LOAD and self._is_seat(x))
        return [x for x in loads if self.is_player(x.args[0].data) and x.args[0].data not in kept]

    def _limits_in_duties(self) -> Iterator[Part]:
        """What duties compare a move with, for each seat that may be moving."""
        seen: set[Expr] = set()
        for side in (arg for e in self._in_duties if e.op in (Op.LE, Op.EQ) for arg in e.args):
            if side.op is not Op.LINEAR or side.free:
                continue
            movers = [e for e in subexpressions([side]) if e.op is Op.LOAD and self._is_seat(e)]
            for seat in range(self._program.players) if len(movers) == 1 else [None]:
                fixed = side if seat is None else _with(side, {movers[0]: b.const(seat)})
                if fixed not in seen:
                    seen.add(fixed)
                    yield side, () if seat is None else (seat,), fixed

    def _is_relation(self, e: Expr) -> bool:
        """Comparisons of names and of best-so-fars, which sorting makes by the dozen, are left out."""
        if e.op not in (Op.LE, Op.EQ) or any(
            a.is_truth or a.op in (Op.CONST, Op.TABLE, Op.ITE) for a in e.args
        ):
            return False
        return e.op is Op.EQ or all(
            self._program.slots[s].type.name == "number" for s in graph.slots_read([e])
        )

    def _is_seat(self, load: Expr) -> bool:
        return (load.low, load.high) == (0, self._program.players - 1) and load.args[0].is_const

    def _fits(self, e: Expr, slots: set[int]) -> bool:
        reads = self._reads(e)
        return reads is not None and reads <= slots

    def _slots_if_plain(self, e: Expr) -> set[int] | None:
        parts = subexpressions([e])
        if e.is_const or len(parts) >= _LARGEST_PART or any(part.op in _NOT_MINED for part in parts):
            return None
        reads, slots = graph.slots_read([e]), self._program.slots
        return (
            None if any(slots[s].type.name == "card" or slots[s].card is not None for s in reads) else reads
        )


def _size(e: Expr) -> int:
    return len(subexpressions([e]))


def _is_head_count(e: Expr, players: int) -> bool:
    is_count = e.op is Op.LINEAR and set(e.data[1]) == {1} and all(a.is_truth for a in e.args)
    # Sorting counts those who go before a seat, which is everyone but one.
    return is_count and len(e.args) >= players


def _is_picked_by_variable(e: Expr) -> bool:
    """Such as the size of the leader's hand."""
    index = e.args[0] if e.op in (Op.LOAD, Op.SIZE) and not e.args[0].is_group else b.ZERO
    parts = subexpressions([index])
    return not index.is_const and all(part.op in (Op.LOAD, Op.LINEAR, Op.CONST) for part in parts)


def _is_picked_in_turn(e: Expr) -> bool:
    """Such as the size of the hand two seats on from whoever started the round."""
    return e.op is Op.SIZE and e.args[0].op is Op.TABLE and e.args[0].args[0].op is Op.LOAD


def _with(root: Expr, done: dict[Expr, Expr]) -> Expr:
    return rewritten(root, done, lambda e: e.op is Op.BEST)
