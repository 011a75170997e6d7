"""Names and types in statements."""

from cardproof.check import types
from cardproof.check.calls import CallChecker, supplied_parameters
from cardproof.check.names import Scope
from cardproof.check.types import ANYTHING, BOOL, CARD, CARDS, NUMBER, PILE, PLAYER, ZONE, ListType, Type
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code


class StatementChecker(CallChecker):
    def block(self, block: tree.Block, scope: Scope) -> None:
        for statement in block:
            if scope.watching and not isinstance(statement, tree.Let | tree.Assign | tree.If | tree.For):
                hint = "use only `let`, `if`, `for` and assignments"
                self.report(Code.MISPLACED, "a tally cannot change the game", statement, hint)
            if isinstance(statement, tree.Let):
                scope = self.bind(scope, statement.name, self.single(statement.value, scope))
            else:
                self._statement(statement, scope)

    def _statement(self, node: tree.Statement, scope: Scope) -> None:
        match node:
            case tree.Assign():
                self._assign(node, scope)
            case tree.Run():
                self.run(node.call, scope)
            case tree.Chooses():
                self.expect(node.player, PLAYER, scope)
                for index, offer in enumerate(node.offers):
                    if action := self.action_named(offer.name):
                        self.arguments(offer, supplied_parameters(action), scope)
                    if any(offer.name.text == earlier.name.text for earlier in node.offers[:index]):
                        hint = "the moves would read alike; let the player choose the argument with `in`"
                        self.report(Code.COLLISION, f"`{offer.name.text}` is offered twice", offer, hint)
            case tree.Move():
                self.expect(node.cards, PILE if node.count else CARDS if node.several else CARD, scope)
                self.expect(node.target, PILE if node.under else ZONE, scope)
                if node.count:
                    self.expect(node.count, NUMBER, scope)
            case tree.Deal():
                self.expect(node.count, NUMBER, scope)
                self.expect(node.source, PILE, scope)
                self.expect(node.target, ZONE, self.binding(node.binding, scope) if node.binding else scope)
            case tree.Shuffle():
                self.expect(node.zone, PILE, scope)
            case tree.Show():
                self._one_or_several(node.cards, CARD, scope)
                if node.viewer:
                    self.expect(node.viewer, PLAYER, scope)
            case tree.Win():
                if node.winners:
                    self._one_or_several(node.winners, PLAYER, scope)
            case tree.Leave():
                self.step_named(node.step)
            case tree.If():
                self.expect(node.condition, BOOL, scope)
                self.block(node.then, scope)
                self.block(node.otherwise, scope)
            case tree.While():
                self.expect(node.condition, BOOL, scope)
                self.block(node.body, scope)
            case tree.Repeat():
                self.expect(node.count, NUMBER, scope)
                self.block(node.body, scope)
            case tree.For():
                self.block(node.body, self.binding(node.binding, scope))
            case _:
                raise NotImplementedError(node)

    def _one_or_several(self, node: tree.Expression, item: Type, scope: Scope) -> None:
        case = node
        while isinstance(case, tree.Choice):
            case = case.then
        wanted = ListType(item) if isinstance(case, tree.Listing) else item
        if not types.fits(self.infer(node, scope, wanted), ListType(item)):
            self.expect(node, item, scope)

    def run(self, call: tree.Call, scope: Scope) -> None:
        owner = scope.owner
        if call.name.text == "inherited" and isinstance(owner, tree.Step) and owner in self.ruleset.replaced:
            step = self.ruleset.meanings[call.name] = self.ruleset.replaced[owner]
            assert isinstance(step, tree.Step)
            self.type_of(step)
            if call.arguments:
                self.arguments(call, step.parameters, scope)
        elif called := self.step_named(call.name):
            self.arguments(call, called.parameters, scope)

    def _assign(self, node: tree.Assign, scope: Scope) -> None:
        target = self.place(node.target, scope)
        variable = self.variable_in(node.target)
        if variable is None and (target != ANYTHING or not self.problem_count):
            is_zone = isinstance(target, types.ZoneType) or target == CARD
            hint = "cards change zone with `move`" if is_zone else "declare it with `var` to change it"
            self.report(Code.MISPLACED, f"`{node.target.span.text}` cannot be assigned", node.target, hint)
            return
        if variable and isinstance(variable, tree.Tally) != scope.watching:
            title = "a tally's hooks change tallies, and nothing else does"
            self.report(Code.MISPLACED, title, node.target, "the rules keep what they need in a `var`")
        if node.operator != "=" and not types.fits(target, NUMBER):
            self.report(Code.TYPE, f"`{node.operator}` works on numbers", node.target, "use `=`")
        else:
            self.expect(node.value, target, scope)

    def place(self, node: tree.Expression, scope: Scope) -> Type:
        """Like `infer`, but a name without its index stands for all of them."""
        family = self.family(node, scope)
        return self.type_of(family) if isinstance(family, tree.Var) else self.infer(node, scope)

    def variable_in(self, target: tree.Expression) -> tree.Var | None:
        name = target.base if isinstance(target, tree.Index) else target
        meaning = self.ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
        return meaning if isinstance(meaning, tree.Var) else None
