"""Names and types in claims and examples."""

from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import assert_never

from cardproof.check import types
from cardproof.check.expressions import ExpressionChecker
from cardproof.check.names import NameResolver
from cardproof.check.reporter import Reporter
from cardproof.check.scopes import Scope
from cardproof.check.statements import StatementChecker
from cardproof.check.types import ANYTHING, BOOL, CARD, NUMBER
from cardproof.check.variables import VariableChecker
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code


@dataclass
class ClaimChecker:
    report: Reporter
    names: NameResolver
    expressions: ExpressionChecker
    statements: StatementChecker
    variables: VariableChecker

    def claim(self, claim: tree.Claim) -> None:
        self.expressions.expect(claim.when, BOOL, Scope())
        for witness in claim.witnesses:
            path = PurePath(witness.path)
            if path.is_absolute() or ".." in path.parts or path.suffix != ".json":
                hint = "name a `.json` file in this file's folder, or below it"
                self.report(Code.FILE, "a witness is a saved game", witness, hint)
        assertion = claim.assertion
        if assertion is None:
            self.report(Code.MISSING, "this claim says nothing", claim.name, "add a line like `always: …`")
            return
        scope = self.scope_at(assertion)
        if assertion.step:
            self.names.step_named(assertion.step)
        self.expressions.expect(assertion.where, BOOL, scope)
        self.expressions.expect(assertion.value, NUMBER if assertion.form in ("max", "min") else BOOL, scope)
        self.expressions.expect(assertion.expected, NUMBER, Scope())
        if figure := assertion.figure:
            self.expressions.expect(figure.numerator, NUMBER, Scope())
            self.expressions.expect(figure.denominator, NUMBER, Scope())

    def scope_at(self, assertion: tree.Assertion) -> Scope:
        """What can be read at its place."""
        scope = Scope(watching=True, has_winners=assertion.place == "end")
        if isinstance(place := assertion.place, tree.Moment):
            scope = replace(scope, has_old=place.when == "after")
            scope = self.names.bind_arguments(self.names.step_named(place.step), place.parameters, scope)
        return scope

    def example(self, example: tree.Example) -> None:
        for setting in example.settings:
            self.variables.setting(setting)
        for given in example.givens:
            target = self.expressions.place(given.target, Scope())
            if isinstance(target, types.ZoneType):
                if not isinstance(given.value, tree.Number):
                    wanted = CARD if isinstance(given.value, tree.Card) else types.CARDS
                    self.expressions.expect(given.value, wanted, Scope())
            elif self.names.variable_in(given.target):
                self.expressions.expect(given.value, target, Scope())
            elif target != ANYTHING or not self.report.count:
                hint = "options and `players` go after the title: `with players = 3`"
                self.report(Code.MISPLACED, "only zones and variables can be given", given.target, hint)
        for call in example.start:
            self.statements.run(call, Scope())
        for line in example.script:
            match line:
                case tree.Expect():
                    self.expressions.expect(line.condition, BOOL, Scope(watching=True, has_winners=True))
                case tree.ScriptedDeal():
                    for share in line.shares:
                        self._share(share)
                case tree.ScriptedMove() | tree.ScriptedDraw() | tree.ExpectMoves():
                    pass  # Moves are read when the example is played.
                case _:
                    assert_never(line)

    def _share(self, share: tree.Given) -> None:
        target = self.expressions.infer(share.target, Scope())
        if target != ANYTHING and not isinstance(target, types.ZoneType):
            self.report(Code.TYPE, "cards are dealt to a zone", share.target, "set a variable with `given`")
        for item in share.written_items:
            if isinstance(item, tree.Card):
                self.expressions.expect(item, CARD, Scope())
            elif not isinstance(item, tree.Number):
                self.report(Code.TYPE, "this is no written card", item, "write the cards out, as in `AS KH`")
