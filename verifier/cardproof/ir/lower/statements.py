"""Lowers statements, inlining each step with its hooks."""

from collections.abc import Iterator

from cardproof.check import types
from cardproof.check.calls import supplied_parameters
from cardproof.check.declarations import DECLINE
from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.card_moves import MoveLowering
from cardproof.ir.lower.emitter import NEXT
from cardproof.ir.lower.offers import Demands, Moves
from cardproof.ir.lower.probes import Frame
from cardproof.ir.lower.values import Env, Part, Value
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


class StatementLowering(MoveLowering):
    def block(self, block: tree.Block, env: Env) -> None:
        # The block may be skipped, and what has changed before it is then still to be looked at.
        stale = self.stale
        for node in block:
            self.spend(node)
            if isinstance(node, tree.Let):
                local = node.name.text, self.ruleset.types[node.name], self.value(node.value, env)
                env = {**env, node.name: self.fix(node, [local])[0]}
            else:
                self._statement(node, env)
            self.look_always()
        self.stale = stale

    def _statement(self, node: tree.Statement, env: Env) -> None:
        match node:
            case tree.Assign():
                self.set_variable(node, node.target, node.operator, node.value, env)
            case tree.Run():
                self.run(node.call, env)
            case tree.Chooses():
                self._chooses(node, env)
            case tree.Move():
                self.move(node, env)
            case tree.Deal():
                self.deal(node, env)
            case tree.Shuffle():
                self.shuffle(node, env)
            case tree.Show():
                self.show(node, env)
            case tree.Win():
                self._win(node, env)
            case tree.Leave():
                self.leave(node)
            case tree.If():
                self._if(node, env)
            case tree.While():
                self.loop(node, lambda: self.scalar(node.condition, env), lambda: self.block(node.body, env))
            case tree.Repeat():
                rounds = self.scalar(node.count, env)
                self.count_through(node, "repeat", b.ONE, rounds, lambda _: self.block(node.body, env))
            case tree.For():
                self._for(node, env)
            case _:
                raise NotImplementedError(node)

    def set_variable(
        self, at: tree.Node, target: tree.Expression, operator: str, source: tree.Expression, env: Env
    ) -> None:
        name = target.base if isinstance(target, tree.Index) else target
        assert isinstance(name, tree.Name)
        variable = self.ruleset.meanings[name]
        assert isinstance(variable, tree.Var)
        if isinstance(target, tree.Index):
            slots = [self.member(variable, target, env)]
        else:
            slots = [b.const(slot) for slot in self.layout.families[variable].numbers]
        self.spend(at, len(slots))
        value = self.plain(self.converted(source, self.ruleset.types[variable], env))
        self.guard()
        if operator == "=":
            self.assign(at.span, ((slot, value) for slot in slots))
        else:
            change = b.add if operator == "+=" else b.subtract
            self.assign(at.span, ((slot, change(self.layout.read(slot), value)) for slot in slots))

    def _if(self, node: tree.If, env: Env) -> None:
        condition = self.scalar(node.condition, env)
        self.guard()
        otherwise, done = self.code.label(), self.code.label()
        self.branch(node.condition.span, condition, NEXT, otherwise)
        if condition is not b.FALSE:
            if self.tally_exit is None:
                self.note_rule(node.condition, f"the case `{node.condition.span.text}`")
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
            where = self.where(binding, inner)
            self.guard()
            if where is not b.FALSE:
                skipped = self.code.label()
                self.branch(binding.span, where, NEXT, skipped)
                self.block(node.body, inner)
                self.code.place(skipped)

        ends = tree.range_ends(source)
        if ends and not binding.keys and self.tally_exit is None:
            low, high = self.scalar(ends[0], env), self.scalar(ends[1], env)
            self.count_through(node, binding.name.text, low, high, body)
            return
        parts = self.queue(binding, env) if binding.keys else self.parts(source, env)
        self.for_each(node, binding.name.text, self.ruleset.types[binding.name], parts, body)

    def _win(self, node: tree.Win, env: Env) -> None:
        parts: tuple[Part, ...] = ()
        if node.winners:
            is_one = isinstance(self.ruleset.types[node.winners], types.Scalar)
            parts = (Part(self.present(node.winners, env)),) if is_one else self.parts(node.winners, env)
        self.guard()
        self.look_always()
        self.end(
            node, [self.contains(parts, b.const(seat)) for seat in range(self.players)], not node.winners
        )

    def end(self, at: tree.Node, winners: list[Expr], is_draw: bool) -> None:
        self.assign(at.span, zip(self.winner_slots, winners, strict=True))
        self.report("has_outcome", at.span, b.or_(b.const(is_draw), *winners))
        self.look_at_end()
        self.code.emit(ir.End(at.span, tuple(winners)))

    # ---- Steps

    def run(self, call: tree.Call, env: Env) -> None:
        step = self.ruleset.meanings[call.name]
        assert isinstance(step, tree.Step)
        if call.name.text == "inherited":
            arguments = self.passed_on(step, env)
            if call.arguments:
                arguments = self._fix_arguments(call, step, self.arguments(call, step.parameters, env))
            self.block(step.body, {p.name: a for p, a in zip(step.parameters, arguments, strict=True)})
        elif call.name.text in self.ruleset.steps:
            self.inline(call, step, self.arguments(call, step.parameters, env))

    def _fix_arguments(self, at: tree.Node, step: tree.Step, values: tuple[Value, ...]) -> tuple[Value, ...]:
        pairs = zip(step.parameters, values, strict=True)
        return tuple(self.fix(at, [(p.name.text, self.ruleset.types[p.name], value) for p, value in pairs]))

    def inline(self, at: tree.Node, step: tree.Step, values: tuple[Value, ...]) -> None:
        name = step.name.text
        running = [frame.step.name.text for frame in self.frames]
        if name in running:
            hint = f"{' runs '.join([*running[running.index(name) :], name])}; use a loop or `restart {name}`"
            raise error(Code.RECURSION, f"`{name}` runs itself", at.span, hint)
        self.spend(at, 5 + len(running) // 10)
        frame = Frame(step, self._fix_arguments(at, step, values), NEXT, self.code.label())
        self.frames.append(frame)
        frame.start = self.head(step.name)
        self.code.emit(ir.Mark(at.span, NEXT, name, True))
        self.note_rule(step.name, f"the rule `{name}`")
        self.count_start(step)
        frame.room = self.code.reserve()
        self.look_at_moment("before")
        self._tallies("before")
        self._hooks("before")
        self.block(step.body, {p.name: a for p, a in zip(step.parameters, frame.arguments, strict=True)})
        self.code.place(frame.end)
        frame.end = self.code.label()
        self._hooks("after")
        self.code.place(frame.end)
        self._tallies("after")
        self.look_at_moment("after")
        self.code.emit(ir.Mark(at.span, NEXT, name, False))
        self.frames.pop()

    def _due(self, hooks: list[tree.Hook], when: str) -> Iterator[tuple[tree.Block, Env]]:
        frame = self.frames[-1]
        effort.spend(len(hooks) // 4)
        for hook in hooks:
            if (hook.moment.when, hook.moment.step.text) == (when, frame.step.name.text):
                yield hook.body, dict(zip(hook.moment.parameters, frame.arguments, strict=False))

    def _hooks(self, when: str) -> None:
        for body, env in self._due(self.ruleset.hooks, when):
            self.block(body, env)

    def _tallies(self, when: str) -> None:
        for body, env in self._due(self.tally_hooks, when):
            self.tally_exit = self.code.label()
            self.block(body, env)
            self.code.place(self.tally_exit)
            self.tally_exit = None

    def leave(self, node: tree.Leave) -> None:
        frame = next((frame for frame in self.frames if frame.step.name.text == node.step.text), None)
        if frame is None:
            running = ", ".join(frame.step.name.text for frame in self.frames)
            title = f"`{node.step.text}` is not under way here"
            raise error(Code.MISPLACED, title, node.step.span, f"under way: {running}")
        self.look_always()
        self.code.jump(frame.start if node.restart else frame.end)

    # ---- Choices

    def _chooses(self, node: tree.Chooses, env: Env) -> None:
        player = self.present(node.player, env)
        offers: list[ir.Offer] = []
        bodies: list[tuple[tree.Action, tuple[Value, ...]]] = []
        for action, supplied in self._offered(node, env):
            found = self.moves(action, player, supplied)
            for moves, (duties, advice) in zip(found, self.demands(action, found), strict=True):
                offer, values = self._offer(action, moves, duties, advice)
                offers.append(offer)
                bodies.append((action, values))
        self.guard()
        stuck, done = self.code.label(), self.code.label()
        declining = [ir.Offer(DECLINE, (), b.TRUE, (), (), (), done)] if node.optional else []
        self.code.emit(ir.Choose(node.span, player, (*offers, *declining), stuck))
        self.code.place(stuck)
        self.report("never_stuck", node.span, b.FALSE)
        self.code.emit(ir.Fail(node.span, f"`{node.player.span.text}` has no legal move", stuck=True))
        for offer, (action, values) in zip(offers, bodies, strict=True):
            self.code.place(offer.next)
            self.inline(node, action, values)
            self.code.jump(done)
        self.code.place(done)

    def _offered(self, node: tree.Chooses, env: Env) -> list[tuple[tree.Action, tuple[Value, ...]]]:
        offered = [
            (action, self.arguments(call, supplied_parameters(action), env))
            for call in node.offers
            if isinstance(action := self.ruleset.steps.get(call.name.text), tree.Action)
        ]
        known = {action for action, _ in offered}
        # The list grows as it goes: an action may stand beside one that stands beside another.
        for action, supplied in offered:
            for other in self.ruleset.beside.get(action.name.text, ()):
                if other not in known:
                    known.add(other)
                    offered.append((other, supplied if supplied_parameters(other) else ()))
        return offered

    def _offer(
        self, action: tree.Action, moves: Moves, duties: Demands, advice: Demands
    ) -> tuple[ir.Offer, tuple[Value, ...]]:
        """The offer, and the action's arguments once a move is made."""
        arguments: list[ir.Argument] = []

        def stored(parameter: tree.Parameter, value: Value) -> Expr:
            chosen, type_ = self.plain(value), self.ruleset.types[parameter.name]
            scalar = type_ if isinstance(type_, types.Scalar) else types.CARD
            slot = self.new_local(parameter.name.text, scalar, chosen.low, chosen.high)
            arguments.append(ir.Argument(chosen, scalar, slot, parameter not in moves.picked))
            return self.layout.read(slot)

        values: list[Value] = []
        for parameter, value in zip(action.parameters, moves.values, strict=True):
            if parameter.source is None:
                values.append(value)
            elif isinstance(value, tuple):
                values.append(tuple(Part(stored(parameter, part.value)) for part in value))
            else:
                values.append(stored(parameter, value))
        name, label = action.name.text, self.code.label()
        offer = ir.Offer(name, moves.binders, moves.condition, duties, advice, tuple(arguments), label)
        return offer, tuple(values)
