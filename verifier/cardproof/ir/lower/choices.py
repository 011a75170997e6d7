"""Lowers `chooses` and `may`: a node with every action's offers, and then each action's body."""

from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.check.calls import supplied_parameters
from cardproof.check.declarations import DECLINE
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, sizes_of
from cardproof.ir.lower.chance import Chance
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import Emitter
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.inlining import Inliner
from cardproof.ir.lower.offers import UNNAMED, Demands, Moves, Offers
from cardproof.ir.lower.probes import Probes
from cardproof.ir.lower.symbols import Symbols
from cardproof.ir.lower.values import Env, Part, Value, plain
from cardproof.syntax import tree

# Each action on offer, with the arguments that the rules supply.
Offered = list[tuple[tree.Action, tuple[Value, ...]]]


@dataclass(frozen=True)
class Option:
    """`values` are the action's arguments, once a move of this offer has been made."""

    offer: ir.Offer
    action: tree.Action
    values: tuple[Value, ...]


@dataclass
class Choices:
    symbols: Symbols
    code: Emitter
    expressions: Expressions
    offers: Offers
    effects: Effects
    probes: Probes
    inliner: Inliner
    chance: Chance

    def chooses(self, node: tree.Chooses, env: Env) -> None:
        player, done = self.expressions.present(node.player, env), self.code.label()
        for option in self.ask(node, player, self.offered(node, env), done):
            self.code.place(option.offer.next)
            self.perform(node, option)
            self.code.jump(done)
        self.code.place(done)

    def ask(
        self, node: tree.Chooses, player: Expr, offered: Offered, declined: int, is_sealed: bool = False
    ) -> list[Option]:
        """Emits the choice itself. Each offer's label is left for the caller to place."""
        options: list[Option] = []
        for action, supplied in offered:
            found = self.offers.moves(action, player, supplied)
            for moves, (duties, advice) in zip(found, self.offers.demands(action, found), strict=True):
                offer, values = self._offer(action, moves, duties, advice)
                options.append(Option(_sealed(offer) if is_sealed else offer, action, values))
        self.effects.guard()
        offers, stuck = [option.offer for option in options], self.code.label()
        if node.optional:
            declining = ir.Offer(DECLINE, (), b.TRUE, (), (), (), declined)
            offers.append(_sealed(declining) if is_sealed else declining)
        self.code.emit(ir.Choose(node.span, player, tuple(offers), stuck))
        self.code.place(stuck)
        self.probes.report("never_stuck", node.span, b.FALSE)
        self.code.emit(ir.Fail(node.span, f"`{node.player.span.text}` has no legal move", stuck=True))
        return options

    def perform(self, node: tree.Chooses, option: Option) -> None:
        env: Env = {}
        for parameter, value in zip(option.action.parameters, option.values, strict=True):
            is_late = option.offer.seal is not None
            env[parameter.name] = self._blind(parameter, value, env, is_late) if parameter.is_blind else value
        self.inliner.inline(node, option.action, tuple(env.values()), option.offer.seal)

    def _blind(self, parameter: tree.Parameter, place: Value, env: Env, is_late: bool) -> Value:
        """The card itself, or the cards: the move holds at most a place."""
        source, expressions, lists = parameter.source, self.expressions, self.expressions.lists
        assert source is not None
        with expressions.faults.apart() as faults:
            parts = self.offers.blind_cards(source, env)
            count = expressions.scalar(parameter.count, env) if parameter.count else b.ONE
            needed = count if place is UNNAMED else plain(place)
            is_gone = b.not_(b.between(b.ZERO, needed, lists.count(parts)))
            expressions.faults.add(is_gone, source, f"`{source.span.text}` has too few cards by now")
        # The offer has ruled these out, unless other players' actions have run since.
        if is_late:
            expressions.faults.merge(faults)
        if place is not UNNAMED:
            return b.card_at(parts[0].binders[0].source, b.subtract(plain(place), b.ONE), self.symbols.cards)
        if parameter.count:
            binder = lists.subset_binder(lists.as_group(parts), count, count)
            parts = (Part(binder.item, b.TRUE, (binder,)),)
        type_ = self.symbols.ruleset.types[parameter.name]
        return self.chance.take(parameter, parameter.name.text, type_, parts, may_lack=False)

    def offered(self, node: tree.Chooses, env: Env) -> Offered:
        offered = [
            (action, self.expressions.arguments(call, supplied_parameters(action), env))
            for call in node.offers
            if isinstance(action := self.symbols.ruleset.steps.get(call.name.text), tree.Action)
        ]
        known = {action for action, _ in offered}
        # The list grows as it goes: an action may stand beside one that stands beside another.
        for action, supplied in offered:
            for other in self.symbols.ruleset.beside.get(action.name.text, ()):
                if other not in known:
                    known.add(other)
                    offered.append((other, supplied if supplied_parameters(other) else ()))
        return offered

    def _offer(
        self, action: tree.Action, moves: Moves, duties: Demands, advice: Demands
    ) -> tuple[ir.Offer, tuple[Value, ...]]:
        """The offer, and the action's arguments once a move is made."""
        arguments: list[ir.Argument] = []
        cards, lists = self.symbols.cards, self.expressions.lists

        def stored(parameter: tree.Parameter, chosen: Expr, type_: types.Scalar) -> Expr:
            slot = self.effects.new_local(parameter.name.text, type_, chosen.low, chosen.high)
            arguments.append(ir.Argument(chosen, type_, slot, parameter not in moves.picked))
            return self.symbols.layout.read(slot)

        values: list[Value] = []
        for parameter, value in zip(action.parameters, moves.values, strict=True):
            if parameter.source is None or value is UNNAMED:
                values.append(value)
            elif not isinstance(value, tuple):
                type_ = (
                    types.NUMBER if parameter.is_blind else self.symbols.ruleset.scalar_type(parameter.name)
                )
                values.append(stored(parameter, plain(value), type_))
            elif any(part.binders for part in value):
                group = lists.as_group(value)
                words = [stored(parameter, word, types.WORD) for word in b.words(group, cards)]
                values.append(lists.group_parts(b.stored(words, cards, sizes_of(group, cards))))
            else:
                values.append(tuple(Part(stored(parameter, plain(part.value), types.CARD)) for part in value))
        name, label = action.name.text, self.code.label()
        offer = ir.Offer(name, moves.binders, moves.condition, duties, advice, tuple(arguments), label)
        return offer, tuple(values)


def _sealed(offer: ir.Offer) -> ir.Offer:
    """No other offer has the same label, so that serves as its seal."""
    return replace(offer, seal=offer.next)
