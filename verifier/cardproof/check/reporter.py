"""Collects what the checker finds wrong, and raises it in source order."""

from dataclasses import dataclass, field

from cardproof.check.blame import blaming
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import ANYTHING, Type
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic


@dataclass
class Reporter:
    ruleset: Ruleset
    _places: dict[Diagnostic, tuple[str, int]] = field(default_factory=dict)

    def __call__(self, code: Code, title: str, at: tree.Node, hint: str = "") -> Type:
        """Returns the type to go on with. At a limit, checking stops here."""
        self._places[Diagnostic(code, title, at.span, hint)] = at.span.source.name, at.span.start
        if self.count >= limits.ERRORS_SHOWN or code is Code.LIMIT:
            self.raise_any()
        return ANYTHING

    @property
    def count(self) -> int:
        return len(self._places)

    def raise_any(self) -> None:
        if self._places:
            problems = sorted(self._places, key=self._places.__getitem__)
            with blaming(self.ruleset, is_sure=True):
                raise CardproofError(*problems)
