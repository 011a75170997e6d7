"""Warns where a player's legal moves would name cards that the player cannot see.

It is a lint, and proves nothing: it follows a chosen card back to the zones that it is plainly taken from.
"""

from collections import defaultdict
from collections.abc import Iterator

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Diagnostic


def unseen_moves(program: ir.Program) -> Iterator[Diagnostic]:
    for at, node in enumerate(program.nodes):
        if isinstance(node, ir.Choose) and not node.is_chance:
            for offer in node.offers:
                yield from _of_offer(program, at, node.player, offer)


def _of_offer(program: ir.Program, at: int, player: Expr, offer: ir.Offer) -> Iterator[Diagnostic]:
    tests = [offer.condition, *(binder.source for binder in offer.binders)]
    if not graph.slots_read(tests).isdisjoint(program.sides):
        # The rules ask which cards are face up, and those are seen wherever they lie.
        return
    for argument in offer.arguments:
        if argument.type != types.WORD and argument.type.name != "card":
            continue
        binders = (binder for binder in offer.binders if binder.item in argument.value.free)
        homes = [zone for binder in binders for zone in _homes(program, binder, offer.condition)]
        unseen = {number for zone in homes for number in _out_of_sight(program, zone, player)}
        if unseen and not _are_shown(program, at, unseen):
            action, name = program.setup.ruleset.steps[offer.action], program.slots[argument.slot].name
            parameter = next(parameter for parameter in action.parameters if parameter.name.text == name)
            yield _warning(action, parameter, program.zones[min(unseen)])


def _warning(action: tree.Step, parameter: tree.Parameter, zone: ir.Zone) -> Diagnostic:
    title = f"the moves of `{action.name.text}` name cards of `{zone.family}` that the player cannot see"
    hint = f"write `blind {parameter.name.text} in …` to take them unseen, or `show` them first"
    return Diagnostic(Code.UNSEEN_MOVES, title, parameter.span, hint)


def _homes(program: ir.Program, binder: ir.Binder, condition: Expr) -> Iterator[Expr]:
    """The zones that the binder's cards come from."""

    def of_cards(e: Expr) -> Iterator[Expr]:
        if e.op is Op.SELECT:
            yield from of_items(e.args[0], e.data[0], e.args[1])
        elif e.op is Op.AT and not program.sides:
            yield e.args[0]
        elif e.op in (Op.SUBSETS, Op.SPLIT, Op.BEST_GROUP):
            yield from of_cards(e.args[0])
        elif e.op in (Op.UNION, Op.GROUP, Op.ITE):
            yield from (zone for part in e.args for zone in of_cards(part))

    def of_items(source: Expr, item: Expr, test: Expr) -> Iterator[Expr]:
        if source.is_zone:
            yield source
        elif source is not b.WHOLE_DECK:
            yield from of_cards(source)
        elif test.op in (Op.AND, Op.OR):
            yield from (zone for part in test.args for zone in of_items(source, item, part))
        elif test.op in (Op.EQ, Op.HAS):
            for side, other in (test.args, test.args[::-1]):
                if side.op is Op.ZONE_OF and side.args[0] is item:
                    yield other
                elif side is item:
                    yield from of_cards(other)

    return of_items(binder.source, binder.item, condition)


def _out_of_sight(program: ir.Program, zone: Expr, player: Expr) -> Iterator[int]:
    """The zones that it may mean, and that the player is then sure not to see."""
    pivot = player.args[0] if player.op is Op.TABLE else player
    for value in pivot.values:
        (seat,) = _values(player, pivot, value)
        for number in _values(zone, pivot, value):
            place = program.zones[number]
            is_anothers = place.sight == "private" and place.owner != seat
            if place.sight == "hidden" or is_anothers or (place.seers and place.seers[seat] is b.FALSE):
                yield number


def _values(e: Expr, known: Expr, value: int) -> set[int]:
    """Those that `e` may take where `known` has this value."""
    if e is known:
        return {value}
    if e.op is Op.TABLE:
        return {e.data[index - int(e.args[0].low)] for index in _values(e.args[0], known, value)}
    if e.op is Op.ITE:
        return _values(e.args[1], known, value) | _values(e.args[2], known, value)
    if e.op is Op.LINEAR and len(e.args) == 1:
        constant, (factor,) = e.data
        return {constant + factor * inner for inner in _values(e.args[0], known, value)}
    return set(e.values)


def _are_shown(program: ir.Program, at: int, zones: set[int]) -> bool:
    """Whether, on some way to the choice, cards of these zones are shown and then not shuffled."""
    before = defaultdict(list)
    for earlier, node in enumerate(program.nodes):
        for successor in () if isinstance(node, ir.Shuffle) else graph.successors(node):
            before[successor].append(earlier)
    nodes = (program.nodes[earlier] for earlier in graph.reachable([at], before.__getitem__))
    shown = (node.cards for node in nodes if isinstance(node, ir.Show))
    homes = (zone for cards in shown for zone in _homes(program, cards.binder, cards.condition))
    return any(not zones.isdisjoint(zone.values) for zone in homes)
