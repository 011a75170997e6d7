"""Restates an inherited example whose play is as before, and in which only some numbers differ."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import count, takewhile

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.compare.restating.changes import Change, dropped
from cardproof.engine.examples import Difference, play_example
from cardproof.engine.machine import Machine
from cardproof.ir.configure import configure, example_settings
from cardproof.ir.lower.examples import Condition, lower_example
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError, Span


def restated(
    ruleset: Ruleset, example: tree.Example, difference: Difference, taken: Collection[str]
) -> Change:
    """Its title and prose tell of the old numbers, so it is dropped, and comes back under a plain title."""
    drop = dropped(example, f"It fails with these rules: {difference.message}.")
    try:
        numbers = _new_numbers(ruleset, example)
    except CardproofError:
        return drop
    if not numbers:
        return drop
    title = _title(ruleset, example, taken)
    settings = ", ".join(setting.span.text for setting in example.settings)
    heading = f'example "{title}"{f" with {settings}" if settings else ""}:'
    return replace(drop, text=f"{drop.text}{heading}\n{_body(example, numbers)}\n", declares=title)


def _new_numbers(ruleset: Ruleset, example: tree.Example) -> dict[Span, int] | None:
    """What to write in place of each number that is out. None if anything else is."""
    moves = tuple(line for line in example.script if not isinstance(line, tree.Expect))
    if play_example(ruleset, replace(example, script=moves)).difference:
        return None
    setup, numbers = configure(ruleset, options=example_settings(ruleset, example)), {}
    for place, line in enumerate(example.script):
        if not isinstance(line, tree.Expect):
            continue
        # Chance reads ahead, as far as the next move.
        ahead = takewhile(lambda later: not isinstance(later, tree.ScriptedMove), example.script[place:])
        lines = (*example.script[:place], *ahead)
        so_far = replace(
            example, script=tuple(x for x in lines if x is line or not isinstance(x, tree.Expect))
        )
        machine = play_example(ruleset, so_far).game.machine
        for condition in lower_example(setup, so_far).conditions[line]:
            if any(machine.evaluate(fault)[0] for fault in condition.faults.values()):
                return None
            if not machine.evaluate(condition.holds)[0]:
                if (found := _new_number(machine, condition)) is None:
                    return None
                numbers[found[0]] = found[1]
    return numbers


def _new_number(machine: Machine, condition: Condition) -> tuple[Span, int] | None:
    node = condition.node
    if not (isinstance(node, tree.Binary) and node.operator == "==" and condition.operands):
        return None
    subject = condition.operands[0]
    is_plain = re.fullmatch(r"-?\d+", node.right.span.text) and subject.text == node.left.span.text
    if not is_plain or subject.type != types.NUMBER:
        return None
    return node.right.span, machine.evaluate(subject.items[0][1])[0]


def _title(ruleset: Ruleset, example: tree.Example, taken: Collection[str]) -> str:
    steps = [
        call.name.text.replace("_", " ").capitalize() for call in example.start if call.name.text != "main"
    ]
    plain = f"{steps[0] if steps else 'A game'}, with {ruleset.roots[-1].header.title}"
    titles = (f"{plain} ({number})" if number > 1 else plain for number in count(1))
    return next(title for title in titles if title not in taken and title not in ruleset.examples)


def _body(example: tree.Example, numbers: dict[Span, int]) -> str:
    """Its lines, without the prose and the comments."""
    text = example.span.source.text
    parts: list[tree.Node] = [*example.givens, *example.start, *example.script]
    start = text.rfind("\n", 0, parts[0].span.start) + 1
    body = text[start : parts[-1].span.end]
    for span in sorted(numbers, key=lambda span: span.start, reverse=True):
        body = f"{body[: span.start - start]}{numbers[span]}{body[span.end - start :]}"
    lines = (line.partition("#")[0].rstrip() for line in body.split("\n"))
    return "\n".join(filter(None, lines))
