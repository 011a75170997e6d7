"""Names and types in declarations; the entry point of the checker."""

from dataclasses import replace

from cardproof.check import types
from cardproof.check.expressions import BUILT_IN_FUNCTIONS, BUILT_IN_VALUES, Scope, supplied_parameters
from cardproof.check.faces import Spelling
from cardproof.check.merge import uses_inherited
from cardproof.check.statements import StatementChecker
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER, PLAYER, Scalar, Type
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, did_you_mean

# The offer that `may` adds, which no ruleset defines.
DECLINE = "decline"
_SIGHTS = ("public", "private", "hidden")
_BUILT_IN = (*BUILT_IN_VALUES, *BUILT_IN_FUNCTIONS, "bool", "player", "card", "true", "false", "none")


class DeclarationChecker(StatementChecker):
    def check_all(self) -> None:
        ruleset = self.ruleset
        self._kinds()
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
            self._prose(requirement.message)
        for default in ruleset.defaults.values():
            self._setting(default)
        # Prose goes last, since it may quote the very thing it describes.
        described = [node for node in ruleset.types if isinstance(node, tree.Definition)]
        for doc in (*(file.doc for file in ruleset.files), *(definition.doc for definition in described)):
            self._doc(doc)
        self._table()
        self._finish()

    def check_extra(self, claim: tree.Claim) -> None:
        self.type_of(claim)
        self._finish()

    def _finish(self) -> None:
        if self.problems:
            place = {id(p): (p.span.source.name, p.span.start) for p in self.problems if p.span}
            raise CardproofError(*sorted(self.problems, key=lambda problem: place[id(problem)]))

    def check_definition(self, definition: tree.Definition) -> Type:
        found: Type = ANYTHING
        match definition:
            case tree.Option():
                found = self._option(definition)
            case tree.Zone():
                self._word(definition.shape, ("pile", "set"))
                self._family(definition, definition.sight)
                found = types.ZoneType(definition.shape.text != "set")
            case tree.Var():
                found = self._variable(definition)
            case tree.Def():
                found = self.infer(definition.value, self._parameters(definition))
            case tree.Step():
                self._parameters(definition)
            case tree.Duty():
                self._duty(definition)
            case tree.Claim():
                self._claim(definition)
            case tree.Example():
                self._example(definition)
        return found

    def _doc(self, doc: tree.Doc) -> None:
        for prose in (doc.prose, *doc.readings):
            if prose:
                self._prose(prose)

    def _prose(self, prose: tree.Prose) -> None:
        for part in prose.parts:
            if isinstance(part, tree.Expression):
                self.single(part, Scope())

    def _word(self, word: tree.Name, allowed: tuple[str, ...]) -> None:
        if word.text not in allowed:
            self.report(
                Code.UNKNOWN_NAME, f"`{word.text}` cannot stand here", word, f"write {' or '.join(allowed)}"
            )

    # ---- The table

    def _kinds(self) -> None:
        ruleset = self.ruleset
        symbols: dict[str, list[str]] = {"rank": [], "suit": []}
        ruleset.kinds = {name: Scalar(name) for name in symbols}
        for name, kind in ruleset.values.items():
            if name in _BUILT_IN:
                self.report(Code.COLLISION, f"`{name}` is built in", kind.name, "choose another name")
            if not isinstance(kind, tree.Kind):
                continue
            ruleset.kinds[name] = Scalar(name, members=tuple(member.name.text for member in kind.members))
            symbols[name] = []
            for member in kind.members:
                text, symbol = member.name.text, member.symbol or member.name.text
                if text in ruleset.members or text in ruleset.values or text in _BUILT_IN:
                    self.report(
                        Code.COLLISION, f"`{text}` is defined twice", member.name, "choose another name"
                    )
                if not symbol.replace("_", "").isalnum() or symbol.upper() in map(str.upper, symbols[name]):
                    hint = "use letters and digits, different for each"
                    self.report(Code.CARD, f"`{symbol}` cannot be a symbol here", member, hint)
                ruleset.members[text] = ruleset.kinds[name], member
                symbols[name].append(symbol)
            if len(kind.members) > limits.PACK_CARDS:
                self.report(Code.LIMIT, f"a kind has at most {limits.PACK_CARDS} members", kind.name)
                self._finish()
        ruleset.spelling = Spelling(symbols["rank"], symbols["suit"])

    def _table(self) -> None:
        ruleset = self.ruleset
        for pack in ruleset.packs.values():
            self._doc(pack.doc)
            for part in pack.parts:
                for names, kind in ((part.ranks, "rank"), (part.suits or (), "suit")):
                    for name in names:
                        if name.text not in ruleset.kinds[kind].members:
                            hint = did_you_mean(name.text, ruleset.kinds[kind].members)
                            self.report(Code.UNKNOWN_NAME, f"`{name.text}` is not a {kind}", name, hint)
        for used in ruleset.packs_in_play:
            self._pack_in_play(used)
        if players := ruleset.players:
            self._doc(players.doc)
            if not 1 <= players.least <= players.usual <= players.most <= limits.PLAYERS:
                hint = f"give the fewest, then the most (up to {limits.PLAYERS}), then a usual number between"
                self.report(Code.LIMIT, "this is no range of players", players, hint)
        needed = {
            "how many play": (players, "players 2 to 4"),
            "which cards are used": (ruleset.packs_in_play, "pack french52 in stock"),
            "the order of play": (ruleset.steps.get("main"), "main:"),
        }
        for what, (found, line) in needed.items():
            if not found and not ruleset.is_library:
                header = ruleset.roots[0].header
                self.report(
                    Code.MISSING, f"the game does not say {what}", header, f"add a line like `{line}`"
                )

    def _pack_in_play(self, used: tree.PackInPlay) -> None:
        self._doc(used.doc)
        if used.pack.text in self.ruleset.packs:
            self.ruleset.meanings[used.pack] = self.ruleset.packs[used.pack.text]
        else:
            hint = did_you_mean(used.pack.text, self.ruleset.packs) or "`use packs` brings the usual ones"
            self.report(Code.UNKNOWN_NAME, f"no pack is called `{used.pack.text}`", used.pack, hint)
        zone = self.look_up(used.zone, Scope())
        if zone and (not isinstance(zone, tree.Zone) or zone.dimensions):
            self.report(Code.TYPE, "the pack starts in a single zone", used.zone)
        if used.when:
            self.expect(used.when, BOOL, Scope())

    def _option(self, option: tree.Option) -> Type:
        words = tuple(value for value in option.values if isinstance(value, str))
        found: Type = NUMBER
        if len(words) == 1:
            found = self.named_type(tree.Name(option.name.span, words[0]))
        elif words:
            found = Scalar(f"{option.name.text} value", members=words)
        if found in (CARD, PLAYER):
            found = self.report(Code.TYPE, f"an option cannot be a {found}", option.name)
        self.expect(option.default, found, Scope())
        return found

    def _setting(self, setting: tree.Default) -> None:
        option = self.ruleset.options.get(setting.name.text)
        if option or setting.name.text == "players":
            self.expect(setting.value, self.type_of(option) if option else NUMBER, Scope())
        else:
            hint = did_you_mean(setting.name.text, self.ruleset.options)
            self.report(Code.UNKNOWN_NAME, f"there is no option `{setting.name.text}`", setting.name, hint)

    def _family(self, family: tree.Zone | tree.Var, sight: tree.Name | None) -> None:
        indices = [self.dimension(size) for size in family.dimensions]
        if sight:
            self._word(sight, _SIGHTS)
            if sight.text == "private" and indices[:1] != [PLAYER]:
                hint = f"write `{family.name.text}[player]`, or make it hidden"
                self.report(Code.TYPE, "private to whom?", sight, hint)

    def _variable(self, variable: tree.Var) -> Type:
        self._family(variable, variable.sight)
        found = self.named_type(variable.type.name, variable.type.optional)
        if variable.initial:
            self.expect(variable.initial, found, Scope())
        elif types.can_be_none(found) and not variable.type.optional and found != ANYTHING:
            hint = f"add `= …`, or write `{found}?` to start with none"
            self.report(Code.MISSING, f"`{variable.name.text}` has no starting value", variable.name, hint)
        return found

    # ---- Rules

    def _parameters(self, owner: tree.Def | tree.Step) -> Scope:
        scope = Scope(owner=owner)
        for index, parameter in enumerate(owner.parameters):
            if parameter.name.text in scope.names:
                self.report(Code.COLLISION, f"`{parameter.name.text}` is named twice", parameter.name)
            is_mover = index == 0 and isinstance(owner, tree.Action)
            scope = self.bind(scope, parameter.name, self._parameter(parameter, is_mover, scope))
            if parameter.where:
                self.expect(parameter.where, BOOL, scope)
        return scope

    def _parameter(self, parameter: tree.Parameter, is_mover: bool, scope: Scope) -> Type:
        if is_mover:
            if parameter.source or (parameter.type and parameter.type.span.text != "player"):
                self.report(
                    Code.TYPE, "an action's first argument is its player", parameter, "start with `p, `"
                )
            return PLAYER
        if parameter.type:
            return self.named_type(parameter.type.name, parameter.type.optional)
        if parameter.source is None or not isinstance(scope.owner, tree.Action):
            hint = f"give its type, as in `{parameter.name.text}: player`"
            return self.report(Code.MISSING, f"what is `{parameter.name.text}`?", parameter, hint)
        if parameter.count:
            is_range = isinstance(parameter.count, tree.Binary) and parameter.count.operator == "to"
            self.expect(parameter.count, types.ListType(NUMBER) if is_range else NUMBER, Scope())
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
            self.block(
                definition.body, Scope({p.name.text: p.name for p in definition.parameters}, definition)
            )
            self._inheritance(definition)

    def _action(self, action: tree.Action) -> None:
        if action.name.text == DECLINE:
            self.report(Code.COLLISION, f"`{DECLINE}` is built in", action.name, "choose another name")
        other = self.action_named(action.alongside) if action.alongside else None
        own = self._signature(supplied_parameters(action))
        if other and own and own != self._signature(supplied_parameters(other)):
            hint = f"give it no typed arguments, or the same as `{other.name.text}`"
            self.report(Code.TYPE, "nothing supplies this action's arguments", action.name, hint)

    def _signature(self, parameters: tuple[tree.Parameter, ...]) -> list[str]:
        return [str(self.ruleset.types.get(parameter.name)).rstrip("?") for parameter in parameters]

    def _inheritance(self, new: tree.Step) -> None:
        old = self.ruleset.replaced.get(new)
        if isinstance(old, tree.Step):
            self.type_of(old)
            # A step that was replaced outright may name things that have since been dropped.
            if uses_inherited(new):
                self._body(old)
            if self._signature(new.parameters) != self._signature(old.parameters):
                hint = f"it takes ({', '.join(parameter.span.text for parameter in old.parameters)})"
                self.report(Code.TYPE, "a replacement keeps the types of the arguments", new.name, hint)

    def _named_after(self, step: tree.Step | None, names: tuple[tree.Name, ...], scope: Scope) -> Scope:
        """Binds the names that a hook, duty or claim gives to a step's arguments."""
        if step and len(names) > len(step.parameters):
            title = f"`{step.name.text}` has only {len(step.parameters)} arguments"
            self.report(Code.TYPE, title, names[len(step.parameters)])
        found = [self.ruleset.types.get(p.name, ANYTHING) for p in step.parameters] if step else []
        for index, name in enumerate(names):
            scope = self.bind(scope, name, found[index] if index < len(found) else ANYTHING)
        return scope

    def _hook(self, hook: tree.Hook, scope: Scope) -> None:
        self._doc(hook.doc)
        self.block(
            hook.body, self._named_after(self.step_named(hook.moment.step), hook.moment.parameters, scope)
        )

    def _duty(self, duty: tree.Duty) -> None:
        scope = self._named_after(self.action_named(duty.action), duty.parameters, Scope())
        for condition in (duty.when, *(demand.condition for demand in duty.demands)):
            if condition:
                self.expect(condition, BOOL, scope)

    # ---- Claims and examples

    def _claim(self, claim: tree.Claim) -> None:
        if claim.when:
            self.expect(claim.when, BOOL, Scope())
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
        if assertion.value:
            self.expect(assertion.value, NUMBER if assertion.form in ("max", "min") else BOOL, scope)
        if assertion.expected:
            self.expect(assertion.expected, NUMBER, Scope())

    def _example(self, example: tree.Example) -> None:
        for setting in example.settings:
            self._setting(setting)
        for given in example.givens:
            target = self.place(given.target, Scope())
            if isinstance(target, types.ZoneType):
                if not isinstance(given.value, tree.Number):
                    self.expect(
                        given.value, CARD if isinstance(given.value, tree.Card) else types.CARDS, Scope()
                    )
            elif self.variable_in(given.target):
                self.expect(given.value, target, Scope())
            elif target != ANYTHING:
                self.report(Code.MISPLACED, "only zones and variables can be given", given.target)
        for call in example.start:
            self.run(call, Scope())
        for line in example.script:
            if isinstance(line, tree.Expect):
                self.expect(line.condition, BOOL, Scope(watching=True, has_winners=True))
