"""Finds rulesets by name or path, and reads them with everything they use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from os.path import isfile
from pathlib import Path

from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Source, Span, did_you_mean, error
from cardproof.syntax.files import data_folder, read_source
from cardproof.syntax.parser import parse_file

SUFFIX = ".cards"
_SUBFOLDERS = (".", "lib", "variants")

_parse: Callable[[Source], tree.File] = lru_cache(maxsize=64)(parse_file)


def bundled() -> dict[str, Path]:
    """Every bundled game, library and variant, by name."""
    root = data_folder("rules")
    return {path.stem: path for sub in _SUBFOLDERS for path in sorted((root / sub).glob(f"*{SUFFIX}"))}


def is_bundled(source: Source) -> bool:
    return _leads_to_a_bundled_file(Path(source.name).absolute())


@lru_cache(maxsize=256)
def _leads_to_a_bundled_file(path: Path) -> bool:
    return path.resolve() in _bundled_paths()


@cache
def _bundled_paths() -> frozenset[Path]:
    return frozenset(path.resolve() for path in bundled().values())


def locate(name: str | Path, beside: Path | None = None, wanted_at: Span | None = None) -> Path:
    """A file near `beside` (or in the working folder) wins over a bundled one of the same name."""
    text = str(name)
    folder = beside.parent if beside else Path()
    if beside:
        candidates = [folder / sub / (text.removesuffix(SUFFIX) + SUFFIX) for sub in _SUBFOLDERS]
    else:
        candidates = [Path(text), Path(text + SUFFIX)]
    for path in candidates:
        # A variant may carry the name of the bundled game that it changes.
        if isfile(path) and not (beside and path.resolve() == beside.resolve() and text in bundled()):
            # A name in a stranger's file could lead anywhere, and an error would quote what is there.
            if wanted_at and path.resolve().suffix != SUFFIX:
                raise error(Code.IMPORT, f"`{text}` is not a {SUFFIX} file", wanted_at)
            return path
    if text in bundled():
        return bundled()[text]
    known = [*bundled(), *(path.stem for path in folder.glob(f"*{SUFFIX}"))]
    hint = did_you_mean(Path(text).stem, known) or "`cardproof list` shows what is bundled"
    code = Code.IMPORT if beside else Code.FILE
    raise error(code, f"there is no file or bundled ruleset called `{text}`", wanted_at, hint)


@dataclass
class Imports:
    """`files` has every file after those it uses; `uses` has, for each, all that it builds on."""

    unsaved: Mapping[Path, Source] = field(default_factory=dict)
    files: list[tree.File] = field(default_factory=list)
    uses: dict[tree.File, set[tree.File]] = field(default_factory=dict)
    _read: dict[Path, tree.File | None] = field(default_factory=dict)
    _length: int = 0
    _problems: list[Diagnostic] = field(default_factory=list)

    def read_all(self, paths: Sequence[Path]) -> list[tree.File]:
        roots = [self._visit(path, None, ()) for path in paths]
        if self._problems:
            raise CardproofError(*self._problems)
        return [root for root in roots if root]

    def _visit(self, path: Path, wanted_at: Span | None, chain: tuple[Path, ...]) -> tree.File | None:
        real = path.resolve()
        if real in chain:
            circle = " uses ".join(p.name for p in (*chain[chain.index(real) :], real))
            self._problems.append(Diagnostic(Code.IMPORT, "these files use each other", wanted_at, circle))
            return None
        if real not in self._read:
            self._read[real] = None
            try:
                file = _parse(self._source(path, real, wanted_at))
            except CardproofError as problem:
                self._problems += problem.diagnostics
                return None
            self._visit_uses(file, path, (*chain, real))
            self._read[real] = file
            self.files.append(file)
        return self._read[real]

    def _source(self, path: Path, real: Path, wanted_at: Span | None) -> Source:
        if len(self._read) > limits.FILES:
            raise error(Code.LIMIT, f"a ruleset is made of at most {limits.FILES} files", wanted_at)
        source = self.unsaved.get(real) or read_source(path, wanted_at)
        self._length += len(source.text)
        if self._length > limits.FILE_BYTES:
            title = f"these files together have over {limits.FILE_BYTES:,} characters"
            raise error(Code.LIMIT, title, wanted_at)
        return source

    def _visit_uses(self, file: tree.File, path: Path, chain: tuple[Path, ...]) -> None:
        names = [file.header.base] if file.header.base else []
        names += [name for d in file.declarations if isinstance(d, tree.Use) for name in d.names]
        self.uses[file] = set()
        for name in {name.text: name for name in names}.values():
            if len(self._problems) >= limits.ERRORS_SHOWN:
                break
            try:
                used = self._visit(locate(name.text, path, name.span), name.span, chain)
            except CardproofError as problem:
                self._problems += problem.diagnostics
                continue
            if used:
                self.uses[file] |= {used, *self.uses[used]}
