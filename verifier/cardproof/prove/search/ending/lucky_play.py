"""Guesses wishes for a loop, and plays on from sampled positions with chance granting them."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product

from cardproof.engine.machine import Machine, Move
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, subexpressions
from cardproof.ir.rewriting import rewritten
from cardproof.prove.kernel.abstraction import classes
from cardproof.prove.kernel.ending.wishes import Wishes, luck_at, outcome_of, wished_item
from cardproof.prove.search.context import Context
from cardproof.syntax.diagnostics import CardproofError

# A die of up to so many sides gets a wish for each.
_MOST_VALUES = 13
# The rules' own tests come first among a node's wishes, and there are seldom more than so many.
_FIRST_TESTS = 10


def likely_wishes(context: Context, loop: frozenset[int]) -> Iterator[Wishes]:
    """The likeliest first: a test of the last item; alike wishes at every node; then at one node or two."""
    program = context.program
    options = {at: found for at in sorted(loop) if (found := _wishes_at(context, at, loop))}
    for at in [*options][-1:]:
        yield from ({at: wish} for wish in options[at][:_FIRST_TESTS])
    for index in range(max(map(len, options.values()), default=0)):
        yield {at: own[index] for at, own in options.items() if index < len(own)}
    if len(options) > 1:
        for at, own in options.items():
            for wish in own:
                yield {at: wish}
        extremes = {at: _extremes(program, at) for at in options}
        for special, (odd, usual) in product(options, ((0, 1), (1, 0))):
            yield {at: ends[odd if at == special else usual] for at, ends in extremes.items() if ends}
        for first, second in combinations(options, 2):
            for one, other in product(options[first], options[second]):
                yield {first: one, second: other}


def _wishes_at(context: Context, at: int, loop: frozenset[int]) -> list[Expr]:
    program, item = context.program, wished_item(context.program, at)
    if item is None:
        return []
    tests = [wish for test in _tests_after(program, at, item, loop) for wish in (test, b.not_(test))]
    tests += _extremes(program, at)
    if _is_a_card(program, at):
        masks = [mask for own in context.model.room.partitions() for mask in classes.members(own).values()]
        of_class = [b.table([0, *mask], item, -1) for mask in masks]
        tests += [*map(b.not_, of_class), *of_class]
    elif item.high - item.low < _MOST_VALUES:
        tests += [b.equal(item, b.const(value)) for value in item.values]
    return [wish for wish in dict.fromkeys(tests) if wish.free and luck_at(program, at, wish)]


def _is_a_card(program: ir.Program, at: int) -> bool:
    node = program.nodes[at]
    return not isinstance(node, ir.Choose) or node.offers[0].arguments[0].type.name == "card"


def _extremes(program: ir.Program, at: int) -> list[Expr]:
    """The highest number and the lowest."""
    item = wished_item(program, at)
    if item is None or _is_a_card(program, at) or item.high - item.low > 1 << 20:
        return []
    return [b.equal(item, b.const(int(end))) for end in (item.high, item.low)]


def _tests_after(program: ir.Program, at: int, item: Expr, loop: frozenset[int]) -> Iterator[Expr]:
    """What the rules go on to ask about the item, following it through assignments but not down branches."""
    node = program.nodes[at]
    top = b.card_at(node.zone, b.ZERO, program.cards) if isinstance(node, ir.Shuffle) else None
    meanings = {top or outcome_of(program, at) or item: item}
    for later in (program.nodes[n] for n in sorted(loop) if n > at):
        with suppress(ValueError, b.NumberTooLarge):
            if isinstance(later, ir.Assign):
                changes = ((slot.data, value) for slot, value in later.changes if slot.is_const)
                meant = {program.read(slot): _meaning(value, meanings) for slot, value in changes}
                # One that loses the item is most likely on another branch.
                meanings |= {slot: e for slot, e in meant.items() if e.free or slot not in meanings}
            elif isinstance(later, ir.Branch):
                test = _meaning(later.condition, meanings)
                yield from (e for e in reversed(subexpressions([test])) if e.is_truth and e.free == {item})


def _meaning(root: Expr, meanings: dict[Expr, Expr]) -> Expr:
    return rewritten(root, dict(meanings), lambda e: e.op in FOLDS)


class LuckyPlay:
    def __init__(self, program: ir.Program, wishes: Wishes) -> None:
        self._random = random.Random(0)
        self._granted = {at: luck.has_been for at, w in wishes.items() if (luck := luck_at(program, at, w))}

    def until(self, start: Machine, shuffle: int | None = None) -> Machine | None:
        """The position at the next head, or before that shuffle. None if the game is over first."""
        machine = start.copy()
        with suppress(CardproofError):
            while isinstance(node := machine.run(), ir.Choose | ir.Shuffle) and machine.at != shuffle:
                outcomes = self._moves(machine) if isinstance(node, ir.Choose) else self._orders(machine)
                machine = self._luckiest(machine.at, outcomes)
            return None if isinstance(node, ir.End | ir.Fail) else machine
        return None

    def _luckiest(self, at: int, outcomes: Iterator[Machine]) -> Machine:
        first = next(outcomes)
        if at not in self._granted or first.evaluate(self._granted[at])[0]:
            return first
        return next((other for other in outcomes if other.evaluate(self._granted[at])[0]), first)

    def _moves(self, machine: Machine) -> Iterator[Machine]:
        moves = list(machine.moves())
        mixed: Sequence[Move | None] = self._random.sample(moves, len(moves))
        for move in mixed or [None]:
            after = machine.copy()
            after.choose(move)
            yield after

    def _orders(self, machine: Machine) -> Iterator[Machine]:
        pile: Sequence[int] = machine.cards_in(machine.zone_to_shuffle)
        pile = self._random.sample(pile, len(pile))
        for top in range(max(len(pile), 1)):
            after = machine.copy()
            after.arrange([*pile[top:], *pile[:top]])
            yield after
