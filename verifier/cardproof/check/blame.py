"""Traces an error in sound rules back to the line of a later file that brought it on.

An author cannot mend a bundled file, so there the error moves to the author's line, and the bundled one is
shown after it. In the author's own game it stays, and the variant's line is shown after it.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from cardproof.check import types
from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import called, declaration_at, formal_parts, is_within, parts_used
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span

# A longer piece of text is not quoted in a title.
_LONGEST_QUOTE = 40


class _Cause(NamedTuple):
    at: Span
    label: str


@contextmanager
def blaming(ruleset: Ruleset, is_sure: bool = False) -> Iterator[None]:
    """It `is_sure` if nothing but the files can be at fault: no flag has set the players or an option."""
    try:
        yield
    except CardproofError as problem:
        raise CardproofError(*(_traced(ruleset, found, is_sure) for found in problem.diagnostics)) from None


def _traced(ruleset: Ruleset, problem: Diagnostic, is_sure: bool) -> Diagnostic:
    at, names = problem.span, [file.source.name for file in ruleset.files]
    if at is None or at.source.name not in names:
        return problem
    place = names.index(at.source.name)
    home, later = ruleset.files[place], ruleset.files[place + 1 :]
    # A bundled library may lean on what any file declares, whichever is read first.
    own = [file for file in ruleset.files if not is_bundled(file.source)] if is_bundled(at.source) else []
    if not (own or later) or not (broken := declaration_at(ruleset, at)):
        return problem
    cause = _Suspects(ruleset, own or later).change_behind(broken, at)
    if not own:
        is_new = cause and cause not in problem.related
        return replace(problem, related=(*problem.related, cause)) if cause and is_new else problem
    if cause is None or problem.code is Code.RECURSION:
        cause = _caller(ruleset, own, broken) or cause
    if cause is None and is_sure:
        cause = _importer(own, home)
    return _moved(problem, at, cause, broken, home) if cause else problem


def _moved(problem: Diagnostic, at: Span, cause: _Cause, broken: tree.Node, home: tree.File) -> Diagnostic:
    what = problem.title
    if what.startswith("this ") and f"`{at.text}`" not in what:
        is_short = len(at.text) <= _LONGEST_QUOTE and "\n" not in at.text
        what = what.replace("this", f"`{at.text}`" if is_short else "a part of it", 1)
    hint = cause.label
    if isinstance(broken, tree.Claim | tree.Example | tree.Duty):
        hint += f"; replace or drop {called(broken)} too"
    # A `require` gives its own reason.
    title = (
        what
        if problem.code is Code.REFUSED
        else f"this breaks {called(broken)} of {home.header.title}: {what}"
    )
    related = (at, problem.hint or "it goes wrong here"), *problem.related
    return Diagnostic(problem.code, title, cause.at, hint, related)


class _Suspects:
    """The changes that some files make to what was there."""

    def __init__(self, ruleset: Ruleset, files: Iterable[tree.File]) -> None:
        self._ruleset = ruleset
        self._files = {file.source.name for file in files}

    def change_behind(self, broken: tree.Node, at: Span) -> _Cause | None:
        """The nearest that the faulty phrase leans on, or else the rest of its line."""
        start = at.start - at.column + 1
        line = Span(at.source, start, max(at.end, start + len(at.source.lines[at.line - 1])))
        for stretch in (at, line):
            parts = [node for node in tree.descendants(broken) if is_within(node.span, stretch)]
            for part in parts_used(self._ruleset, parts):
                for change, label in self._changes_to(part):
                    if change and change.span.source.name in self._files:
                        return _Cause(change.name.span, label)
        return None

    def _changes_to(
        self, part: tree.Node
    ) -> Iterator[tuple[tree.Named | tree.Drop | tree.Default | None, str]]:
        ruleset = self._ruleset
        word = part.text if isinstance(part, tree.Name) else None
        meaning = ruleset.meanings.get(part) if isinstance(part, tree.Name) else None
        if isinstance(meaning, tree.Definition) and meaning in ruleset.replaced:
            yield meaning, "replaced here"
        if isinstance(meaning, tree.Option):
            yield ruleset.defaults.get(meaning.name.text), "the default is changed here"
        if word and meaning is None:
            gone = (drop for old, drop in ruleset.dropped.items() if old.name.text == word)
            yield next(gone, None), "dropped here"
            for new, old in ruleset.replaced.items():
                if word in _words_of(old) - _words_of(new):
                    yield new, f"replaced here, without `{word}`"
        if isinstance(part, tree.Card | tree.PackInPlay) or word == "deck":
            for used in ruleset.packs_in_play:
                yield used, "the pack is chosen here"
                yield ruleset.packs.get(used.pack.text), "the pack is listed here"
            yield from ((ruleset.values.get(kind), "the cards are named here") for kind in ("rank", "suit"))
        is_seat = isinstance(part, tree.Number) and ruleset.types.get(part) == types.PLAYER
        if is_seat or word in ("players", "seats"):
            yield ruleset.players, "the number of players is set here"


def _words_of(definition: tree.Definition) -> set[object]:
    if isinstance(definition, tree.Kind):
        return {member.name.text for member in definition.members}
    return set(definition.values) if isinstance(definition, tree.Option) else set()


def _caller(ruleset: Ruleset, own: list[tree.File], broken: tree.Node) -> _Cause | None:
    """The first name in the author's rules that is the broken step or def, or else leads to it."""
    parts = (node for file in own for part in file.declarations for node in formal_parts(part))
    moments = {
        node.step
        for file in own
        for d in file.declarations
        for node in formal_parts(d)
        if isinstance(node, tree.Moment)
    }
    names = [node for node in parts if isinstance(node, tree.Name) and node not in moments]
    direct = (name for name in names if ruleset.meanings.get(name) is broken)
    indirect = (name for name in names if broken in parts_used(ruleset, [name]))
    found = next(direct, None) or next(indirect, None)
    return _Cause(found.span, "it is used from here") if found else None


def _importer(own: list[tree.File], home: tree.File) -> _Cause:
    used = (name for file in own for d in file.declarations if isinstance(d, tree.Use) for name in d.names)
    if name := next((name for name in used if home.source.name.endswith(f"{name.text}.cards")), None):
        return _Cause(name.span, "these rules lack something that it needs")
    return _Cause(own[-1].header.span, "the cause is among these rules")
