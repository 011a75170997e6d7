"""Follows a game from `main`, to find which rules apply and in which order a player meets them."""

from collections.abc import Iterator, Sequence

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import constants
from cardproof.ir.setup import Setup
from cardproof.publish.content.untouched import Untouched
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError

Source = tree.Definition | tree.Hook
Setups = tuple[Setup, ...]
Code = tree.Node | tuple[tree.Node, ...]


def lineage(ruleset: Ruleset, rule: Source) -> list[Source]:
    """A rule, after the rules that it builds on through `inherited`."""
    return [*ruleset.lineage(rule)] if isinstance(rule, tree.Definition) else [rule]


def has_prose(ruleset: Ruleset, rule: Source) -> bool:
    return any(part.doc.prose for part in lineage(ruleset, rule))


class Outline:
    """`children` has each rule under the first that needs it; `live` has the setups where it applies.

    Steps, actions, hooks and duties count as rules, and so do the defs that have prose. A rule that waits
    for a flag is not needed until play may have set it, even if a step that names it has run before.
    """

    def __init__(self, setups: Sequence[Setup]) -> None:
        self.ruleset = setups[0].ruleset
        self.main = self.ruleset.steps["main"]
        self.children: dict[Source, list[Source]] = {}
        self.live: dict[Source, Setups] = {}
        self.moves: dict[Setup, set[tree.Statement]] = {setup: set() for setup in setups}
        self._constants = {setup: constants(setup) for setup in setups}
        self._known: dict[tuple[tree.Expression, Setup], bool | None] = {}
        self._untouched = Untouched(self.ruleset)
        # For each rule and setup, how many variables were untouched at the latest visit.
        self._visits: dict[tuple[Source, Setup], int] = {}
        self._visit(self.main, None, tuple(setups))
        self._untouched.variables.clear()
        self._visit(self.main, None, tuple(setups))
        # A game's scores are read from `score`, though no rule may name it.
        if isinstance(score := self.ruleset.values.get("score"), tree.Def):
            self._visit(score, self.main, tuple(setups))
        for rule, below in self.children.items():
            if isinstance(rule, tree.Action):
                # Which moves are allowed comes before what follows from one.
                below.sort(key=lambda child: isinstance(child, tree.Step | tree.Hook))

    def under(self, rule: Source) -> Iterator[Source]:
        """The rule and everything below it, in order."""
        yield rule
        for child in self.children[rule]:
            yield from self.under(child)

    def parts(self) -> tuple[list[Source], list[list[Source]]]:
        """The rules that frame the game, and its chapters."""
        frame, *chapters = self._opened(self.main)
        return frame, chapters

    def _opened(self, step: Source) -> list[list[Source]]:
        """The step with its defs, then a chapter for each thing that it does.

        A step that is most of the game is opened in turn. If it comes first, it introduces the rest too.
        """
        head: list[Source] = [step]
        chapters: list[list[Source]] = []
        for rule in self.children[step]:
            whole = list(self.under(rule))
            if isinstance(rule, tree.Def):
                head += whole
            elif self._has_phases(rule) and 2 * len(whole) > len(self.children):
                opening, *rest = self._opened(rule)
                head += [] if chapters else opening
                chapters += [opening, *rest] if chapters else rest
            else:
                chapters.append(whole)
        return [head, *chapters]

    def _has_phases(self, rule: Source) -> bool:
        phases = list(filter(is_phase, self.children[rule])) if is_phase(rule) else []
        return len(phases) > 1 or any(map(self._has_phases, phases))

    def _visit(self, rule: Source, parent: Source | None, setups: Setups) -> None:
        untouched = len(self._untouched.variables)
        setups = tuple(setup for setup in setups if self._visits.get((rule, setup)) != untouched)
        if not setups:
            return
        self._visits.update(((rule, setup), untouched) for setup in setups)
        known = self.live.get(rule, ())
        self.live[rule] = tuple(dict.fromkeys((*known, *setups)))
        is_new = not known and not (isinstance(rule, tree.Def) and not has_prose(self.ruleset, rule))
        if is_new:
            self.children[rule] = []
            if parent:
                self.children[parent].append(rule)
        owner = rule if is_new or not parent else parent
        self._hooks(rule, "before", owner, setups)
        for part in lineage(self.ruleset, rule):
            code = tuple(node for node in tree.children(part) if node is not part.doc)
            self._walk(code, owner, setups)
        self._hooks(rule, "after", owner, setups)

    def _hooks(self, step: Source, when: str, owner: Source, setups: Setups) -> None:
        for hook in self.ruleset.hooks if isinstance(step, tree.Step) else ():
            if hook.moment.when == when and self.ruleset.steps.get(hook.moment.step.text) is step:
                self._visit(hook, owner, self._acting(hook.body, setups))

    def _acting(self, body: tree.Block, setups: Setups) -> Setups:
        """The setups in which a block may do something."""

        def acts(block: tree.Block, setup: Setup) -> bool:
            for statement in block:
                if not isinstance(statement, tree.If):
                    return True
                truth = self._truth(statement.condition, setup)
                if truth is not False and acts(statement.then, setup):
                    return True
                if truth is not True and acts(statement.otherwise, setup):
                    return True
            return False

        return tuple(setup for setup in setups if acts(body, setup))

    def _walk(self, root: Code, owner: Source, all_setups: Setups) -> None:
        pending = [(root, all_setups)]
        while pending:
            item, setups = pending.pop()
            if setups:
                pending += reversed(self._inside(item, owner, setups))

    def _inside(self, item: Code, owner: Source, setups: Setups) -> list[tuple[Code, Setups]]:
        """Visits the rules that `item` itself names, and returns its parts."""
        if isinstance(item, tree.Loop | tree.Assign):
            self._untouched.pass_through(item)
        match item:
            case tuple():
                return [(part, setups) for part in item]
            case tree.If() | tree.Choice():
                return [
                    (item.condition, setups),
                    (item.then, self._where(item.condition, True, setups)),
                    (item.otherwise, self._where(item.condition, False, setups)),
                ]
            case tree.Binary(operator="and" | "or"):
                goes_on = self._where(item.left, item.operator == "and", setups)
                return [(item.left, setups), (item.right, goes_on)]
            case tree.While():
                return [(item.condition, setups), (item.body, self._where(item.condition, True, setups))]
            case tree.Run() if item.call.name.text in self.ruleset.steps:
                self._visit(self.ruleset.steps[item.call.name.text], owner, setups)
            case tree.Chooses():
                self._offer([call.name.text for call in item.offers], owner, setups)
            case tree.Move() | tree.Deal():
                for setup in setups:
                    self.moves[setup].add(item)
            case tree.Name():
                meaning = self.ruleset.meanings.get(item)
                if isinstance(meaning, tree.Def) and item.text != "inherited":
                    self._visit(meaning, owner, setups)
        return [(child, setups) for child in tree.children(item)]

    def _offer(self, names: list[str], owner: Source, setups: Setups) -> None:
        actions = {name: step for name, step in self.ruleset.steps.items() if isinstance(step, tree.Action)}
        for name in names:  # grows as it goes
            if name not in actions:
                continue
            is_new = actions[name] not in self.children
            self._visit(actions[name], owner, setups)
            for duty in self.ruleset.duties.values():
                if duty.action.text == name:
                    binding = self._where(duty.when, True, setups) if duty.when else setups
                    self._visit(duty, actions[name] if is_new else owner, binding)
            beside = (other.name.text for other in self.ruleset.beside.get(name, ()))
            names += [other for other in beside if other not in names]

    def _where(self, condition: tree.Expression, wanted: bool, setups: Setups) -> Setups:
        return tuple(setup for setup in setups if self._truth(condition, setup) in (wanted, None))

    def _truth(self, condition: tree.Expression, setup: Setup) -> bool | None:
        """None if it depends on the course of the game."""
        if (at_first := self._untouched.truth(condition)) is not None:
            return at_first
        match condition:
            case tree.Binary(operator="and" | "or"):
                decisive = condition.operator == "or"
                sides = {self._truth(condition.left, setup), self._truth(condition.right, setup)}
                return decisive if decisive in sides else None if None in sides else not decisive
            case tree.Unary(operator="not"):
                inner = self._truth(condition.operand, setup)
                return None if inner is None else not inner
            case tree.Name() | tree.Call():
                name = condition.name if isinstance(condition, tree.Call) else condition
                if isinstance(meaning := self.ruleset.meanings.get(name), tree.Def):
                    # Its parameters stay unknown, so a decided body holds for all arguments.
                    return self._truth(meaning.value, setup)
        if (condition, setup) not in self._known:
            self._known[condition, setup] = self._constant_truth(condition, setup)
        return self._known[condition, setup]

    def _constant_truth(self, condition: tree.Expression, setup: Setup) -> bool | None:
        try:
            return bool(self._constants[setup].constant(condition))
        except (CardproofError, KeyError):  # KeyError: it reads a parameter or a `let`
            return None


def is_phase(rule: Source) -> bool:
    return isinstance(rule, tree.Step) and not isinstance(rule, tree.Action)


def is_advice(rule: Source) -> bool:
    return isinstance(rule, tree.Duty) and rule.is_advice
