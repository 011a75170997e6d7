"""The saved-game format, which counterexamples and witnesses use too."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cardproof.check.digest import rules_digest
from cardproof.check.imports import SUFFIX, bundled, locate
from cardproof.check.loader import load_paths
from cardproof.check.ruleset import Ruleset
from cardproof.engine.record import Record
from cardproof.ir.pack import Pack
from cardproof.ir.setup import OptionValue, Setup
from cardproof.syntax.diagnostics import CardproofError, Code, Source, Span, error
from cardproof.syntax.files import data_folder, read_source, write_atomically

FORMAT = "cardproof-game"
VERSION = 1
_MOST_BYTES = 100_000_000
_BETWEEN_TEXTS = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|\u00a0')
_START = re.compile(rf'\s*{{\s*"format"\s*:\s*"{FORMAT}"')
_LISTS = "rules", "shuffles", "moves"
_FORMS = {list: "a list of texts", dict: "an object of names and values", int: "a whole number", str: "text"}


@dataclass(frozen=True)
class SavedGame:
    """`rules` is the game, then its variants: bundled names, or paths from the file's own folder.

    `claim` is the name or text of the claim that the game was found for. `seed` drives play past its end.
    `max_steps` is the limit that it was played under, if not the usual one. `seat` is where a person sat.
    `rules_digest` is that of the rules as they were then. `draws` has the items that were taken at random.
    """

    rules: tuple[str, ...]
    options: dict[str, OptionValue]
    shuffles: tuple[str, ...]
    moves: tuple[str, ...]
    seed: int = 0
    claim: str | None = None
    max_steps: int | None = None
    seat: int | None = None
    source: Source = field(default=Source("", ""), compare=False)
    rules_digest: str | None = None
    draws: tuple[str, ...] = ()

    def load_rules(self) -> Ruleset:
        return load_paths([self._find_rules(index) for index in range(len(self.rules))])

    def _means_neighbour(self, name: str) -> bool:
        """A file without a digest may be older than the bundled rules of that name."""
        if self.rules_digest or not os.path.isfile(Path(self.source.name).parent / (name + SUFFIX)):
            return False
        return name not in (data_folder("rules") / "before-digests.txt").read_text("utf-8").splitlines()

    def _find_rules(self, index: int) -> Path:
        name, at, file = self.rules[index], self.place("rules", index), Path(self.source.name)
        if name in bundled() and not self._means_neighbour(name):
            return bundled()[name]
        if not name.endswith(SUFFIX):
            return locate(file.parent / name, wanted_at=at)
        for folder in (file.parent, _behind_link(file).parent):
            if os.path.isfile(folder / name):
                return locate(folder / name, wanted_at=at)
        title = f"there is no file {os.path.normpath(file.parent / name)}, where this game's rules were"
        hint = "put them back, or write here where they are now, starting from this file's folder"
        for nearby in (file.parent / Path(name).name, Path(Path(name).name)):
            if os.path.isfile(nearby):
                hint = f'if they are now at {nearby}, write "{_reference(nearby, file.parent)}" here'
        raise error(Code.FILE, title, at, hint)

    def record(self, pack: Pack) -> Record:
        """Without the `draws`: only play can tell where among the moves they come."""
        return Record(tuple(self._order(index, pack) for index in range(len(self.shuffles))), self.moves)

    def place(self, key: str, index: int | None = None) -> Span:
        """Where a field, or entry `index` of it, stands in the file."""
        text, decoder = self.source.text, json.JSONDecoder()
        found = re.search(rf'(?<!\\)"{key}"(?=\s*:)', text)
        start, end = found.span() if found else (0, 0)
        try:
            for _ in range(0 if index is None else index + 1):
                start = text.index('"', end)
                end = decoder.raw_decode(text, start)[1]
        except ValueError:
            start = end = 0
        return Span(self.source, start, min(end, len(text)))

    def _order(self, index: int, pack: Pack) -> tuple[int, ...]:
        order: list[int] = []
        for word in self.shuffles[index].replace(",", " ").split():
            face, _, copy = word.partition("#")
            copies = pack.copies_of(face)
            numbered = dict(zip(map(str, range(1, len(copies) + 1)), copies, strict=True))
            card = numbered.get(copy) if copy else next((c for c in copies if c not in order), None)
            if card is None or card in order:
                problem = "is there more often than in the pack" if copies else "is not a card of this pack"
                raise error(Code.SAVED_GAME, f"`{word}` {problem}", self.place("shuffles", index))
            order.append(card)
        return tuple(order)


def written_shuffles(pack: Pack, record: Record) -> list[str]:
    return [" ".join(pack.exact_names[card] for card in order) for order in record.shuffles]


def saved_text(
    setup: Setup,
    record: Record,
    folder: Path,
    seed: int = 0,
    claim: str | None = None,
    max_steps: int | None = None,
    seat: int | None = None,
) -> str:
    """`folder` is where the file will lie, which paths to the rules start from."""
    extras = {"claim": claim, "max_steps": max_steps, "seat": seat}
    content = {
        "format": FORMAT,
        "version": VERSION,
        "rules": references(setup.ruleset, folder),
        "rules_digest": rules_digest(setup.ruleset),
        "options": setup.options,
        "seed": seed,
        **{key: value for key, value in extras.items() if value is not None},
        "shuffles": written_shuffles(setup.pack, record),
        **({"draws": record.draws} if record.draws else {}),
        "moves": record.decisions,
    }
    # A file name that is not UTF-8 comes out as a JSON escape.
    return json.dumps(content, indent=1, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def write_saved(
    path: Path,
    setup: Setup,
    record: Record,
    seed: int = 0,
    claim: str | None = None,
    max_steps: int | None = None,
    seat: int | None = None,
) -> None:
    """Replaces a saved game, but no other file."""
    try:
        if path.exists() and not _may_replace(path):
            raise error(Code.FILE, f"{path} exists, and is not a saved game", hint="choose another name")
        target = _behind_link(path)
        write_atomically(target, saved_text(setup, record, target.parent, seed, claim, max_steps, seat))
    except (OSError, ValueError) as problem:
        raise error(Code.FILE, f"cannot write {path}: {getattr(problem, 'strerror', problem)}") from None


def _behind_link(path: Path) -> Path:
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def _may_replace(path: Path) -> bool:
    """An empty file may be, and so may a saved game that is damaged past its first field."""
    try:
        text = _json_source(path).text
    except CardproofError:
        return False
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return not text.strip() or bool(_START.match(text))
    return isinstance(content, dict) and content.get("format") == FORMAT


def references(ruleset: Ruleset, folder: Path) -> tuple[str, ...]:
    """How a saved game in that folder names these rules."""
    return tuple(_reference(path, folder) for path in ruleset.root_paths)


def _reference(rules: Path, folder: Path) -> str:
    if bundled().get(rules.stem, Path()).resolve() == rules.resolve():
        return rules.stem
    rules, folder = rules.resolve(), folder.resolve()
    for ups, ancestor in enumerate([folder, *folder.parents][:3]):
        if rules.is_relative_to(ancestor) and ancestor != ancestor.parent:
            return "../" * ups + rules.relative_to(ancestor).as_posix()
    return rules.as_posix()


def _json_source(path: Path, wanted_at: Span | None = None) -> Source:
    source = read_source(path, wanted_at, _MOST_BYTES)
    # Text pasted from a page is indented with no-break spaces, which JSON does not allow.
    return Source(source.name, _BETWEEN_TEXTS.sub(lambda found: found[1] or " ", source.text))


def read_saved(path: Path, wanted_at: Span | None = None) -> SavedGame:
    source = _json_source(path, wanted_at)
    try:
        content = json.loads(source.text)
    except (ValueError, RecursionError) as problem:
        at = getattr(problem, "pos", 0)
        hint = getattr(problem, "msg", "").lower()
        raise error(
            Code.SAVED_GAME, "a saved game is JSON, and this is not", Span(source, at, at), hint
        ) from None
    blank = SavedGame((), {}, (), (), source=source)

    def wrong(key: str, title: str, hint: str = "") -> CardproofError:
        return error(Code.SAVED_GAME, title, blank.place(key), hint)

    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise wrong("format", "this is not a saved game", f'expected "format": "{FORMAT}"')

    def take(key: str, kind: type, default: Any, entries: tuple[type, ...] = ()) -> Any:
        value = content.get(key, default)
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if (value is not default and not isinstance(value, kind)) or not all(
            isinstance(x, entries) for x in items
        ):
            raise wrong(key, f"`{key}` must be {_FORMS[kind]}")
        return value

    if take("version", int, VERSION) != VERSION:
        title = f"this cardproof reads version {VERSION} of saved games"
        raise wrong("version", title, "a newer one may read this")
    for key in ("version", *_LISTS):
        if key not in content:
            raise wrong("format", f"this saved game has no `{key}`")
    rules, shuffles, moves = (tuple(take(key, list, [], (str,))) for key in _LISTS)
    if not rules:
        raise wrong("rules", "this saved game names no rules")
    options = take("options", dict, {}, (str, int))
    seed, claim, max_steps = take("seed", int, 0), take("claim", str, None), take("max_steps", int, None)
    seat, digest = take("seat", int, None), take("rules_digest", str, None)
    draws = tuple(take("draws", list, [], (str,)))
    return SavedGame(rules, options, shuffles, moves, seed, claim, max_steps, seat, source, digest, draws)
