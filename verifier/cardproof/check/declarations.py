"""Names and types in declarations; the entry point of the checker."""

from dataclasses import replace
from pathlib import PurePath

from cardproof.check import types
from cardproof.check.calls import supplied_parameters
from cardproof.check.names import Scope
from cardproof.check.packs import TableChecker
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, Scalar, Type
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code

# The offer that `may` adds, which no ruleset defines.
DECLINE = "decline"


class DeclarationChecker(TableChecker):
    def check_all(self) -> None:
        try:
            self._everything()
        except RecursionError:
            at = self.unfinished[0].name if self.unfinished else self.ruleset.roots[0].header
            self.report(Code.LIMIT, "these rules are nested too deeply", at)
        self.raise_problems()

    def _everything(self) -> None:
        ruleset = self.ruleset
        self.kinds()
        for definition in (*ruleset.values.values(), *ruleset.steps.values()):
            self.type_of(definition)
        for table in (ruleset.duties, ruleset.claims, ruleset.examples):
            for definition in table.values():
                self.type_of(definition)
        for definition in (*ruleset.values.values(), *ruleset.steps.values()):
            self._body(definition)
        for hook in ruleset.hooks:
            self._hook(hook, Scope())
        for requirement in ruleset.requirements:
            self.expect(requirement.condition, BOOL, Scope())
            self.prose(requirement.message)
        for default in ruleset.defaults.values():
            self.setting(default)
        # Prose goes last, since it may quote the very thing it describes.
        described = [node for node in ruleset.types if isinstance(node, tree.Definition)]
        for doc in (*(file.doc for file in ruleset.files), *(definition.doc for definition in described)):
            self.doc(doc)
        self.table()

    def check_extra(self, claim: tree.Claim) -> None:
        self.type_of(claim)
        self.raise_problems()

    def check_definition(self, definition: tree.Definition) -> Type:
        found: Type = ANYTHING
        match definition:
            case tree.Option():
                found = self.option(definition)
            case tree.Zone():
                found = self.zone(definition)
            case tree.Var():
                found = self.variable(definition)
            case tree.Def():
                found = self.infer(definition.value, self._parameters(definition))
            case tree.Step():
                self._parameters(definition)
            case tree.Duty():
                self._duty(definition)
                found = BOOL
            case tree.Claim():
                self._claim(definition)
            case tree.Example():
                self._example(definition)
        return found

    # ---- Rules

    def _parameters(self, owner: tree.Def | tree.Step) -> Scope:
        scope = Scope(owner=owner)
        for index, parameter in enumerate(owner.parameters):
            if parameter.name.text in scope.names:
                hint = "give each argument its own name"
                self.report(Code.COLLISION, f"`{parameter.name.text}` is named twice", parameter.name, hint)
            is_mover = index == 0 and isinstance(owner, tree.Action)
            scope = self.bind(scope, parameter.name, self._parameter(parameter, is_mover, scope))
            if parameter.where:
                self.expect(parameter.where, BOOL, scope)
        return scope

    def _parameter(self, parameter: tree.Parameter, is_mover: bool, scope: Scope) -> Type:
        if is_mover:
            if parameter.source or (parameter.type and parameter.type.span.text != "player"):
                hint = "start with `p, `"
                return self.report(Code.TYPE, "an action's first argument is its player", parameter, hint)
            return PLAYER
        if parameter.type and parameter.type.span.text == "cards":
            return types.CARDS
        if parameter.type:
            return self.named_type(parameter.type.name, parameter.type.optional)
        if parameter.source is None or not isinstance(scope.owner, tree.Action):
            hint = f"give its type, as in `{parameter.name.text}: player`"
            return self.report(Code.MISSING, f"what is `{parameter.name.text}`?", parameter, hint)
        if parameter.count:
            for end in tree.range_ends(parameter.count) or (parameter.count,):
                self.expect(end, NUMBER, Scope())
            self.expect(parameter.source, types.CARDS, scope)
            return types.CARDS
        item = self.items(parameter.source, scope)
        if not isinstance(item, Scalar):
            return self.report(Code.TYPE, "a zone cannot be chosen", parameter, "choose its index instead")
        return item

    def _body(self, definition: tree.Definition) -> None:
        """Bodies are checked last: steps may name each other in any order."""
        if isinstance(definition, tree.Tally):
            for hook in definition.hooks:
                self._hook(hook, Scope(watching=True, has_old=hook.moment.when == "after"))
        if isinstance(definition, tree.Action):
            self._action(definition)
        if isinstance(definition, tree.Step):
            names = {parameter.name.text: parameter.name for parameter in definition.parameters}
            self.block(definition.body, Scope(names, definition))
            self._inheritance(definition)

    def _action(self, action: tree.Action) -> None:
        if action.name.text == DECLINE:
            self.report(Code.COLLISION, f"`{DECLINE}` is built in", action.name, "choose another name")
        other = self.action_named(action.alongside) if action.alongside else None
        own = supplied_parameters(action)
        if other and own and not self._can_pass(supplied_parameters(other), own):
            hint = f"give it no typed arguments, or the same as `{other.name.text}`"
            self.report(Code.TYPE, "nothing supplies this action's arguments", action.name, hint)

    def _can_pass(self, given: tuple[tree.Parameter, ...], taken: tuple[tree.Parameter, ...]) -> bool:
        """Whether the one's values can stand for the other's, with no test for none in between."""
        found, wanted = ([self.ruleset.types.get(p.name, ANYTHING) for p in ps] for ps in (given, taken))
        return len(found) == len(wanted) and all(
            ANYTHING in (x, y) or y in (x, types.or_none(x)) for x, y in zip(found, wanted, strict=True)
        )

    def _inheritance(self, new: tree.Step) -> None:
        old = self.ruleset.replaced.get(new)
        if isinstance(old, tree.Step):
            self.type_of(old)
            # A step that was replaced outright may name things that have since been dropped.
            if tree.uses_inherited(new):
                self._body(old)
            if not self._can_pass(new.parameters, old.parameters):
                hint = f"it takes ({', '.join(parameter.span.text for parameter in old.parameters)})"
                self.report(Code.TYPE, "a replacement keeps the types of the arguments", new.name, hint)

    def _named_after(self, step: tree.Step | None, names: tuple[tree.Name, ...], scope: Scope) -> Scope:
        """Binds the names that a hook, duty or claim gives to a step's arguments."""
        if step and len(names) > len(step.parameters):
            title = f"`{step.name.text}` has no argument number {len(step.parameters) + 1}"
            hint = f"it takes ({', '.join(parameter.name.text for parameter in step.parameters)})"
            self.report(Code.TYPE, title, names[len(step.parameters)], hint)
        found = [self.ruleset.types.get(p.name, ANYTHING) for p in step.parameters] if step else []
        scope = replace(scope, about=step)
        for index, name in enumerate(names):
            scope = self.bind(scope, name, found[index] if index < len(found) else ANYTHING)
        return scope

    def _hook(self, hook: tree.Hook, scope: Scope) -> None:
        self.doc(hook.doc)
        step = self.step_named(hook.moment.step)
        self.block(hook.body, self._named_after(step, hook.moment.parameters, scope))

    def _duty(self, duty: tree.Duty) -> None:
        scope = self._named_after(self.action_named(duty.action), duty.parameters, Scope(owner=duty))
        for condition in (duty.when, *(demand.condition for demand in duty.demands)):
            if condition:
                self.expect(condition, BOOL, scope)
        old = self.ruleset.replaced.get(duty)
        if not (isinstance(old, tree.Duty) and tree.uses_inherited(duty)):
            return
        if old.action.text != duty.action.text:
            hint = f"it is on `{old.action.text}`"
            self.report(Code.TYPE, "the inherited rule is about another action", duty.action, hint)
        if len(old.demands) > 1 and any(demand.if_able for demand in old.demands):
            title = f"the lines of `{old.name.text}` apply one after another, and make no single condition"
            self.report(Code.TYPE, title, duty.name, "write them out in place of `inherited`")

    # ---- Claims and examples

    def _claim(self, claim: tree.Claim) -> None:
        if claim.when:
            self.expect(claim.when, BOOL, Scope())
        for witness in claim.witnesses:
            path = PurePath(witness.path)
            if path.is_absolute() or ".." in path.parts or path.suffix != ".json":
                hint = "name a `.json` file in this file's folder, or below it"
                self.report(Code.FILE, "a witness is a saved game", witness, hint)
        assertion = claim.assertion
        if assertion is None:
            self.report(Code.MISSING, "this claim says nothing", claim.name, "add a line like `always: …`")
            return
        scope = Scope(watching=True, has_winners=assertion.place == "end")
        if isinstance(place := assertion.place, tree.Moment):
            scope = replace(scope, has_old=place.when == "after")
            scope = self._named_after(self.step_named(place.step), place.parameters, scope)
        if assertion.step:
            self.step_named(assertion.step)
        if assertion.where:
            self.expect(assertion.where, BOOL, scope)
        if assertion.value:
            self.expect(assertion.value, NUMBER if assertion.form in ("max", "min") else BOOL, scope)
        if assertion.expected:
            self.expect(assertion.expected, NUMBER, Scope())

    def _example(self, example: tree.Example) -> None:
        for setting in example.settings:
            self.setting(setting)
        for given in example.givens:
            target = self.place(given.target, Scope())
            if isinstance(target, types.ZoneType):
                if not isinstance(given.value, tree.Number):
                    wanted = CARD if isinstance(given.value, tree.Card) else types.CARDS
                    self.expect(given.value, wanted, Scope())
            elif self.variable_in(given.target):
                self.expect(given.value, target, Scope())
            elif target != ANYTHING or not self.problem_count:
                hint = "options and `players` go after the title: `with players = 3`"
                self.report(Code.MISPLACED, "only zones and variables can be given", given.target, hint)
        for call in example.start:
            self.run(call, Scope())
        for line in example.script:
            if isinstance(line, tree.Expect):
                self.expect(line.condition, BOOL, Scope(watching=True, has_winners=True))
