"""The entry point of the checker: joins its parts, and runs their passes in order."""

from contextlib import suppress
from typing import assert_never

from cardproof.check.claims import ClaimChecker
from cardproof.check.dead_hooks import dead_hooks
from cardproof.check.declarations import DeclarationChecker
from cardproof.check.expressions import ExpressionChecker
from cardproof.check.names import NameResolver
from cardproof.check.packs import PackChecker
from cardproof.check.remarks import check_remarks
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.scopes import Scope
from cardproof.check.statements import StatementChecker
from cardproof.check.teaching import check_teaching
from cardproof.check.types import ANYTHING, BOOL, Type
from cardproof.check.variables import VariableChecker
from cardproof.check.wordings import check_wordings
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code


class Checker:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.report = report = Reporter(ruleset)
        self.names = names = NameResolver(ruleset, report, self._definition)
        self.expressions = expressions = ExpressionChecker(ruleset, report, names)
        statements = StatementChecker(report, names, expressions, expressions.calls)
        self.declarations = DeclarationChecker(ruleset, report, names, expressions, statements)
        self.variables = VariableChecker(ruleset.options, report, names, expressions)
        self.packs = PackChecker(ruleset, report, names, expressions)
        self.claims = ClaimChecker(report, names, expressions, statements, self.variables)

    def check_all(self) -> None:
        try:
            self._passes()
        except RecursionError:
            at = self.names.unfinished[0].name if self.names.unfinished else self.ruleset.roots[0].header
            self.report(Code.LIMIT, "these rules are nested too deeply", at)
        self.report.raise_any()
        with suppress(RecursionError):
            self.ruleset.warnings += dead_hooks(self.ruleset)

    def check_extra(self, claim: tree.Claim) -> None:
        self.names.type_of(claim)
        self.report.raise_any()

    def _passes(self) -> None:
        ruleset = self.ruleset
        self.packs.declare_kinds()
        for table in (ruleset.values, ruleset.steps, ruleset.duties, ruleset.claims, ruleset.examples):
            for definition in table.values():
                self.names.type_of(definition)
        for definition in (*ruleset.values.values(), *ruleset.steps.values()):
            self.declarations.body(definition)
            if isinstance(definition, tree.Zone | tree.Var) and isinstance(definition.sight, tree.SeenBy):
                self.declarations.statements.seen_by(definition, definition.sight)
        for hook in ruleset.hooks:
            self.declarations.hook(hook, Scope())
        for requirement in ruleset.requirements:
            self.expressions.expect(requirement.condition, BOOL, Scope())
            self.expressions.doc(tree.Doc(requirement.span, requirement.message))
        for default in ruleset.defaults.values():
            self.variables.setting(default)
        # Prose goes last, since it may quote the very thing it describes.
        described = [node for node in ruleset.types if isinstance(node, tree.Definition)]
        for doc in (*(file.doc for file in ruleset.files), *(definition.doc for definition in described)):
            self.expressions.doc(doc)
        check_teaching(ruleset, self.report, self.expressions)
        check_wordings(ruleset, self.report)
        check_remarks(ruleset, self.report)
        self.packs.check()
        self._essentials()

    def _definition(self, definition: tree.Definition) -> Type:
        match definition:
            case tree.Option():
                return self.variables.option(definition)
            case tree.Zone():
                return self.variables.zone(definition)
            case tree.Var():
                return self.variables.variable(definition)
            case tree.Def():
                return self.expressions.infer(definition.value, self.declarations.parameters(definition))
            case tree.Step():
                self.declarations.parameters(definition)
            case tree.Duty():
                self.declarations.duty(definition)
                return BOOL
            case tree.Claim():
                self.claims.claim(definition)
            case tree.Example():
                self.claims.example(definition)
            case tree.Kind() | tree.Pack() | tree.PackInPlay() | tree.Players():
                pass  # Each has a pass of its own.
            case _:
                assert_never(definition)
        return ANYTHING

    def _essentials(self) -> None:
        """What every game must declare."""
        ruleset = self.ruleset
        if players := ruleset.players:
            self.expressions.doc(players.doc)
            if not 1 <= players.least <= players.usual <= players.most <= limits.PLAYERS:
                hint = f"give the fewest, then the most (up to {limits.PLAYERS}), then a usual number between"
                self.report(Code.TYPE, "this is no range of players", players, hint)
        needed = {
            "how many play": (players, "players 2 to 4"),
            "which cards are used": (ruleset.packs_in_play, "pack french52 in stock"),
            "the order of play": (ruleset.steps.get("main"), "main:"),
        }
        for what, (found, line) in needed.items():
            if not found and not ruleset.is_library:
                hint = f"add a line like `{line}`"
                self.report(Code.MISSING, f"the game does not say {what}", ruleset.roots[0].header, hint)
