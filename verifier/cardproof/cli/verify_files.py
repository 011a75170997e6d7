"""The files that `cardproof verify` writes: certificates, and the games that it finds."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cardproof.check.ruleset import Ruleset
from cardproof.engine.record import Record
from cardproof.engine.saved import read_saved, references, write_saved
from cardproof.ir.configure import changed_options
from cardproof.ir.setup import Setup
from cardproof.prove import certificates
from cardproof.prove.results import Override, Result
from cardproof.syntax.diagnostics import CardproofError, Code, error
from cardproof.syntax.files import cache_folder, write_atomically

# File systems allow 255 bytes, and a suffix or two must fit as well.
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Files:
    """Where a result's evidence was written."""

    game: Path | None
    certificate: Path | None
    # Of two games that show a leak, the second.
    twin: Path | None = None


class Folders:
    """Rulesets in different folders may share a name. The later one's files are then marked with its path."""

    def __init__(self, for_certificates: Path | None, for_games: Path | None) -> None:
        self._for_certificates, self._for_games = for_certificates, for_games
        self._certified: set[Path] = set()
        for folder in filter(None, (for_certificates, for_games)):
            with _writing(folder):
                folder.mkdir(parents=True, exist_ok=True)

    def write(self, setup: Setup, results: Sequence[Result], are_all: bool) -> list[Files]:
        """If these `are_all` the claims made at this table, certificates for any others are removed."""
        table = [setup.ruleset.name, str(setup.players), *changed_options(setup)]
        if (deal := results[0].deal) is not None:
            table.append(f"deal-{_short_hash(deal)}")
        named = [(_file_name([*table, result.claim]), result) for result in results]
        files = [self._files(setup, *entry) for entry in named]
        if self._for_certificates and are_all:
            heading = certificates.table_heading(setup, deal)
            with _writing(self._for_certificates):
                for path in set(self._for_certificates.glob("*.smt2")) - self._certified:
                    if certificates.is_certificate(path, heading):
                        path.unlink()
        return files

    def _files(self, setup: Setup, name: str, result: Result) -> Files:
        certificate = self._certificate(setup, name, result)
        if result.leak:
            first, second = result.leak.records
            twin = self._game(setup, f"{name}-twin", result.claim, second)
            return Files(self._game(setup, name, result.claim, first), certificate, twin)
        game = self._game(setup, name, result.claim, result.exhibit.record) if result.exhibit else None
        return Files(game, certificate)

    def _certificate(self, setup: Setup, name: str, result: Result) -> Path | None:
        if self._for_certificates is None:
            return None
        path = self._for_certificates / f"{name}.smt2"
        if path in self._certified:
            path = _marked(path, setup.ruleset)
        with _writing(path):
            if result.certificate is None:
                if certificates.is_certificate(path):
                    path.unlink()
                return None
            write_atomically(path, result.certificate)
        self._certified.add(path)
        return path

    def write_override(self, setup: Setup, found: Override) -> Path | None:
        table = [setup.ruleset.name, str(setup.players), *changed_options(setup)]
        return self._game(setup, _file_name([*table, found.by, "overrides", found.duty]), None, found.record)

    def _game(self, setup: Setup, name: str, claim: str | None, record: Record) -> Path | None:
        path = (self._for_games or cache_folder() / "games") / f"{name}.json"
        if _is_of_other_rules(path, setup.ruleset):
            path = _marked(path, setup.ruleset)
        try:
            write_saved(path, setup, record, claim=claim)
        except CardproofError:
            if self._for_games:
                raise
            # A folder that the user did not ask for need not be writable.
            return None
        return path


def _is_of_other_rules(path: Path, ruleset: Ruleset) -> bool:
    try:
        saved = read_saved(path)
    except CardproofError:
        return False
    return saved.rules != references(ruleset, path.parent)


def _marked(path: Path, ruleset: Ruleset) -> Path:
    origin = "\0".join(map(str, ruleset.root_paths))
    return path.with_stem(f"{path.stem}-{_short_hash(origin)}")


def _file_name(parts: list[str]) -> str:
    whole = "-".join(parts)
    plain = re.sub(r"[^\w+=-]+", "_", whole).encode()[:_LONGEST_NAME].decode(errors="ignore")
    return plain if plain == whole else f"{plain}-{_short_hash(whole)}"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as problem:
        raise error(Code.FILE, f"cannot write to {path}: {problem.strerror}") from None
