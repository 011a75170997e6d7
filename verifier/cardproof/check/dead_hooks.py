"""Warns of a hook that no game reaches, whatever the table, the cards and the choices.

Each block is given the ways in which it may be left. Any condition but a plain `true` or `false` may go
either way, so a hook that is not reached here is reached by no game. `verify` looks into the rest.
"""

from collections.abc import Iterator
from typing import Literal

from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import called
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Diagnostic

# By going on, or by a `stop` or a `restart` of a step. A `win` is no way out: nothing follows it.
Exit = tuple[Literal["on", "stop", "restart"], str]
_ON: Exit = "on", ""


def dead_hooks(ruleset: Ruleset) -> Iterator[Diagnostic]:
    if ruleset.is_library:
        return
    flow = _Flow(ruleset)
    flow.run(ruleset.steps["main"])
    libraries = {file.source.name for file in ruleset.files if file.header.kind == "library"}
    for hook in (*ruleset.hooks, *flow.tally_hooks):
        step = hook.moment.step.text
        # A game need not use all of a library, and a dropped step takes its hooks with it.
        is_spare = step not in flow.exits and (
            hook.span.source.name in libraries or step not in ruleset.steps
        )
        if not (hook in flow.reached or is_spare or is_bundled(hook.span.source)):
            title = f"no game reaches {called(hook)}"
            yield Diagnostic(Code.DEAD_HOOK, title, hook.moment.span, flow.reason(hook))


class _Flow:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        tallies = (value for value in ruleset.values.values() if isinstance(value, tree.Tally))
        self.tally_hooks = [hook for tally in tallies for hook in tally.hooks]
        self.reached: set[tree.Hook] = set()
        # For each step that is run, and for its body if that is reached.
        self.exits: dict[str, set[Exit]] = {}
        self._body_exits: dict[str, set[Exit]] = {}

    def reason(self, hook: tree.Hook) -> str:
        step = hook.moment.step.text
        if step not in self.exits:
            verb = "offers or runs" if isinstance(self._ruleset.steps[step], tree.Action) else "runs"
            return f"no rule that is reached {verb} `{step}`"
        body = self._body_exits.get(step)
        if hook.moment.when == "before" or body is None or body & {_ON, ("stop", step)}:
            return "an earlier hook always ends the game, or leaves the step"
        if body:
            return f"`{step}` never completes: it is always cut short by a `stop` or a `restart`"
        if step == "main":
            return "`main` never completes, since a `win` ends the game at once; hook a step before the `win`"
        return f"`{step}` never completes, since a `win` ends the game at once; use `before {step}`"

    def run(self, step: tree.Step) -> set[Exit]:
        name = step.name.text
        if name not in self.exits:
            # A step that runs itself is an error, which lowering reports.
            self.exits[name] = {_ON}
            self.reached.update(_hooks_at(self.tally_hooks, "before", name))
            exits = self._hooks({_ON}, "before", name)
            if _ON in exits:
                self._body_exits[name] = self._block(step.body)
                exits = exits - {_ON} | self._body_exits[name]
            exits = _caught(self._hooks(_caught(exits, name), "after", name), name)
            if _ON in exits:
                self.reached.update(_hooks_at(self.tally_hooks, "after", name))
            self.exits[name] = exits
        return self.exits[name]

    def _hooks(self, exits: set[Exit], when: str, step: str) -> set[Exit]:
        for hook in _hooks_at(self._ruleset.hooks, when, step):
            if _ON in exits:
                self.reached.add(hook)
                exits = exits - {_ON} | self._block(hook.body)
        return exits

    def _block(self, block: tree.Block) -> set[Exit]:
        exits = {_ON}
        for statement in block:
            if _ON in exits:
                exits = exits - {_ON} | self._statement(statement)
        return exits

    def _statement(self, node: tree.Statement) -> set[Exit]:
        match node:
            case tree.Win():
                return set()
            case tree.Leave():
                return {("restart" if node.restart else "stop", node.step.text)}
            case tree.Run(call=call) if call.name.text == "inherited":
                old = self._ruleset.meanings[call.name]
                assert isinstance(old, tree.Step)
                return self._block(old.body)
            case tree.Run(call=call):
                step = self._ruleset.steps.get(call.name.text)
                return self.run(step) if step else {_ON}
            case tree.Chooses():
                return self._choice(node)
            case tree.Together():
                return self._choice(node.choice) | {_ON}
            case tree.If(condition=tree.Truth(value=holds)):
                return self._block(node.then if holds else node.otherwise)
            case tree.If():
                return self._block(node.then) | self._block(node.otherwise)
            case tree.While(condition=tree.Truth(value=holds)):
                return self._block(node.body) - {_ON} if holds else {_ON}
            case tree.Repeat(count=tree.Number(value=rounds)):
                return self._block(node.body) if rounds else {_ON}
            case tree.While() | tree.Repeat() | tree.For():
                return self._block(node.body) | {_ON}
        return {_ON}

    def _choice(self, node: tree.Chooses) -> set[Exit]:
        ruleset = self._ruleset
        offered = [ruleset.steps[call.name.text] for call in node.offers if call.name.text in ruleset.steps]
        for action in offered:
            offered += [other for other in ruleset.beside.get(action.name.text, ()) if other not in offered]
        exits = {way for action in offered for way in self.run(action)}
        return exits | {_ON} if node.optional else exits


def _hooks_at(hooks: list[tree.Hook], when: str, step: str) -> list[tree.Hook]:
    return [hook for hook in hooks if (hook.moment.when, hook.moment.step.text) == (when, step)]


def _caught(exits: set[Exit], step: str) -> set[Exit]:
    """A step goes on from its own `stop`. Its own `restart` leads only to what has been gone through."""
    return {_ON if way == ("stop", step) else way for way in exits if way != ("restart", step)}
