"""A ruleset with its number of players, its options and its pack settled."""

from dataclasses import dataclass

from cardproof.check.ruleset import Ruleset
from cardproof.check.types import Scalar
from cardproof.ir.expr import NONE
from cardproof.ir.pack import Pack

OptionValue = int | bool | str


@dataclass(frozen=True, eq=False)
class Setup:
    """`options` has `players` first, then every option, as JSON shows them."""

    ruleset: Ruleset
    players: int
    options: dict[str, OptionValue]
    pack: Pack
    # Each option's value as the IR holds it.
    option_numbers: dict[str, int]

    def write(self, value: int, type_: Scalar) -> str:
        """A value as a ruleset or a move writes it."""
        return write_value(value, type_, self.pack)


def write_value(value: int, type_: Scalar, pack: Pack | None) -> str:
    if type_.name == "number":
        return str(int(value))
    if type_.name == "bool":
        return "true" if value else "false"
    if value == NONE:
        return "none"
    if type_.name == "card" and pack:
        return pack.names[value]
    return type_.members[value] if type_.members else str(int(value))


def written(value: OptionValue) -> str:
    """As `--set` takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)
