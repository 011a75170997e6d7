"""Lowers the turning of cards. Which side of each is up is a variable, in a game that turns any."""

from collections.abc import Callable
from dataclasses import dataclass

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.values import Env, Parts, plain
from cardproof.syntax import tree


@dataclass
class Sides:
    expressions: Expressions
    effects: Effects

    def __post_init__(self) -> None:
        self._layout, self._cards = self.expressions.symbols.layout, self.expressions.symbols.cards

    def turn(self, node: tree.Turn, env: Env) -> None:
        if isinstance(self.expressions.ruleset.types[node.cards], types.Scalar):
            self._turn_one(node, self.expressions.present(node.cards, env), node.side)
        else:
            self._turn_all(node, self._among(self.expressions.card_list(node.cards, env)), node.side)

    def before_shuffle(self, node: tree.Shuffle, env: Env) -> None:
        if self._layout.sides:
            self._turn_all(node, self._among(self.expressions.parts(node.zone, env)), "down")

    def move(self, node: tree.Move, env: Env, move: Callable[[], None]) -> None:
        """The cards are picked out first, and turned where they come to lie."""
        if node.side is None:
            move()
        elif not node.several:
            card = self.expressions.present(node.cards, env)
            target = self.expressions.scalar(node.target, env)
            fixed = self.effects.fix_one(node, "card", types.CARD, card)
            self.effects.emit(ir.MoveCard(node.span, NEXT, fixed, target, node.under))
            self._turn_one(node, fixed, node.side)
        else:
            flags = [("moved", types.BOOL, flag) for flag in self._moved(node, env)]
            moved = [plain(flag) for flag in self.effects.fix(node, flags)]
            move()
            self._turn_all(node, moved, node.side)

    def _moved(self, node: tree.Move, env: Env) -> list[Expr]:
        if node.count is None:
            return self._among(self.expressions.card_list(node.cards, env))
        count = self.expressions.scalar(node.count, env)
        in_pile = self._among(self.expressions.parts(node.cards, env))
        places = (b.position(b.const(card), self._cards) for card in range(self._cards))
        return [b.and_(is_in, b.less(place, count)) for is_in, place in zip(in_pile, places, strict=True)]

    def _among(self, parts: Parts) -> list[Expr]:
        """For each card, whether it is in the list."""
        return [self.expressions.lists.contains(parts, b.const(card)) for card in range(self._cards)]

    def _turn_one(self, at: tree.Node, card: Expr, side: tree.Side) -> None:
        self.effects.guard()
        if self._layout.sides:
            self.effects.assign(at.span, [(self._layout.side_of(card), b.const(side == "up"))])

    def _turn_all(self, at: tree.Node, flags: list[Expr], side: tree.Side) -> None:
        self.effects.guard()
        changes = [
            (slot, b.ite(flag, b.const(side == "up"), self._layout.read(slot)))
            for slot, flag in zip(self._layout.sides, flags, strict=False)
            if flag is not b.FALSE
        ]
        self.effects.assign(at.span, changes)
