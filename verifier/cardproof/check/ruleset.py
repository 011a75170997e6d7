"""A game with its libraries and variants, merged and checked."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from cardproof.check.faces import Spelling
from cardproof.check.types import PLAYER, Scalar, Type
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Diagnostic


@dataclass(eq=False)
class Ruleset:
    """What `load` returns. Only `name` and `title` are public; treat the rest as opaque."""

    # Every file, after those it uses; and those that were asked for: the game, then its variants.
    files: tuple[tree.File, ...]
    roots: tuple[tree.File, ...]
    warnings: list[Diagnostic] = field(default_factory=list)

    # What stands once every replacement and drop is applied, by namespace.
    values: dict[str, tree.Definition] = field(default_factory=dict)
    steps: dict[str, tree.Step] = field(default_factory=dict)
    duties: dict[str, tree.Duty] = field(default_factory=dict)
    claims: dict[str, tree.Claim] = field(default_factory=dict)
    examples: dict[str, tree.Example] = field(default_factory=dict)
    packs: dict[str, tree.Pack] = field(default_factory=dict)
    players: tree.Players | None = None
    packs_in_play: list[tree.PackInPlay] = field(default_factory=list)
    hooks: list[tree.Hook] = field(default_factory=list)
    requirements: list[tree.Require] = field(default_factory=list)
    defaults: dict[str, tree.Default] = field(default_factory=dict)
    teaching: list[tree.Teaching] = field(default_factory=list)

    # Each replacement and what it replaced; each definition that was dropped and what dropped it.
    replaced: dict[tree.Definition, tree.Definition] = field(default_factory=dict)
    dropped: dict[tree.Definition, tree.Drop] = field(default_factory=dict)

    # Filled in by the checker.
    types: dict[tree.Node, Type] = field(default_factory=dict)
    meanings: dict[tree.Name, tree.Node] = field(default_factory=dict)
    option_words: dict[tree.Expression, int] = field(default_factory=dict)
    # The arguments of `can` that are written `_`.
    left_open: set[tree.Expression] = field(default_factory=set)
    # By what is worded, and the part of it or else "".
    wordings: dict[tuple[tree.Node, str], tree.Wording] = field(default_factory=dict)
    kinds: dict[str, Scalar] = field(default_factory=dict)
    members: dict[str, tuple[Scalar, tree.Member]] = field(default_factory=dict)
    spelling: Spelling = field(default_factory=lambda: Spelling((), ()))

    def __post_init__(self) -> None:
        # Noted now, since the working folder may change.
        self.paths = {file.source.name: Path(file.source.name).absolute() for file in self.files}
        self.root_paths = tuple(Path(root.source.name).absolute() for root in self.roots)

    @property
    def name(self) -> str:
        return "+".join(Path(root.source.name).stem for root in self.roots)

    @property
    def title(self) -> str:
        titles = [file.header.title for file in self.files if file.header.kind != "library"]
        game, *variants = titles or [self.roots[0].header.title]
        return f"{game} with {', '.join(variants)}" if variants else game

    @property
    def is_library(self) -> bool:
        return all(file.header.kind == "library" for file in self.files)

    @cached_property
    def beside(self) -> dict[str, list[tree.Action]]:
        """By an action's name, those offered alongside it."""
        found: dict[str, list[tree.Action]] = {}
        for step in self.steps.values():
            if isinstance(step, tree.Action) and step.alongside:
                found.setdefault(step.alongside.text, []).append(step)
        return found

    @cached_property
    def options(self) -> dict[str, tree.Option]:
        return {name: d for name, d in self.values.items() if isinstance(d, tree.Option)}

    @cached_property
    def words_of_options(self) -> set[str]:
        return {word for option in self.options.values() for word in option.values if isinstance(word, str)}

    def scalar_type(self, node: tree.Node) -> Scalar:
        found = self.types[node]
        assert isinstance(found, Scalar)
        return found

    def is_per_player(self, family: tree.Zone | tree.Var) -> bool:
        return family.dimension is not None and self.types[family.dimension] == PLAYER

    def lineage(self, definition: tree.Definition) -> list[tree.Definition]:
        """A definition, after those that it builds on through `inherited`."""
        line = [definition]
        while line[0] in self.replaced and tree.uses_inherited(line[0]):
            line.insert(0, self.replaced[line[0]])
        return line

    def dropped_step(self, name: str) -> tree.Step | None:
        """A dropped step may still be named: it does nothing, and a dropped action is not offered."""
        return self._dropped_steps.get(name)

    @cached_property
    def _dropped_steps(self) -> dict[str, tree.Step]:
        return {gone.name.text: gone for gone in self.dropped if isinstance(gone, tree.Step)}
