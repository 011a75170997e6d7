"""Says why a player has no move: what there is to choose from, and which duty forbids it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cardproof.check import types
from cardproof.engine.causes import prose
from cardproof.engine.causes.account import Account
from cardproof.engine.causes.blame import blamed, rule_at
from cardproof.engine.causes.cause import Cause
from cardproof.engine.causes.history import History
from cardproof.engine.causes.prose import Reason
from cardproof.engine.causes.readings import NoValue, Reader
from cardproof.engine.causes.reasons import Reasons
from cardproof.engine.causes.slicing import Slice
from cardproof.engine.machine import Machine, Move
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.emitter import Origin
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.values import Env, Value
from cardproof.syntax import tree
from cardproof.wording import english, nouns
from cardproof.wording.expressions import Wording

_MOST_MOVES_NAMED = 4


def stuck(history: History, expressions: Expressions) -> tuple[tuple[Cause, ...], str]:
    """The account, and its last sentence."""
    instant = next(each for each in history.before(history.last) if isinstance(history.node(each), ir.Choose))
    machine, origin, ruleset = instant.machine.copy(), history.origin(instant), expressions.ruleset
    machine.at = instant.at
    account, seat = Account(history, expressions), machine.mover()
    actions = list(dict.fromkeys(offer.action for offer in machine.choice.offers))
    rule, at = blamed(ruleset, origin, machine.choice.span)
    wanted = f"asks seat {seat} to {english.listed(map(english.spaced, actions), 'or')}" if actions else ""
    causes = [
        Cause(account.when(instant), english.sentence(f"{rule} {wanted or 'has no move to offer'}"), at)
    ]
    terms: list[Expr] = []
    bars = _Bars(machine, Reader(expressions, instant), origin)
    for name in actions:
        for cause, read in bars.of(ruleset.steps[name]):
            causes.append(cause)
            terms += read
    return (
        *account.of(Slice(history, instant, terms).changes),
        *causes,
    ), f"So seat {seat} has no legal move."


class _Bars:
    def __init__(self, machine: Machine, reader: Reader, origin: Origin | None) -> None:
        self._machine, self._reader, self._origin = machine, reader, origin
        self._ruleset = reader.expressions.ruleset

    def of(self, action: tree.Step) -> Iterator[tuple[Cause, list[Expr]]]:
        """What stands in the way of this action, and the terms that it hangs on."""
        machine, by_duty = self._machine, dict[str, list[Move]]()
        for move, name in machine.forbidden().items():
            if machine.choice.offers[move[0]].action == action.name.text:
                by_duty.setdefault(name, []).append(move)
        for name, moves in by_duty.items():
            duty = self._ruleset.duties[name]
            found = self._against(duty, action, moves[0][1])
            written = list(
                dict.fromkeys(f"“{machine.write(move)}”" for move in islice(moves, _MOST_MOVES_NAMED))
            )
            written += [f"{len(moves) - _MOST_MOVES_NAMED} more"] if len(moves) > _MOST_MOVES_NAMED else []
            why = f"{': ' if len(moves) == 1 else '. For the first, '}{prose.clause(found)}" if found else ""
            text = f"{rule_at(self._ruleset, duty.name.span)} forbids {english.listed(written)}{why}"
            yield (
                Cause("", english.sentence(text), duty.name.span),
                [*(term for each in found for term in each.terms), *self._places_of_cards(moves)],
            )
        if not by_duty:
            yield from self._nothing_to_choose(action)

    def _places_of_cards(self, moves: list[Move]) -> Iterator[Expr]:
        program, offers = self._machine.program, self._machine.choice.offers
        for offer, arguments in moves[:_MOST_MOVES_NAMED]:
            for value, about in offers[offer].spelled(arguments, program.cards):
                if about.type == types.CARD:
                    yield b.zone_of(b.const(value), len(program.zones))

    def _arguments(self, action: tree.Step, chosen: tuple[int, ...]) -> list[Value]:
        """As far as they are known: up to the first that is a group of cards, or blind."""
        statement, env = (self._origin.source, self._origin.env) if self._origin else (None, {})
        offers = statement.offers if isinstance(statement, tree.Chooses) else ()
        beside = action.alongside.text if isinstance(action, tree.Action) and action.alongside else None
        call = next((call for call in offers if call.name.text in (action.name.text, beside)), None)
        supplied, picked = iter(call.arguments if call else ()), iter(chosen)
        values: list[Value] = [b.const(self._machine.mover())]
        for parameter in action.parameters[1:]:
            type_ = self._ruleset.types[parameter.name]
            if parameter.source is None and (argument := next(supplied, None)):
                values.append(self._reader.argument(argument, type_, env))
            elif (
                parameter.source
                and not parameter.is_blind
                and isinstance(type_, types.Scalar)
                and (value := next(picked, None)) is not None
            ):
                values.append(b.const(value))
            else:
                break
        return values

    def _against(self, duty: tree.Duty, action: tree.Step, chosen: tuple[int, ...]) -> list[Reason]:
        with suppress(NoValue):
            values = self._arguments(action, chosen)
            lineage = [each for each in self._ruleset.lineage(duty) if isinstance(each, tree.Duty)]
            if any(len(values) < len(each.parameters) for each in lineage):
                return []
            env: Env = {
                name: value for each in lineage for name, value in zip(each.parameters, values, strict=False)
            }
            for demand in duty.demands:
                if not demand.if_able and not self._reader.number(demand.condition, env):
                    return Reasons(self._reader, env).why(demand.condition)
        return []

    def _nothing_to_choose(self, action: tree.Step) -> Iterator[tuple[Cause, list[Expr]]]:
        wording = Wording(self._ruleset)
        with suppress(NoValue):
            values = self._arguments(action, ())
            env: Env = {
                parameter.name: value for parameter, value in zip(action.parameters, values, strict=False)
            }
            for parameter in action.parameters[len(values) :][:1]:
                if parameter.source is None:
                    return
                source, asked = parameter.source, Reasons(self._reader, env)
                noun, items = wording.noun_in(source, asked.scope(source)), self._reader.items(source, env)
                listed = self._reader.lowered(source, env)
                terms = [self._reader.expressions.lists.count(listed)] if isinstance(listed, tuple) else []
                type_ = types.item_type(self._ruleset.types[source]) or types.CARD
                if not items:
                    text = noun.cards().of("0") if type_ == types.CARD else f"there is none {noun.inside}"
                else:
                    rule, offered = rule_at(self._ruleset, parameter.span), self._reader.listed(items, type_)
                    text = f"{rule} allows no choice from {offered}"
                    if parameter.where and not parameter.count:
                        found = Reasons(self._reader, {**env, parameter.name: items[0]}).why(parameter.where)
                        text += f": {prose.clause(found)}{', and so on' if items[1:] else ''}"
                yield Cause("", english.sentence(nouns.plain(text)), parameter.span), terms
