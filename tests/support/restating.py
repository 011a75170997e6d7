"""Restates a bundled ruleset's own guards as claims, every one of which is plainly true.

Each `where` and each line of a duty becomes a claim before its action. Each `if` and `while` gets a step that
does nothing as its first statement, and its condition becomes a claim before that step.
"""

import shutil
from collections import defaultdict
from itertools import count
from pathlib import Path

from cardproof.check import types
from cardproof.check.loader import load
from cardproof.syntax import tree
from support.command import ROOT


def restated(name, folder):
    """The ruleset with the new claims, and their names. Of a variant, only its own file is restated."""
    rules = shutil.copytree(ROOT / "rules", folder / name)
    (path,) = rules.rglob(f"{name}.cards")
    ruleset = load(path)
    own = {
        file.source
        for file in ruleset.files
        if ruleset.roots[0].header.kind == "game" or file in ruleset.roots
    }
    writer = _Writer(ruleset, own)
    writer.restate_conditions()
    for action in ruleset.steps.values():
        if isinstance(action, tree.Action):
            writer.restate_moves(action)
    for source in own:
        text = source.text
        for at, insertion in sorted(writer.insertions[source], reverse=True):
            text = text[:at] + insertion + text[at:]
        assert rules in Path(source.name).parents
        Path(source.name).write_text(text, encoding="utf-8")
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + "\n".join(writer.declarations) + "\n")
    return load(path), writer.claims


def _text(node):
    """In brackets, on one line."""
    return f"({' '.join(line.split('#')[0].strip() for line in node.span.text.splitlines())})"


class _Writer:
    def __init__(self, ruleset, own):
        self.ruleset, self.own, self.numbers = ruleset, own, count()
        self.insertions, self.declarations, self.claims = defaultdict(list), [], []

    def claim(self, about, place, statement):
        if about.span.source in self.own:
            self.claims.append(name := f"line_{about.span.line}_restated_{next(self.numbers)}")
            self.declarations.append(f"claim {name}:\n    before {place}: {statement}")

    def typed(self, names, like):
        written = (
            "cards" if isinstance(t := self.ruleset.types[n], types.ListType) else str(t) for n in like
        )
        return ", ".join(f"{name}: {type_}" for name, type_ in zip(names, written, strict=True))

    def restate_conditions(self):
        steps = [part for step in self.ruleset.steps.values() for part in self.ruleset.lineage(step)]
        for node in (node for rule in (*steps, *self.ruleset.hooks) for node in tree.descendants(rule)):
            if isinstance(node, tree.If | tree.While) and node.span.source in self.own:
                self.restate_condition(
                    node.condition, (node.then if isinstance(node, tree.If) else node.body)[0]
                )

    def restate_condition(self, condition, first):
        inside = list(tree.descendants(condition))
        meanings = (self.ruleset.meanings.get(node) for node in inside if isinstance(node, tree.Name))
        read = [*dict.fromkeys(m for m in meanings if isinstance(m, tree.Name) and m not in inside)]
        step, names = f"guarded_{next(self.numbers)}", [name.text for name in read]
        call = f"{step}({', '.join(names)})" if names else step
        self.insertions[first.span.source].append(
            (first.span.start, f"{call}\n{' ' * (first.span.column - 1)}")
        )
        heading = f"{step}({self.typed(names, read)})" if names else step
        self.declarations.append(f'step {heading}:\n    """Nothing."""')
        self.claim(condition, call, _text(condition))

    def restate_moves(self, action):
        names = [parameter.name.text for parameter in action.parameters]
        arguments = f"({', '.join(names)})"
        place = action.name.text + arguments

        def define(own_names, value):
            name, padded = (
                f"meets_{next(self.numbers)}",
                [*own_names, *(f"{n}_" for n in names[len(own_names) :])],
            )
            self.declarations.append(
                f"def {name}({self.typed(padded, [p.name for p in action.parameters])}) = {value}"
            )
            return name + arguments

        wheres = [parameter.where for parameter in action.parameters if parameter.where]
        for where in wheres:
            self.claim(where, place, _text(where))
        allowed = " and ".join(["true", *map(_text, wheres)])
        duties = [
            d for d in self.ruleset.duties.values() if d.action.text == action.name.text and not d.is_advice
        ]
        for duty, line in sorted(
            ((d, line) for d in duties for line in d.demands), key=lambda x: x[1].if_able
        ):
            own_names, when = (
                [name.text for name in duty.parameters],
                _text(duty.when) if duty.when else "true",
            )
            meets = define(own_names, f"not {when} or {_text(line.condition)}")
            if line.if_able:
                moves = " ".join(
                    f"for {p.name.text} in {p.source.span.text}" for p in action.parameters if p.source
                )
                could = f"any({allowed} and {meets} {moves})" if moves else f"({allowed} and {meets})"
                meets = f"({meets} or not {could})"
                self.claim(line, place, meets)
            else:
                moment = f"{action.name.text}({', '.join(own_names)})" if own_names else action.name.text
                self.claim(line, f"{moment} where {when}", _text(line.condition))
            allowed = define(names, f"{allowed} and {meets}")
