"""Recognises binders that together choose a set of cards, which is then one step and not a nest of loops."""

from collections.abc import Sequence
from itertools import combinations

from cardproof.ir import build as b
from cardproof.ir.expr import Expr, Op
from cardproof.ir.program import Binder


def chosen_together(binders: Sequence[Binder], condition: Expr) -> list[tuple[Expr, list[Expr]]]:
    """The items in groups, each with its source. Where `condition` holds, a group's cards all differ."""
    unlike = _unlike_pairs([binder.item for binder in binders], requirements(condition))
    groups: list[tuple[Expr, list[Expr]]] = []
    for binder in binders:
        for source, items in groups if binder.source.op is not Op.RANGE else ():
            if source is binder.source and all((item, binder.item) in unlike for item in items):
                items.append(binder.item)
                break
        else:
            groups.append((binder.source, [binder.item]))
    return groups


def has_enough(binders: Sequence[Binder], condition: Expr, cards: int) -> Expr | None:
    """Whether several binders can meet `condition`, if that is only a matter of counting cards.

    It is where they take different cards of one zone, and each card is put to the same test.
    """
    source, items = binders[0].source, [binder.item for binder in binders]
    if len(items) < 2 or any(binder.source is not source for binder in binders):
        return None
    if len(chosen_together(binders, condition)) > 1:
        return None
    # Any different cards can be handed out lowest first, and so meet these.
    apart = {test for pair in combinations(items, 2) for test in ways_to_differ(*pair)}
    others: list[Expr] = []
    tests: dict[Expr, list[Expr]] = {item: [] for item in items}
    for part in requirements(condition):
        about = [item for item in items if item in part.free]
        if not about:
            others.append(part)
        elif len(about) == 1:
            tests[about[0]].append(b.substitute(part, {about[0]: items[0]}))
        elif part not in apart:
            return None
    if len({frozenset(own) for own in tests.values()}) > 1:
        return None
    suitable = b.total(source, items[0], b.and_(*tests[items[0]]), cards)
    return b.and_(*others, b.less(b.const(len(items) - 1), suitable))


def requirements(condition: Expr) -> list[Expr]:
    """The smallest conditions that must all hold for it to."""
    found: dict[Expr, None] = {}
    pending = [condition]
    while pending:
        part = pending.pop()
        if part.op is Op.AND:
            pending += reversed(part.args)
        elif part.op is Op.NOT and part.args[0].op is Op.OR:
            pending += map(b.not_, reversed(part.args[0].args))
        else:
            found[part] = None
    return list(found)


def ways_to_differ(earlier: Expr, later: Expr) -> list[Expr]:
    return [b.less(earlier, later), b.not_(b.equal(earlier, later)), b.not_(b.equal(later, earlier))]


def _unlike_pairs(items: list[Expr], required: list[Expr]) -> set[tuple[Expr, Expr]]:
    """Pairs of an earlier item and a later one that the `required` conditions keep apart."""
    stated = set(required)
    below: dict[Expr, set[Expr]] = {item: set() for item in items}
    unlike = set()
    for earlier, later in combinations(items, 2):
        if b.less(earlier, later) in stated:
            below[later] |= {earlier, *below[earlier]}
        if not stated.isdisjoint(ways_to_differ(earlier, later)):
            unlike.add((earlier, later))
    return unlike | {(lower, item) for item in items for lower in below[item]}
