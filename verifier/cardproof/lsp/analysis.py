"""What is known about one open file. Nothing here speaks the protocol."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cardproof.check.checker import Checker
from cardproof.check.imports import locate
from cardproof.check.loader import assemble
from cardproof.check.ruleset import Ruleset
from cardproof.ir.validate import validate
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Source, Span
from cardproof.syntax.parser import parse_declarations


@dataclass(frozen=True)
class Analysis:
    """`ruleset` is there, with whatever types could be found, unless the files could not be merged."""

    source: Source
    problems: tuple[Diagnostic, ...]
    declarations: tuple[tree.Declaration, ...] = ()
    ruleset: Ruleset | None = None

    def nodes_at(self, offset: int) -> Iterator[tree.Node]:
        """From the declaration inwards."""
        roots = (*self.declarations, *([self.ruleset.roots[0].doc] if self.ruleset else []))
        nodes = (node for root in roots for node in tree.descendants(root))
        return (node for node in nodes if self._is_at(node.span, offset))

    def name_at(self, offset: int) -> tree.Name | None:
        return next((node for node in self.nodes_at(offset) if isinstance(node, tree.Name)), None)

    def meaning(self, name: tree.Name) -> tree.Node | None:
        """The definition, member or local name that `name` refers to, or is."""
        ruleset = self.ruleset
        if ruleset is None:
            return None
        if name in ruleset.meanings:
            return ruleset.meanings[name]
        if name in ruleset.option_words:
            owner = ruleset.types[name]
            return next(o for o in ruleset.options.values() if ruleset.types.get(o) == owner)
        for node in self.nodes_at(name.span.start):
            match node:
                case tree.Named() | tree.Member() if node.name is name:
                    return node
                case tree.Default() if node.name is name:
                    return ruleset.options.get(name.text)
                case tree.Drop() if node.name is name:
                    return next((gone for gone, drop in ruleset.dropped.items() if drop is node), None)
                case tree.PackPart() if name.text in ruleset.members:
                    return ruleset.members[name.text][1]
        return name if name in ruleset.types else None

    def used_file(self, name: tree.Name) -> Path | None:
        """The file that `name` stands for after `use` or `of`."""
        is_file = any(isinstance(n, tree.Use | tree.Header) for n in self.nodes_at(name.span.start))
        with contextlib.suppress(CardproofError):
            return locate(name.text, Path(self.source.name)) if is_file else None
        return None

    def _is_at(self, span: Span, offset: int) -> bool:
        return span.start <= offset <= span.end and span.source == self.source


def analyse(path: Path, open_files: Mapping[Path, Source]) -> Analysis:
    source = open_files[path]
    if len(source.text) > limits.FILE_BYTES:
        title = f"this file has over {limits.FILE_BYTES:,} characters"
        return Analysis(source, (Diagnostic(Code.LIMIT, title, Span(source, 0, 0)),))
    try:
        ruleset = assemble([path], open_files)
    except CardproofError as problem:
        return Analysis(source, problem.diagnostics, tuple(parse_declarations(source)[0]))
    problems: tuple[Diagnostic, ...] = ()
    try:
        Checker(ruleset).check_all()
        validate(ruleset)
    except CardproofError as problem:
        problems = problem.diagnostics
    file = ruleset.roots[0]
    return Analysis(source, (*problems, *ruleset.warnings), (file.header, *file.declarations), ruleset)
