"""Splits the pack into classes: cards that a program's sums and tests cannot tell apart.

A sum is then a linear function of how many cards of each class its zone holds. Which partitions are chosen
affects only what can be proved: a sum is tied to a partition only if that `refines` the sum's own.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache, reduce

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.card_sets import requirements, ways_to_differ
from cardproof.ir.expr import Expr, Op, subexpressions

# For each card, the lowest card of its class.
Partition = tuple[int, ...]

# Each class adds a count for every zone. There is room for the ranks and a few special cards.
MOST_CLASSES = 20


def partition_by(labels: Iterable[Hashable]) -> Partition:
    lowest: dict[Hashable, int] = {}
    return tuple(lowest.setdefault(label, card) for card, label in enumerate(labels))


def common(first: Partition, second: Partition) -> Partition:
    return partition_by(zip(first, second, strict=True))


def refines(finer: Partition, coarser: Partition) -> bool:
    return all(coarser[card] == coarser[lowest] for card, lowest in enumerate(finer))


@lru_cache(maxsize=256)
def members(partition: Partition) -> dict[int, tuple[int, ...]]:
    """For each class, by its lowest card: a weight of 1 for its cards, and of 0 for the others."""
    return {lowest: tuple(int(own == lowest) for own in partition) for lowest in sorted(set(partition))}


@lru_cache(maxsize=1024)
def told_apart(body: Expr, item: Expr, cards: int) -> Partition | None:
    """The classes within which `body` is the same. None unless it reads only what is printed on `item`."""
    readers = [e for e in subexpressions([body]) if item in e.args and item in e.free]
    is_printed = all(e.op is Op.TABLE and len(e.data) == cards for e in readers)
    if body is item or not is_printed or (item.low, item.high) != (0, cards - 1):
        return None
    return partition_by(tuple(table.data[card] for table in readers) for card in range(cards))


@lru_cache(maxsize=256)
def pair_test(source: Expr, item: Expr, body: Expr, cards: int) -> tuple[Partition, Expr] | None:
    """For a sum that asks of each card whether another of its source goes with it, by their faces.

    The classes that it tells apart, and what it asks of two different cards of the class of `item`.
    """
    inner = (e for e in subexpressions([body]) if e.op is Op.SUM and e.args[0] is source)
    total = next((e for e in inner if body in (e, b.less(b.ZERO, e)) and e.args[1].is_truth), None)
    if total is None or not source.has_cards or item in source.free or (other := total.data[0]) is item:
        return None
    required = requirements(total.args[1])
    # Any two different cards can be taken in either order, but not in both.
    first, second = (other, item) if b.less(other, item) in required else (item, other)
    test = b.and_(*(part for part in required if part not in ways_to_differ(first, second)))
    own, others = told_apart(test, item, cards), told_apart(test, other, cards)
    return None if own is None or others is None else (common(own, others), b.substitute(test, {other: item}))


def _paired(program: ir.Program) -> Iterator[Partition]:
    for e in subexpressions(e for node in program.nodes for e in graph.expressions(node)):
        if e.op is Op.SUM and (found := pair_test(e.args[0], e.data[0], e.args[1], program.cards)):
            yield found[0]


def card_tests(program: ir.Program) -> Iterator[tuple[Expr, Expr]]:
    """The item and body of each sum over cards, selection and move of chosen cards. Claims come first."""
    nodes = sorted(program.nodes, key=lambda node: not isinstance(node, ir.Probe))
    for e in subexpressions(e for node in nodes for e in graph.expressions(node)):
        if e.op in (Op.SUM, Op.SELECT) and e.args[0].has_cards:
            yield e.data[0], e.args[1]
    for node in nodes:
        if isinstance(node, ir.MoveAll):
            yield node.cards.binder.item, node.cards.condition


def _looked_up(program: ir.Program) -> Iterator[Partition]:
    """What the rules read off single cards, as they do to keep a tally of them in a variable."""
    nodes = (node for node in program.nodes if isinstance(node, ir.Assign | ir.Branch))
    for e in subexpressions(e for node in nodes for e in graph.expressions(node)):
        if e.op is Op.TABLE and not e.free and e.args[0].high == program.cards - 1 and e.args[0].low <= 0:
            yield partition_by(e.data[-program.cards :])


def partitions_of(program: ir.Program) -> list[Partition]:
    """A few partitions, each of which serves as many of the program's sums as it can."""
    found = [told_apart(body, item, program.cards) for item, body in card_tests(program)]
    found += [*_looked_up(program), *_paired(program)]
    wanted = [own for own in dict.fromkeys(found) if own and 1 < len(set(own)) <= MOST_CLASSES]
    faces = program.setup.pack.faces
    # Otherwise the suits and the first few ranks would fill one partition between them.
    for natural in (partition_by(face.rank for face in faces), partition_by(face.suit for face in faces)):
        if alike := [own for own in wanted if refines(natural, own)]:
            wanted = [reduce(common, alike) if own in alike else own for own in wanted]
    return _merged([own for own in dict.fromkeys(wanted) if len(set(own)) <= MOST_CLASSES])


def _merged(wanted: Sequence[Partition]) -> list[Partition]:
    merged: list[Partition] = []
    for own in wanted:
        for index, other in enumerate(merged):
            if len(set(both := common(own, other))) <= MOST_CLASSES:
                merged[index] = both
                break
        else:
            merged.append(own)
    return merged
