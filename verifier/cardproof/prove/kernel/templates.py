"""Splits a fold into a fixed form and its inputs, so that one test is known again wherever it is written.

`p can meld` and `p chooses meld` may name the same hand through different locals, or stand some statements
apart. They have one template, and if its inputs are the same terms, they have one value.
"""

from dataclasses import dataclass
from functools import lru_cache

from cardproof.ir.expr import FOLDS, SOURCES_OF_GROUPS, Expr, Op, intern

_CARD_READS = (Op.ZONE_OF, Op.POSITION, Op.AT)


@dataclass(frozen=True)
class Template:
    """A fold's value follows from its `form`, its `inputs`, its `slots`, and where the cards lie."""

    # With a placeholder for each input, which says whether that is a group. It is only for comparing.
    form: Expr
    # The largest numbers and groups in it that depend on no item of the fold, or of a fold inside it.
    # A split is none: the cards that it takes do not tell how it groups them.
    inputs: tuple[Expr, ...]
    # Those that it reads by an item.
    slots: tuple[int, ...]
    # The only zones whose cards matter, in whatever order; None if that cannot be told.
    zones: tuple[Expr, ...] | None
    # How many loops over cards lie one inside another. One over groups counts as one, whatever it holds.
    depth: int


@lru_cache(maxsize=4096)
def template_of(fold: Expr) -> Template:
    inputs: list[Expr] = []
    slots: dict[int, None] = {}
    zones: dict[Expr, None] = {}
    looks_elsewhere = False
    done: dict[tuple[Expr, frozenset[Expr]], tuple[Expr, int]] = {}

    def visit(e: Expr, items: frozenset[Expr]) -> tuple[Expr, int]:
        """The form and depth of a part inside the folds over `items`."""
        if e in items:
            return e, 0
        if e.free.isdisjoint(items) and e.op is not Op.RANGE and e.op not in SOURCES_OF_GROUPS:
            inputs.append(e)
            return intern(Op.UNKNOWN, (), (len(inputs), e.is_group), 0, 0), 0
        if (e, items) not in done:
            done[e, items] = take_apart(e, items)
        return done[e, items]

    def take_apart(e: Expr, items: frozenset[Expr]) -> tuple[Expr, int]:
        nonlocal looks_elsewhere
        reads_zone = (e.op in FOLDS or e.op is Op.SIZE) and e.args[0].is_zone
        if e.op in _CARD_READS or (reads_zone and not e.args[0].free.isdisjoint(items)):
            looks_elsewhere = True
        elif reads_zone:
            zones[e.args[0]] = None
        elif e.op is Op.LOAD:
            slots.update(dict.fromkeys(e.args[0].values))
        inner = items | {e.data[0]} if e.op in FOLDS else items
        parts = [visit(e.args[0], items), *(visit(arg, inner) for arg in e.args[1:])]
        form = intern(e.op, tuple(part for part, _ in parts), e.data, e.low, e.high)
        if e.op in FOLDS and e.args[0].op in SOURCES_OF_GROUPS:
            return form, 1
        deepest = max(depth for _, depth in parts)
        return form, deepest + 1 if e.op in FOLDS and e.args[0].has_cards else deepest

    form, depth = take_apart(fold, frozenset())
    return Template(form, tuple(inputs), tuple(slots), None if looks_elsewhere else tuple(zones), depth)
