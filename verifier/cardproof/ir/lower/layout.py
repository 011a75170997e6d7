"""Gives each zone and each variable its number."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from cardproof.check import types
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import Scalar
from cardproof.ir import build as b
from cardproof.ir.expr import INFINITY, NONE, Bound, Expr
from cardproof.ir.program import Sight, Slot, Zone
from cardproof.ir.setup import Setup
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import Code, error

# With a space, it is the name of no variable of the rules.
_SIDES = "face up"


def _turns_cards(ruleset: Ruleset) -> bool:
    rules = (*(part for step in ruleset.steps.values() for part in ruleset.lineage(step)), *ruleset.hooks)
    statements = (node for rule in rules for node in tree.descendants(rule))
    return any(isinstance(node, tree.Turn | tree.Move) and node.side == "up" for node in statements)


def _sight(written: tree.Name | tree.SeenBy) -> Sight:
    return "rule" if isinstance(written, tree.SeenBy) else cast(Sight, written.text)


@dataclass(frozen=True)
class Family:
    """Consecutive zones or slots, one for each index. A name without an index has just one."""

    first: int
    indices: range

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.indices))


class Layout:
    def __init__(self, setup: Setup, constant: Callable[[tree.Expression], int]) -> None:
        self._setup, self._constant = setup, constant
        self.zones: list[Zone] = []
        self.slots: list[Slot] = []
        self.families: dict[tree.Definition, Family] = {}
        for definition in setup.ruleset.values.values():
            if isinstance(definition, tree.Zone):
                self._add_zones(definition)
            elif isinstance(definition, tree.Var):
                self._add_variables(definition)
        self.sides = self._add_sides() if _turns_cards(setup.ruleset) else range(0)

    def bounds(self, type_: Scalar) -> tuple[Bound, Bound]:
        if type_ == types.NUMBER:
            return -INFINITY, INFINITY
        sizes = {"bool": 2, "player": self._setup.players, "card": len(self._setup.pack)}
        return NONE if type_.optional else 0, sizes.get(type_.name, len(type_.members)) - 1

    def new_slot(self, name: str, type_: Scalar, low: Bound, high: Bound, is_ghost: bool) -> int:
        initial = int(min(max(0, low), high))
        self.slots.append(Slot(name, name, "ghost" if is_ghost else "local", type_, low, high, initial))
        return len(self.slots) - 1

    def read(self, slot: int | Expr) -> Expr:
        """An Expr must stay within one family."""
        slot = b.const(slot) if isinstance(slot, int) else slot
        first = self.slots[int(slot.low)]
        return b.load(slot, first.low, first.high)

    def side_of(self, card: Expr) -> Expr:
        """The slot that says whether it is face up. A fault stands guard against none."""
        return b.add(b.clamp(card, 0, len(self.sides) - 1), b.const(self.sides.start))

    def is_face_up(self, card: Expr) -> Expr:
        return self.read(self.side_of(card)) if self.sides else b.FALSE

    def _add_sides(self) -> range:
        start = len(self.slots)
        for card, name in enumerate(self._setup.pack.names):
            self.slots.append(
                Slot(f"{_SIDES}[{name}]", _SIDES, "variable", types.BOOL, 0, 1, 0, "public", card=card)
            )
        return range(start, len(self.slots))

    def _add_zones(self, zone: tree.Zone) -> None:
        for name, owner in self._members(zone, len(self.zones)):
            sight = _sight(zone.sight)
            self.zones.append(Zone(name, zone.name.text, zone.shape.text == "pile", sight, owner))

    def _add_variables(self, variable: tree.Var) -> None:
        type_ = self._setup.ruleset.scalar_type(variable)
        low, high = self.bounds(type_)
        initial = self._constant(variable.initial) if variable.initial else NONE if type_.optional else 0
        if not low <= initial <= high:
            raise error(Code.TYPE, f"`{variable.name.text}` cannot start with this", variable.span)
        if type_ == types.CARD:
            # As in every expression for a card: a fault stands guard, and the bounds still allow for none.
            low = NONE
        is_tally = isinstance(variable, tree.Tally)
        sight = _sight(variable.sight) if variable.sight else "hidden" if is_tally else "public"
        first = Slot(
            "", variable.name.text, "ghost" if is_tally else "variable", type_, low, high, initial, sight
        )
        by_card = variable.dimension and self._setup.ruleset.types[variable.dimension] == types.CARD
        for index, (name, owner) in enumerate(self._members(variable, len(self.slots))):
            self.slots.append(replace(first, name=name, owner=owner, card=index if by_card else None))

    def _members(self, definition: tree.Zone | tree.Var, first: int) -> list[tuple[str, int | None]]:
        name, dimension = definition.name.text, definition.dimension
        indices = self._indices(dimension) if dimension else range(1)
        if not 0 < indices.stop - indices.start <= limits.FAMILY_SIZE:
            title = f"there must be 1 to {limits.FAMILY_SIZE:,} of `{name}`"
            raise error(Code.LIMIT, title, definition.name.span)
        if len(self.zones) + len(self.slots) + len(indices) > limits.STATE_SIZE:
            title = f"there are over {limits.STATE_SIZE:,} zones and variables"
            raise error(Code.LIMIT, title, definition.name.span)
        self.families[definition] = Family(first, indices)
        if dimension is None:
            return [(name, None)]
        type_ = self._setup.ruleset.scalar_type(dimension)
        is_owned = type_ == types.PLAYER
        return [(f"{name}[{self._setup.write(i, type_)}]", i if is_owned else None) for i in indices]

    def _indices(self, size: tree.Expression) -> range:
        if isinstance(size, tree.Binary):
            return range(self._constant(size.left), self._constant(size.right) + 1)
        return range(int(self.bounds(self._setup.ruleset.scalar_type(size))[1]) + 1)
