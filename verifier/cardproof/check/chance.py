"""Where chance may have a say: the statements that can hold a `random`, and who may read a blind card."""

from collections.abc import Iterable, Iterator

from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree


def random_in(statement: tree.Statement) -> tree.Random | None:
    """The `random` that is the statement's whole value, or its card."""
    found = None
    if isinstance(statement, tree.Let | tree.Assign):
        found = statement.value
    elif isinstance(statement, tree.Move | tree.Show):
        found = statement.cards
    return found if isinstance(found, tree.Random) else None


def blind_readings(
    ruleset: Ruleset, action: tree.Step, names: Iterable[tree.Name], reader: tree.Node
) -> Iterator[tree.Name]:
    """Where `reader` uses a blind card, given the `names` by which it knows the action's arguments."""
    blind = {name for name, parameter in zip(names, action.parameters, strict=False) if parameter.is_blind}
    for node in tree.descendants(reader) if blind else ():
        if isinstance(node, tree.Name) and ruleset.meanings.get(node) in blind:
            yield node
