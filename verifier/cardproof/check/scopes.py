"""Lexical scopes: the local names, and what may be said where an expression stands."""

from dataclasses import dataclass, field

from cardproof.syntax import tree


@dataclass(frozen=True)
class Scope:
    names: dict[str, tree.Name] = field(default_factory=dict)
    owner: tree.Node | None = None
    # Inside a claim, a tally or an example.
    watching: bool = False
    has_old: bool = False
    has_winners: bool = False
    # The step that a hook, duty or claim is about.
    about: tree.Step | None = None
    # The one `random` that the statement at hand may hold.
    random: tree.Random | None = None
