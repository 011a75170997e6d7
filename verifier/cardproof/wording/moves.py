"""A move in the author's words: "ask seat 1 for every seven"."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardproof.check.ruleset import Ruleset
from cardproof.check.wordings import MOVE, chosen_parameters, is_group
from cardproof.syntax import tree


@dataclass(frozen=True)
class Quoted:
    """A parameter in braces, and the places among a move's arguments that it takes up."""

    parameter: tree.Parameter
    places: range


def worded_move(ruleset: Ruleset, name: str, arguments: int) -> Sequence[str | Quoted] | None:
    """For a move with that many arguments, counting a group card by card.

    None without a wording, and if they are too many or too few: a blind pick from a set has no argument.
    """
    action = ruleset.steps.get(name)
    wording = ruleset.wordings.get((action, MOVE)) if action else None
    if not (action and wording):
        return None
    parameters = chosen_parameters(action)
    in_the_group = arguments - sum(not is_group(ruleset, parameter) for parameter in parameters)
    quoted, end = {}, 0
    for alias, parameter in zip(wording.parameters, parameters, strict=True):
        start, end = end, end + (max(in_the_group, 0) if is_group(ruleset, parameter) else 1)
        quoted[alias.text] = Quoted(parameter, range(start, end))
    if end != arguments:
        return None
    return [quoted[part.text] if isinstance(part, tree.Name) else str(part) for part in wording.words.parts]
