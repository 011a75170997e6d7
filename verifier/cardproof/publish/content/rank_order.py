"""Whether a game's rules ask which of two ranks is the higher. If not, the rulebook teaches no order."""

from collections.abc import Iterable

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import parts_used
from cardproof.publish.content.order import Source, is_advice, lineage
from cardproof.syntax import tree


def is_used(ruleset: Ruleset, rules: Iterable[Source]) -> bool:
    """By these rules or by any that they name. Advice is no rule."""
    # A game's scores are read from `score`, though no rule may name it.
    score = [value for name, value in ruleset.values.items() if name == "score"]
    roots = (part for rule in (*rules, *score) if not is_advice(rule) for part in lineage(ruleset, rule))
    return any(_reads_the_order(ruleset, node) for node in parts_used(ruleset, roots))


def _reads_the_order(ruleset: Ruleset, node: tree.Node) -> bool:
    match node:
        case tree.Attribute():
            return node.name.text == "order"
        case tree.Binary(operator="<" | "<=" | ">" | ">=", left=value) | tree.Key(value=value):
            return _is_of_ranks(ruleset.types.get(value))
        case tree.Call(name=tree.Name(text="number"), arguments=(value,)):
            return _is_of_ranks(ruleset.types.get(value))
    return False


def _is_of_ranks(found: types.Type | None) -> bool:
    item = found.item if isinstance(found, types.ListType) else found
    return isinstance(item, types.Scalar) and item.name == "rank"
