"""Clauses, and what the local names in one stand for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from cardproof.syntax import tree
from cardproof.wording import english
from cardproof.wording.nouns import Noun


@dataclass(frozen=True)
class Scope:
    names: Mapping[tree.Name, Noun] = field(default_factory=dict)
    # The step at whose start `old` values were noted.
    since: str = ""
    # What the selectors around go through, outermost first: "player", "card".
    bound: tuple[str, ...] = ()
    # Expressions that are to read as their values.
    known: Mapping[tree.Expression, Noun] = field(default_factory=dict)

    def naming(self, names: Mapping[tree.Name, Noun]) -> Scope:
        return replace(self, names={**self.names, **names})


@dataclass(frozen=True)
class Clause:
    """`joint` is the word that holds it together, unless it is simple: "and", "or", "if" or "for"."""

    text: str
    joint: str = ""
    parts: tuple[str, ...] = ()
    is_quantified: bool = False

    @staticmethod
    def joined(joint: str, clauses: Sequence[Clause]) -> Clause:
        """Commas, "both" and "either" do the work of brackets."""
        parts: list[str] = []
        for clause in clauses:
            if clause.joint == joint:
                parts += clause.parts
            else:
                parts.append({"and": "both ", "or": "either "}.get(clause.joint, "") + clause.text)
        if len(parts) == 1:
            return clauses[0]
        is_nested = any(clause.joint not in ("", joint) for clause in clauses) or any("," in p for p in parts)
        has_commas = any("," in part for part in parts)
        text = (
            f"{';' if has_commas else ','} {joint} ".join(parts)
            if is_nested
            else english.listed(parts, joint)
        )
        return Clause(text, joint, tuple(parts), any(clause.is_quantified for clause in clauses))
