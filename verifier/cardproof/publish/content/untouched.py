"""Which variables still have their starting value, on a walk through a game in the order of play."""

from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree


class Untouched:
    """It only settles the order of a rulebook's rules, never whether one is told."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self.variables = {value for value in ruleset.values.values() if isinstance(value, tree.Var)}
        self._passed: set[tree.Node] = set()

    def pass_through(self, code: tree.Node) -> None:
        """Takes all to have happened that may happen in `code`, and in the steps that it runs."""
        pending = [code]
        while pending and self.variables:
            node = pending.pop()
            if node not in self._passed:
                self._passed.add(node)
                if isinstance(node, tree.Assign):
                    self.variables -= {self._variable(node.target)}
                pending += [*tree.children(node), *self._run_by(node)]

    def truth(self, condition: tree.Expression) -> bool | None:
        """Of a flag, or of a comparison with `none`. None unless it reads an untouched variable."""
        match condition:
            case tree.Binary(operator="==" | "!=", right=tree.Nothing()):
                variable = self._variable(condition.left)
                if variable in self.variables and isinstance(variable.initial, tree.Nothing | None):
                    return condition.operator == "=="
            case _ if (variable := self._variable(condition)) in self.variables:
                if isinstance(variable.initial, tree.Truth):
                    return variable.initial.value
                return False if variable.initial is None else None
        return None

    def _variable(self, node: tree.Expression) -> tree.Var | None:
        name = node.base if isinstance(node, tree.Index) else node
        meaning = self._ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
        return meaning if isinstance(meaning, tree.Var) else None

    def _run_by(self, node: tree.Node) -> list[tree.Node]:
        ruleset = self._ruleset
        if isinstance(node, tree.Step):
            name = node.name.text
            hooks = (hook for hook in ruleset.hooks if hook.moment.step.text == name)
            return [*ruleset.lineage(node), *hooks, *ruleset.beside.get(name, ())]
        calls: tuple[tree.Call, ...] = (node.call,) if isinstance(node, tree.Run) else ()
        calls = node.offers if isinstance(node, tree.Chooses) else calls
        return [ruleset.steps[call.name.text] for call in calls if call.name.text in ruleset.steps]
