"""Lowers `seen by` to a condition for each seat, and `tell` to a node."""

from dataclasses import replace
from typing import TypeVar

from cardproof.check import types
from cardproof.check.names import BUILT_IN_FUNCTIONS
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, Expr, Op, subexpressions
from cardproof.ir.graph import slots_read
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.faults import refuse_certain
from cardproof.ir.lower.values import Env, Literal, Part, any_copy, plain
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error

Place = TypeVar("Place", ir.Zone, ir.Slot)


def settle_sight(expressions: Expressions) -> None:
    """Gives each zone and variable of the layout its `seers`."""
    layout = expressions.symbols.layout
    ruled = [
        (family, family.sight, index, number)
        for family, placed in layout.families.items()
        if isinstance(family, tree.Zone | tree.Var) and isinstance(family.sight, tree.SeenBy)
        for index, number in zip(placed.indices, placed.numbers, strict=True)
    ]
    # All are worked out before any is settled, so that the order of the declarations does not matter.
    found = [_seers(expressions, rule, index) for _, rule, index, _ in ruled]
    for (family, _, _, number), seers in zip(ruled, found, strict=True):
        if isinstance(family, tree.Zone):
            layout.zones[number] = _seen_by(layout.zones[number], seers)
        else:
            layout.slots[number] = _seen_by(layout.slots[number], seers)


def _seers(expressions: Expressions, rule: tree.SeenBy, index: int) -> tuple[Expr, ...]:
    """Where the rule has no value, nobody sees."""
    env: Env = {rule.index: b.const(index)} if rule.index else {}
    with expressions.faults.apart() as faults:
        if isinstance(expressions.ruleset.types[rule.viewers], types.Scalar):
            viewers: tuple[Part, ...] = (Part(expressions.scalar(rule.viewers, env)),)
        else:
            viewers = expressions.parts(rule.viewers, env)
    refuse_certain(faults)
    has_value = b.not_(b.or_(*faults.values()))
    seats = map(b.const, range(expressions.symbols.players))
    seers = tuple(b.and_(has_value, expressions.lists.contains(viewers, seat)) for seat in seats)
    _need_public(expressions, rule, seers)
    return seers


def _need_public(expressions: Expressions, rule: tree.SeenBy, seers: tuple[Expr, ...]) -> None:
    """Everyone knows who sees what, so a rule that read a secret would give it away."""
    layout = expressions.symbols.layout
    hint = "it may read public variables and the sizes of zones"
    read = sorted(slots_read(seers))
    for slot in (layout.slots[number] for number in read):
        if slot.sight != "public":
            title = f"who can see this depends on `{slot.family}`, which is not public"
            raise error(Code.MISPLACED, title, rule.viewers.span, hint)
    looks_at_cards = any(map(_looks_at_cards, subexpressions(seers)))
    if looks_at_cards or any(number in layout.sides for number in read):
        raise error(Code.MISPLACED, "who can see this depends on the cards", rule.viewers.span, hint)


def _looks_at_cards(e: Expr) -> bool:
    """Whether it does so itself, whatever its arguments do."""
    return e.op in (Op.ZONE_OF, Op.POSITION, Op.AT) or (e.op in FOLDS and e.args[0].is_zone)


def _seen_by(place: Place, seers: tuple[Expr, ...]) -> Place:
    """A rule that comes to one of the plain sorts of sight is that sort."""
    if all(seer is b.TRUE for seer in seers):
        return replace(place, sight="public")
    if all(seer is b.FALSE for seer in seers):
        return replace(place, sight="hidden")
    if all(seer is b.const(seat == place.owner) for seat, seer in enumerate(seers)):
        return replace(place, sight="private")
    return replace(place, seers=seers)


def tell(expressions: Expressions, effects: Effects, node: tree.Tell, env: Env) -> None:
    def told(part: tree.Expression, names: Env) -> ir.Said:
        value = expressions.value(part, names)
        plain_value = b.const(any_copy(value)) if isinstance(value, Literal) else plain(value)
        return ir.Said(plain_value, expressions.ruleset.scalar_type(part))

    zone = None
    if isinstance(node.told, tree.Prose):
        words = tuple(_wording(node.told))
        said = [told(part, env) for part in node.told.parts if not isinstance(part, str)]
    elif isinstance(node.told, tree.Selection):
        (binding,), words = node.told.bindings, (_topic(node.told.element),)
        zone = expressions.scalar(binding.source, env)
        binder = expressions.lists.card_binder(zone)
        with expressions.faults.under(b.TRUE, (binder,)):
            answer = told(node.told.element, {**env, binding.name: binder.item})
        cards = map(b.const, range(expressions.symbols.cards))
        said = [replace(answer, value=b.substitute(answer.value, {binder.item: card})) for card in cards]
    else:
        words, said = (f"{_topic(node.told)}: ", ""), [told(node.told, env)]
    listener = expressions.present(node.listener, env) if node.listener else b.NOTHING
    effects.guard()
    effects.code.emit(ir.Tell(node.span, NEXT, words, tuple(said), zone, listener))


def _wording(prose: tree.Prose) -> list[str]:
    words = [""]
    for part in prose.parts:
        if isinstance(part, str):
            words[-1] += part
        else:
            words.append("")
    return words


def _topic(node: tree.Expression) -> str:
    """A def or a variable goes by its name. Its arguments are left out, since they are not told."""
    if isinstance(node, tree.Call) and node.name.text not in BUILT_IN_FUNCTIONS:
        node = node.name
    return node.text.replace("_", " ") if isinstance(node, tree.Name) else " ".join(node.span.text.split())
