"""Inlines each run of a step, with its hooks and tallies, and lowers `stop` and `restart`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import called
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.lower.call_stack import CallStack, Frame
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import NEXT, Emitter
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.lower.ghosts import Ghosts
from cardproof.ir.lower.loops import Loops
from cardproof.ir.lower.probes import Probes
from cardproof.ir.lower.values import Env, Value
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


@dataclass
class Inliner:
    ruleset: Ruleset
    code: Emitter
    stack: CallStack
    expressions: Expressions
    effects: Effects
    loops: Loops
    probes: Probes
    ghosts: Ghosts
    tally_hooks: Sequence[tree.Hook]
    # Where leaving a step that is not under way leads. Only an example, which starts in mid-game, may do so.
    outside: int | None
    block: Callable[[tree.Block, Env], None] = field(init=False)

    def run(self, call: tree.Call, env: Env) -> None:
        step = self.ruleset.meanings[call.name]
        assert isinstance(step, tree.Step)
        if call.name.text == "inherited":
            arguments = self.expressions.passed_on(step, env)
            if call.arguments:
                given = self.expressions.arguments(call, step.parameters, env)
                arguments = self._fix_arguments(call, step, given)
            self.block(step.body, {p.name: a for p, a in zip(step.parameters, arguments, strict=True)})
        elif call.name.text in self.ruleset.steps:
            self.inline(call, step, self.expressions.arguments(call, step.parameters, env))

    def _fix_arguments(self, at: tree.Node, step: tree.Step, values: tuple[Value, ...]) -> tuple[Value, ...]:
        pairs = zip(step.parameters, values, strict=True)
        named = [(p.name.text, self.ruleset.types[p.name], value) for p, value in pairs]
        return tuple(self.effects.fix(at, named))

    def inline(
        self, at: tree.Node, step: tree.Step, values: tuple[Value, ...], seal: int | None = None
    ) -> None:
        name = step.name.text
        running = self.stack.names
        if name in running:
            hint = f"{' runs '.join([*running[running.index(name) :], name])}; use a loop or `restart {name}`"
            raise error(Code.RECURSION, f"`{name}` runs itself", at.span, hint)
        self.expressions.budget.spend(at, 5 + len(running) // 10)
        frame = Frame(step, self._fix_arguments(at, step, values), NEXT, self.code.label())
        self.stack.append(frame)
        frame.start = self.loops.head(step.name)
        self.code.emit(ir.Mark(at.span, NEXT, name, True, seal))
        self.probes.note_rule(step.name, f"the rule `{name}`")
        self.effects.assign(step.name.span, self.ghosts.count_start(name).items())
        frame.room = self.code.reserve()
        self.probes.look_at_moment("before", frame)
        self._tallies("before")
        self._hooks("before")
        self.block(step.body, {p.name: a for p, a in zip(step.parameters, frame.arguments, strict=True)})
        self.code.place(frame.end)
        frame.end = self.code.label()
        self._hooks("after")
        self.code.place(frame.end)
        self._tallies("after")
        self.probes.look_at_moment("after", frame)
        self.code.emit(ir.Mark(at.span, NEXT, name, False))
        self.stack.pop()

    def _due(self, hooks: Sequence[tree.Hook], when: str) -> Iterator[tuple[tree.Hook, Env]]:
        frame = self.stack[-1]
        effort.spend(len(hooks) // 4)
        for hook in hooks:
            if (hook.moment.when, hook.moment.step.text) == (when, frame.step.name.text):
                yield hook, dict(zip(hook.moment.parameters, frame.arguments, strict=False))

    def _hooks(self, when: str) -> None:
        for hook, env in self._due(self.ruleset.hooks, when):
            if when == "after":
                self.probes.note_rule(hook.moment, called(hook))
            self.block(hook.body, env)

    def _tallies(self, when: str) -> None:
        for hook, env in self._due(self.tally_hooks, when):
            self.effects.tally_exit = self.code.label()
            self.block(hook.body, env)
            self.code.place(self.effects.tally_exit)
            self.effects.tally_exit = None

    def leave(self, node: tree.Leave) -> None:
        frame = next((frame for frame in self.stack if frame.step.name.text == node.step.text), None)
        self.probes.look_always()
        if frame is not None:
            self.code.jump(frame.start if node.restart else frame.end)
        elif self.outside is not None:
            self.code.jump(self.outside)
        else:
            title = f"`{node.step.text}` is not under way here"
            raise error(Code.MISPLACED, title, node.step.span, f"under way: {', '.join(self.stack.names)}")
