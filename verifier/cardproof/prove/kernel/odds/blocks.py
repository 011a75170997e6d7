"""Finds what has to be counted: which unknowns matter only as a set, and which cards are alike."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import comb, prod

from cardproof.engine.symmetry import likeness
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.card_sets import requirements
from cardproof.ir.expr import FOLDS, INFINITY, NONE, WORD_BITS, Expr, Op, intern, subexpressions
from cardproof.prove.kernel.odds.suits import interchangeable_suits
from cardproof.prove.kernel.odds.unknowns import Pool, Unknowns
from cardproof.prove.kernel.odds.walk import Formulas
from cardproof.syntax.diagnostics import Span


@dataclass(frozen=True)
class Block:
    """Places of one pool whose order does not matter; or without a pool, one die.

    A lone unknown is kept in its own slot, and several as the words of a group, from `slot` on.
    """

    unknowns: tuple[Expr, ...]
    pool: Pool | None
    slot: int


class Plan:
    """The `blocks` are filled in turn. After each, its `tests` must hold for a reading to be taken."""

    def __init__(self, formulas: Formulas, unknowns: Unknowns, program: ir.Program) -> None:
        self.cards, self.slots = unknowns.cards, list(unknowns.slots)
        self._words = -(-self.cards // WORD_BITS)
        self._blocks = [
            self._block(own, unknowns.pool_of.get(own[0])) for own in _interchangeable(formulas, unknowns)
        ]
        self._rewritten = cache(self._rewrite)
        tests = {test: self._read_by(test) for test in requirements(formulas.reached)}
        # A test that can be made early spares all that follows it.
        order = [
            *sorted(tests.values(), key=lambda blocks: sum(len(x.unknowns) for x in blocks)),
            self._blocks,
        ]
        self.blocks = [
            *dict.fromkeys(x for blocks in order for x in sorted(blocks, key=lambda x: len(x.unknowns)))
        ]
        self.tests: list[list[Expr]] = [[] for _ in range(len(self.blocks) + 1)]
        for test, blocks in tests.items():
            self.tests[max((self.blocks.index(x) + 1 for x in blocks), default=0)].append(
                self._rewritten(test)
            )
        self.holds = self._rewritten(formulas.holds)
        self.pools = [*dict.fromkeys(block.pool for block in self.blocks if block.pool)]
        self._alike = _alike(formulas, unknowns, self.pools, program.nodes[0].span)
        # If these can change places, the first block need only be filled in one way of all that they give.
        self.suits: list[list[int]] = []
        if (
            len(self.pools) == 1
            and (pool := self.blocks[0].pool)
            and len(self.classes(pool)) == len(pool.cards)
        ):
            self.suits = interchangeable_suits(formulas, unknowns.pool_of, pool.cards, program.setup.pack)

    def classes(self, pool: Pool) -> list[list[int]]:
        found = defaultdict(list)
        for card in sorted(pool.cards):
            found[self._alike[card]].append(card)
        return list(found.values())

    @property
    def ways(self) -> int:
        """To fill all the blocks. They are equally likely."""
        return prod(
            len(x.unknowns[0].values) if x.pool is None else comb(*self._taken(x)) for x in self.blocks
        )

    @property
    def most_cases(self) -> int:
        """A bound on how many of those differ by class."""
        cases = 1
        for block in self.blocks:
            if block.pool is None:
                cases *= len(block.unknowns[0].values)
            else:
                left, size = self._taken(block)
                cases *= min(comb(left, size), _multisets([*map(len, self.classes(block.pool))], size))
        return cases

    def _taken(self, block: Block) -> tuple[int, int]:
        """How many cards its pool has left for it, and how many it takes."""
        assert block.pool
        earlier = (x for x in self.blocks[: self.blocks.index(block)] if x.pool == block.pool)
        return len(block.pool.cards) - sum(len(x.unknowns) for x in earlier), len(block.unknowns)

    def _block(self, own: tuple[Expr, ...], pool: Pool | None) -> Block:
        if len(own) == 1:
            return Block(own, pool, own[0].args[0].data)
        self.slots += [self.slots[0]] * self._words
        return Block(own, pool, len(self.slots) - self._words)

    def _read_by(self, e: Expr) -> list[Block]:
        found = set(subexpressions([e]))
        return [block for block in self._blocks if block.unknowns[0] in found]

    def _rewrite(self, e: Expr) -> Expr:
        args = [*map(self._rewritten, e.args)]
        if e.op is Op.GROUP:
            sets = [
                block for block in self._blocks if len(block.unknowns) > 1 and block.unknowns[0] in e.args
            ]
            rest = b.group((card for card in args if not any(card in x.unknowns for x in sets)), self.cards)
            return b.union([*map(self._stored, sets), rest], self.cards)
        if tuple(args) == e.args:
            return e
        return b.fold(e.op, args[0], e.data[0], args[1:], self.cards) if e.op in FOLDS else b.rebuild(e, args)

    def _stored(self, block: Block) -> Expr:
        words = [b.load(b.const(block.slot + n), 0, (1 << WORD_BITS) - 1) for n in range(self._words)]
        return b.stored(words, self.cards, (len(block.unknowns),) * 2)


def _interchangeable(formulas: Formulas, unknowns: Unknowns) -> list[tuple[Expr, ...]]:
    """Two places of a pool are, if each is only ever listed in a group, and no group has just one of them."""
    uses: dict[Expr, list[Expr]] = defaultdict(list)
    found = subexpressions(formulas)
    for e in found:
        for arg in e.args:
            uses[arg].append(e if e.op is Op.GROUP else arg)
    alike = defaultdict(list)
    for e in found:
        if e.op is Op.LOAD:
            is_place = e in unknowns.pool_of and e not in formulas
            alike[(unknowns.pool_of[e], *uses[e]) if is_place else e].append(e)
    return [*map(tuple, alike.values())]


def _alike(formulas: Formulas, unknowns: Unknowns, pools: Sequence[Pool], span: Span) -> Sequence[int]:
    """Within a pool, any deal can be turned into one that takes the lowest cards of each class.

    Two pools with a card in common cannot both be, since it may matter whether they give the same card.
    """
    if all(one.cards.isdisjoint(other.cards) for one, other in combinations(pools, 2)):
        blind: Callable[[Expr], Expr] = cache(lambda e: _without_ties(e, blind))
        probe = ir.Probe(span, 0, 0, blind(formulas.holds), blind(formulas.reached))
        if found := likeness([probe], unknowns.slots, (), unknowns.cards):
            return found
    return range(unknowns.cards)


def _without_ties(e: Expr, blind: Callable[[Expr], Expr]) -> Expr:
    """Only for finding classes: an expression that tells apart all the cards which `e` does.

    Ties for the best card fall in pack order, and that tells any two apart. But it makes no difference
    to whether there is a best card, or to the value of its first key, as in `max`.
    """
    best = e.args[0] if e.op in (Op.TABLE, Op.EQ) and e.args[0].op is Op.BEST else None
    if best and (e.args[1] is b.NOTHING if e.op is Op.EQ else _follows_from_first_key(e, best)):
        source = blind(best.args[0])
        sums = [
            intern(Op.SUM, (source, blind(body)), best.data, -INFINITY, INFINITY) for body in best.args[1:3]
        ]
        return intern(Op.LINEAR, tuple(sums), (0, (1,) * len(sums)), e.low, e.high)
    return intern(e.op, tuple(map(blind, e.args)), e.data, e.low, e.high)


def _follows_from_first_key(table: Expr, best: Expr) -> bool:
    key = next(iter(best.args[2:]), b.ZERO)
    if key.op is Op.LINEAR and len(key.args) == 1:
        key = key.args[0]
    if key.op is not Op.TABLE or key.args[0] is not best.data[0] or key.args[0].low != 0:
        return False
    entries = table.data[1:] if best.low == NONE else table.data
    return len(set(zip(key.data, entries, strict=True))) == len(set(key.data))


def _multisets(sizes: Sequence[int], taken: int) -> int:
    """The ways to take so many cards from classes of these sizes."""
    ways = [1] + [0] * taken
    for size in sizes:
        ways = [sum(ways[max(n - size, 0) : n + 1]) for n in range(taken + 1)]
    return ways[taken]
