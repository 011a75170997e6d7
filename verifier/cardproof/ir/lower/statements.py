"""Lowers blocks: assignments, branches and the end of the game here, and the rest through collaborators."""

from dataclasses import dataclass
from functools import partial
from typing import assert_never

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.card_moves import CardMoves
from cardproof.ir.lower.chance import Chance
from cardproof.ir.lower.choices import Choices
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.ghosts import Ghosts
from cardproof.ir.lower.inlining import Inliner
from cardproof.ir.lower.loops import Loops
from cardproof.ir.lower.probes import Probes
from cardproof.ir.lower.sides import Sides
from cardproof.ir.lower.sight import tell
from cardproof.ir.lower.together import choose_together
from cardproof.ir.lower.values import Env, Part, Parts, Value, plain
from cardproof.syntax import tree


@dataclass
class Statements:
    expressions: Expressions
    code: Emitter
    effects: Effects
    probes: Probes
    ghosts: Ghosts
    loops: Loops
    card_moves: CardMoves
    inliner: Inliner
    choices: Choices
    chance: Chance

    def __post_init__(self) -> None:
        self.symbols, self.budget = self.expressions.symbols, self.expressions.budget
        self.sides = Sides(self.expressions, self.effects)

    def block(self, block: tree.Block, env: Env) -> None:
        # The block may be skipped, and what has changed before it is then still to be looked at.
        stale = self.probes.stale
        for node in block:
            self.budget.spend(node)
            env = self.chance.settle(node, env)
            with self.code.lowering(node, env):
                env = self._statement(node, env)
            self.probes.look_always()
        self.probes.stale = stale

    def _statement(self, node: tree.Statement, env: Env) -> Env:
        """Returns the names in scope after it."""
        match node:
            case tree.Let():
                type_ = self.symbols.ruleset.types[node.name]
                lower = (
                    self.expressions.parts if isinstance(type_, types.ListType) else self.expressions.value
                )
                local = node.name.text, type_, lower(node.value, env)
                return {**env, node.name: self.effects.fix(node, [local])[0]}
            case tree.Assign():
                self.set_variable(node, node.target, node.operator, node.value, env)
            case tree.Run():
                self.inliner.run(node.call, env)
            case tree.Chooses():
                self.choices.chooses(node, env)
            case tree.Together():
                choose_together(self.choices, node, env)
            case tree.Move():
                self.sides.move(node, env, partial(self.card_moves.move, node, env))
            case tree.Deal():
                self.card_moves.deal(node, env)
            case tree.Shuffle():
                self.sides.before_shuffle(node, env)
                self.card_moves.shuffle(node, env)
            case tree.Show():
                self.card_moves.show(node, env)
            case tree.Turn():
                self.sides.turn(node, env)
            case tree.Tell():
                tell(self.expressions, self.effects, node, env)
            case tree.Win():
                self._win(node, env)
            case tree.Leave():
                self.inliner.leave(node)
            case tree.If():
                self._if(node, env)
            case tree.While():
                test = partial(self.expressions.scalar, node.condition, env)
                self.loops.loop(node, test, lambda: self.block(node.body, env))
            case tree.Repeat():
                rounds = self.expressions.scalar(node.count, env)
                self.loops.count_through(node, "repeat", b.ONE, rounds, lambda _: self.block(node.body, env))
            case tree.For():
                self._for(node, env)
            case _:
                assert_never(node)
        return env

    def set_variable(
        self, at: tree.Node, target: tree.Expression, operator: str, source: tree.Expression, env: Env
    ) -> None:
        name = target.base if isinstance(target, tree.Index) else target
        assert isinstance(name, tree.Name)
        variable = self.symbols.ruleset.meanings[name]
        assert isinstance(variable, tree.Var)
        if isinstance(target, tree.Index):
            slots = [self.expressions.member(variable, target, env)]
        else:
            slots = [b.const(slot) for slot in self.symbols.layout.families[variable].numbers]
        self.budget.spend(at, len(slots))
        value = plain(self.expressions.converted(source, self.symbols.ruleset.types[variable], env))
        self.effects.guard()
        if operator == "=":
            self.effects.assign(at.span, ((slot, value) for slot in slots))
        else:
            change = b.add if operator == "+=" else b.subtract
            read = self.symbols.layout.read
            self.effects.assign(at.span, ((slot, change(read(slot), value)) for slot in slots))

    def _if(self, node: tree.If, env: Env) -> None:
        condition = self.expressions.scalar(node.condition, env)
        self.effects.guard()
        otherwise, done = self.code.label(), self.code.label()
        self.code.branch(node.condition.span, condition, NEXT, otherwise)
        if condition is not b.FALSE:
            if self.effects.tally_exit is None:
                self.probes.note_rule(node.condition, f"the case `{node.condition.span.text}`")
            self.block(node.then, env)
            self.code.jump(done)
        self.code.place(otherwise)
        if condition is not b.TRUE:
            self.block(node.otherwise, env)
        self.code.place(done)

    def _for(self, node: tree.For, env: Env) -> None:
        binding, source = node.binding, node.binding.source

        def body(item: Value) -> None:
            inner = {**env, binding.name: item}
            where = self.expressions.selectors.where(binding, inner)
            self.effects.guard()
            if where is not b.FALSE:
                skipped = self.code.label()
                with self.code.lowering(binding, inner):
                    self.code.branch(binding.span, where, NEXT, skipped)
                    self.block(node.body, inner)
                self.code.place(skipped)

        ends = tree.range_ends(source)
        if ends and not binding.keys and self.effects.tally_exit is None:
            low, high = self.expressions.scalar(ends[0], env), self.expressions.scalar(ends[1], env)
            self.loops.count_through(node, binding.name.text, low, high, body)
            return
        if binding.keys:
            parts = self.expressions.selectors.queue(binding, env)
        else:
            parts = self.expressions.parts(source, env)
        self.loops.for_each(node, binding.name.text, self.symbols.ruleset.types[binding.name], parts, body)

    def _win(self, node: tree.Win, env: Env) -> None:
        parts: Parts = ()
        if node.winners and isinstance(self.symbols.ruleset.types[node.winners], types.Scalar):
            parts = (Part(self.expressions.present(node.winners, env)),)
        elif node.winners:
            parts = self.expressions.parts(node.winners, env)
        self.effects.guard()
        self.probes.look_always()
        winners = [
            self.expressions.lists.contains(parts, b.const(seat)) for seat in range(self.symbols.players)
        ]
        self.end(node, winners, is_draw=not node.winners)

    def end(self, at: tree.Node, winners: list[Expr], is_draw: bool) -> None:
        self.effects.assign(at.span, zip(self.ghosts.winner_slots, winners, strict=True))
        self.probes.report("has_outcome", at.span, b.or_(b.const(is_draw), *winners))
        self.probes.look_at_end()
        self.code.emit(ir.End(at.span, tuple(winners)))
