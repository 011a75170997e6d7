"""The symbol table: the options, the pack and the layout. To read one before it is settled is an error."""

from dataclasses import dataclass, field

from cardproof.check.constancy import Changes
from cardproof.check.ruleset import Ruleset
from cardproof.ir.lower.budget import Budget
from cardproof.ir.lower.layout import Layout
from cardproof.ir.pack import Pack
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error


@dataclass
class Symbols:
    ruleset: Ruleset
    players: int
    budget: Budget
    option_values: dict[str, int] = field(default_factory=dict)
    known_pack: Pack | None = None
    known_layout: Layout | None = None

    @property
    def pack(self) -> Pack:
        if self.known_pack is None:
            title = "the pack is not chosen until the options are"
            raise error(Code.MISPLACED, title, self.budget.current.span)
        return self.known_pack

    @property
    def cards(self) -> int:
        return len(self.pack)

    @property
    def layout(self) -> Layout:
        if self.known_layout is None:
            raise Changes(self.budget.current.span)
        return self.known_layout

    def option(self, option: tree.Option) -> int:
        name = option.name.text
        if name not in self.option_values:
            title = f"`{name}` is needed before it is settled"
            raise error(Code.OPTION, title, option.name.span, "move it up")
        return self.option_values[name]
