"""At which tables play can come to each rule. In doubt a rule applies, so that no reader misses one."""

from collections.abc import Iterator

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import constants
from cardproof.ir.setup import Setup
from cardproof.publish.content.tables.tabulate import Tabulator
from cardproof.publish.content.tables.when import ALWAYS, NEVER, When, both, either
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

Source = tree.Definition | tree.Hook
Code = tree.Node | tuple[tree.Node, ...]
Use = tuple[Source, When]


class Reach:
    """A call graph, with the condition on the table under which each call can be made."""

    def __init__(self, ruleset: Ruleset, tabulator: Tabulator) -> None:
        self._ruleset, self._tabulator = ruleset, tabulator
        self._truths: dict[tree.Expression, dict[bool | None, When]] = {}
        self._uses: dict[Source, list[Use]] = {}
        self._users: dict[Source, list[Use]] = {}
        # Who sees a zone or a variable may be told by defs, whatever the course of play.
        places = (value for value in ruleset.values.values() if isinstance(value, tree.Zone | tree.Var))
        self._found: dict[Source, When] = dict.fromkeys([ruleset.steps["main"], *places], ALWAYS)
        for rule in self.below(list(self._found)):
            for used, when in self._uses[rule]:
                self._users.setdefault(used, []).append((rule, when))

    def of(self, rule: Source) -> When:
        if rule not in self._found:
            # Stands in while it is being worked out, for a rule that leads back to itself.
            self._found[rule] = ALWAYS
            ways = [self._both(self.of(user), when) for user, when in self._users.get(rule, ())]
            self._found[rule] = self._either(*ways)
        return self._found[rule]

    def below(self, rules: list[Source]) -> list[Source]:
        """The rules, and all that they may come to."""
        found = dict.fromkeys(rules)
        pending = list(found)
        while pending:
            rule = pending.pop()
            if rule not in self._uses:
                self._uses[rule] = list(self._used_by(rule))
            new = dict.fromkeys(used for used, _ in self._uses[rule] if used not in found)
            found |= new
            pending += new
        return list(found)

    def may_be(self, wanted: bool, condition: tree.Expression) -> When:
        match condition:
            case tree.Binary(operator="and" | "or"):
                sides = self.may_be(wanted, condition.left), self.may_be(wanted, condition.right)
                return self._both(*sides) if wanted == (condition.operator == "and") else self._either(*sides)
            case tree.Unary(operator="not"):
                return self.may_be(not wanted, condition.operand)
            case tree.Name() | tree.Call():
                name = condition.name if isinstance(condition, tree.Call) else condition
                if isinstance(meaning := self._ruleset.meanings.get(name), tree.Def):
                    return self.may_be(wanted, meaning.value)
        if condition not in self._truths:
            is_complete = self._tabulator.is_complete(condition)
            self._truths[condition] = (
                self._tabulator.cases([condition], lambda setup: _truth(condition, setup))
                if is_complete
                else {None: ALWAYS}
            )
        truths = self._truths[condition]
        return self._either(truths.get(wanted, NEVER), truths.get(None, NEVER))

    def _used_by(self, rule: Source) -> Iterator[Use]:
        ruleset = self._ruleset
        parts: list[Source] = [*ruleset.lineage(rule)] if isinstance(rule, tree.Definition) else [rule]
        pending: list[tuple[Code, When]] = [(part, ALWAYS) for part in parts]
        while pending:
            code, when = pending.pop()
            if when and not isinstance(code, tree.Doc):
                yield from ((named, when) for named in self._named(code))
                pending += [(part, self._both(when, guard)) for part, guard in self._parts(code)]
        if isinstance(rule, tree.Step):
            for hook in ruleset.hooks:
                if ruleset.steps.get(hook.moment.step.text) is rule:
                    yield hook, self._acts(hook.body)
            for duty in ruleset.duties.values():
                if duty.action.text == rule.name.text:
                    yield duty, self.may_be(True, duty.when) if duty.when else ALWAYS
            yield from ((other, ALWAYS) for other in ruleset.beside.get(rule.name.text, ()))

    def _named(self, code: Code) -> list[Source]:
        steps = self._ruleset.steps
        match code:
            case tree.Run() if code.call.name.text in steps:
                return [steps[code.call.name.text]]
            case tree.Chooses():
                return [steps[call.name.text] for call in code.offers if call.name.text in steps]
            case tree.Name() if isinstance(meaning := self._ruleset.meanings.get(code), tree.Def):
                return [] if code.text == "inherited" else [meaning]
        return []

    def _parts(self, code: Code) -> list[tuple[Code, When]]:
        match code:
            case tuple():
                return [(part, ALWAYS) for part in code]
            case tree.If() | tree.Choice():
                test = code.condition
                then, otherwise = self.may_be(True, test), self.may_be(False, test)
                return [(test, ALWAYS), (code.then, then), (code.otherwise, otherwise)]
            case tree.Binary(operator="and" | "or"):
                return [(code.left, ALWAYS), (code.right, self.may_be(code.operator == "and", code.left))]
            case tree.While():
                return [(code.condition, ALWAYS), (code.body, self.may_be(True, code.condition))]
        return [(child, ALWAYS) for child in tree.children(code)]

    def _acts(self, block: tree.Block) -> When:
        """Where a block may do something."""
        ways = []
        for statement in block:
            if not isinstance(statement, tree.If):
                return ALWAYS
            for wanted, branch in ((True, statement.then), (False, statement.otherwise)):
                ways.append(self._both(self.may_be(wanted, statement.condition), self._acts(branch)))
        return self._either(*ways)

    def _both(self, first: When, second: When) -> When:
        return first if second == ALWAYS else both(first, second, self._tabulator.domains)

    def _either(self, *conditions: When) -> When:
        return either(conditions, self._tabulator.domains)


def _truth(condition: tree.Expression, setup: Setup) -> bool | None:
    """None if it depends on the course of the game."""
    try:
        return bool(constants(setup).constant(condition))
    except (CardproofError, KeyError):  # KeyError: it reads a parameter or a `let`
        return None
