"""How a rule is played, in a few words each, as far as its form shows: blind, all at once, by chance."""

from collections.abc import Iterator
from contextlib import suppress

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import constants
from cardproof.publish.content import wording
from cardproof.publish.content.order import Setups, Source, lineage
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.wording.english import counted


class Manners:
    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self._sealed, self._open = set[str](), set[str]()
        rules = [*(part for step in ruleset.steps.values() for part in ruleset.lineage(step)), *ruleset.hooks]
        nodes = [node for rule in rules for node in tree.descendants(rule)]
        at_once = {node.choice for node in nodes if isinstance(node, tree.Together)}
        for node in nodes:
            if isinstance(node, tree.Chooses):
                (self._sealed if node in at_once else self._open).update(self._offered(node))

    def _offered(self, choice: tree.Chooses) -> list[str]:
        names = [call.name.text for call in choice.offers]
        for name in names:  # grows as it goes
            beside = (other.name.text for other in self._ruleset.beside.get(name, ()))
            names += [other for other in beside if other not in names]
        return names

    def of(self, rule: Source, setups: Setups) -> tuple[str, ...]:
        found = list(self._of_action(rule, setups)) if isinstance(rule, tree.Action) else []
        nodes = (node for part in lineage(self._ruleset, rule) for node in tree.descendants(part))
        if any(isinstance(node, tree.Random) for node in nodes):
            found.append("Luck decides")
        return tuple(dict.fromkeys(found))

    def _of_action(self, action: tree.Action, setups: Setups) -> Iterator[str]:
        if action.name.text in self._sealed:
            is_always = action.name.text not in self._open
            yield "Chosen in secret, all at once" if is_always else "Sometimes chosen in secret, all at once"
        for parameter in action.parameters:
            cards = _how_many(parameter.count, setups) if parameter.count else None
            if parameter.is_blind:
                yield f"{cards or 'A card'}, taken unseen"
            elif cards:
                yield cards


def _how_many(count: tree.Expression, setups: Setups) -> str:
    by_table = [_constant(count, (setup,)) for setup in setups] if not tree.range_ends(count) else []
    sizes = {size for size in by_table if size is not None}
    if len(sizes) > 1 and None not in by_table:
        return f"{wording.counts(sizes)} cards, by the number of players"
    ends = [_constant(end, setups) for end in tree.range_ends(count) or (count,)]
    least, most = ends[0], ends[-1]
    if least is not None and most is not None and least <= most:
        return counted(most, "card") if least == most else f"{wording.counts(range(least, most + 1))} cards"
    if most is not None:
        return f"Up to {counted(most, 'card')}"
    return f"{least} or more cards" if least else "As many cards as the rule calls for"


def _constant(node: tree.Expression, setups: Setups) -> int | None:
    """None if it depends on the table or on the course of the game."""
    with suppress(CardproofError, KeyError):  # KeyError: it reads a parameter
        first, *others = {constants(setup).constant(node) for setup in setups}
        return None if others else first
    return None
