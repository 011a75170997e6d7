"""Lowers `together`: one sealed choice after another, each noted in locals, and then the actions.

Only locals change between the choices, so all of them are made in the same position.
"""

from dataclasses import dataclass

from cardproof.check import types
from cardproof.check.calls import supplied_parameters
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.choices import Choices, Offered, Option
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.values import Env
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


@dataclass(frozen=True)
class _Noted:
    option: Option
    was_taken: Expr


def choose_together(choices: Choices, node: tree.Together, env: Env) -> None:
    code, binding = choices.code, node.binding
    parts = choices.expressions.selectors.selected(binding, env)
    if any(part.binders for part in parts):
        hint = "go through a short fixed list, such as `seats`"
        raise error(Code.MISPLACED, "these cannot choose together", binding.source.span, hint)
    choices.effects.guard()
    noted: list[_Noted] = []
    for part in parts:
        item = choices.expressions.lists.unpacked(part.value)
        noted += _ask(choices, node.choice, part.condition, {**env, binding.name: item})
    for each in noted:
        skipped = code.label()
        code.branch(node.span, each.was_taken, NEXT, skipped)
        choices.perform(node.choice, each.option)
        code.place(skipped)


def _ask(choices: Choices, node: tree.Chooses, takes_part: Expr, env: Env) -> list[_Noted]:
    code, effects, layout = choices.code, choices.effects, choices.symbols.layout
    first_local, room, done = len(layout.slots), code.reserve(), code.label()
    code.branch(node.span, takes_part, NEXT, done)
    player = effects.fix_one(node, "chooser", types.PLAYER, choices.expressions.present(node.player, env))
    options = choices.ask(node, player, _fixed_offers(choices, node, env), done, is_sealed=True)
    if takes_part is b.TRUE and len(options) == 1 and not node.optional:
        code.place(options[0].offer.next)
        code.place(done)
        return [_Noted(options[0], b.TRUE)]
    # The options count from 1. A player who declines, or is not asked, leaves it at 0.
    taken = effects.new_local("option taken", types.NUMBER, 0, len(options))
    noted = []
    for number, option in enumerate(options, 1):
        code.place(option.offer.next)
        effects.assign(node.span, [(taken, b.const(number))])
        code.jump(done)
        noted.append(_Noted(option, b.equal(layout.read(taken), b.const(number))))
    code.place(done)
    # Were they not cleared, what is left in them from the last time would count as part of the position.
    own = range(first_local, len(layout.slots))
    cleared = tuple((b.const(slot), b.const(layout.slots[slot].initial)) for slot in own)
    code.fill(room, ir.Assign(node.span, NEXT, cleared))
    return noted


def _fixed_offers(choices: Choices, node: tree.Chooses, env: Env) -> Offered:
    """The supplied arguments must outlast the actions that run before this player's."""
    known = choices.symbols.ruleset.types
    fixed: Offered = []
    for action, supplied in choices.offered(node, env):
        pairs = zip(supplied_parameters(action), supplied, strict=True)
        named = [(parameter.name.text, known[parameter.name], value) for parameter, value in pairs]
        fixed.append((action, tuple(choices.effects.fix(node, named))))
    return fixed
