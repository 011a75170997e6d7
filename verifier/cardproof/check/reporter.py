"""Collects what the checker finds wrong, and raises it in source order."""

from dataclasses import dataclass, field, replace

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
            raise CardproofError(*map(self._with_replacements, problems))

    def _with_replacements(self, problem: Diagnostic) -> Diagnostic:
        """A line of a sound game goes wrong when a later file replaces something that it names."""
        at, causes = problem.span, {}
        assert at is not None
        start = at.start - at.column + 1
        line = range(start, start + len(at.source.lines[at.line - 1]))
        sources = [file.source for file in self.ruleset.files]
        later = sources[sources.index(at.source) + 1 :] if at.source in sources else []
        for name, meaning in self.ruleset.meanings.items():
            is_in_line = name.span.source is at.source and name.span.start in line
            if is_in_line and meaning in self.ruleset.replaced and meaning.span.source in later:
                assert isinstance(meaning, tree.Definition)
                causes[meaning.name.span] = "replaced here"
        return replace(problem, related=tuple(causes.items()))
