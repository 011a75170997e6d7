"""The verdicts that `verify` last gave on a game, kept in the cache for editors to show.

They are notes of what was said, and no evidence: nothing that decides a claim reads them.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cardproof.check.ruleset import Ruleset
from cardproof.ir.configure import configure
from cardproof.ir.setup import OptionValue
from cardproof.syntax.cache import read_cached, write_cached
from cardproof.syntax.diagnostics import CardproofError
from cardproof.syntax.files import cache_folder

if TYPE_CHECKING:
    from cardproof.prove.results import Result

_FORMAT = "last verdicts 1"


@dataclass(frozen=True)
class LastVerdict:
    """One claim at one table. `figure` is its value or its odds, and `texts` the files as they then were."""

    claim: str
    players: int
    # The options that were not at their defaults.
    changed: dict[str, OptionValue]
    verdict: str
    figure: str | None
    as_expected: bool
    texts: str


def note(ruleset: Ruleset, results: Iterable["Result"]) -> None:
    """A claim keeps its verdicts at other tables, unless those are about an earlier text."""
    texts = texts_digest(ruleset)
    new = [
        _entry(ruleset, result, texts)
        for result in results
        if result.deal is None and result.claim in ruleset.claims
    ]
    # A variant that is stacked on another is no longer the game that its own file describes.
    if not new or any(root.header.kind != "game" for root in ruleset.roots[:-1]):
        return
    path, claims = notes_path(ruleset.root_paths[-1]), {entry.claim for entry in new}
    kept = [
        old
        for old in read(path)
        if old.claim in ruleset.claims and (old.claim not in claims or old.texts == texts)
    ]
    latest = {(entry.claim, entry.players, *entry.changed.items()): entry for entry in (*kept, *new)}
    write_cached(path, json.dumps([*map(asdict, latest.values())]).encode(), _FORMAT)


def read(path: Path) -> list[LastVerdict]:
    stored = read_cached(path, _FORMAT)
    return [LastVerdict(**entry) for entry in json.loads(stored)] if stored else []


def notes_path(file: Path) -> Path:
    return cache_folder() / "verdicts" / _digest(str(file.resolve()))


def texts_digest(ruleset: Ruleset) -> str:
    return _digest(sorted(file.source.text for file in ruleset.files))


def _entry(ruleset: Ruleset, result: "Result", texts: str) -> LastVerdict:
    players = int(result.options["players"])
    usual = _defaults(ruleset, players)
    changed = {name: value for name, value in result.options.items() if usual.get(name) != value}
    figure = result.fraction if result.value is None else result.value
    shown = None if figure is None else str(figure)
    return LastVerdict(result.claim, players, changed, result.verdict, shown, result.as_expected, texts)


@lru_cache(maxsize=16)
def _defaults(ruleset: Ruleset, players: int) -> dict[str, OptionValue]:
    try:
        return configure(ruleset, players).options
    except CardproofError:
        return {"players": players}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
