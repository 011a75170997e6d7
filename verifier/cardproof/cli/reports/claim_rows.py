"""What a report says of one claim, over all its tables: a mark for each, its words, and its notes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from cardproof.compare.bases import Entry, Figure, is_unreached
from cardproof.compare.table_sets import tables_in_words
from cardproof.prove.odds_wording import odds_in_words, percentage
from cardproof.prove.results import Method, Verdict

# "differs" is a claim refuted by its figure alone. Its sentence may well be true, if it gives only a bound.
Mark = Verdict | Literal["differs"]
# More different figures than this are not each given with their tables.
_MOST_SPELT_OUT = 3


def mark_of(entry: Entry) -> Mark:
    result, stated = entry.result, entry.stated
    if result.verdict != "refuted" or result.as_expected or stated is None:
        return result.verdict
    is_too_high = result.low is not None and result.low > stated
    is_too_low = result.high is not None and result.high < stated
    assert entry.claim.assertion
    is_passed = is_too_high if entry.claim.assertion.form == "max" else is_too_low
    return "differs" if entry.is_inherited or (entry.claim.doc.prose and not is_passed) else "refuted"


@dataclass(frozen=True, eq=False)
class Row:
    entries: Sequence[Entry]
    # The title of the base, if this is a variant.
    base: str
    # Whether the lines below it give the odds.
    is_in_full: bool

    @property
    def claim(self) -> str:
        return self.entries[0].result.claim

    @property
    def name(self) -> str:
        return " ".join(self.claim.split())

    @property
    def surprises(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.result.as_expected]

    @property
    def is_as_before(self) -> bool:
        """Inherited, and with nothing to tell: not even a figure that the base only asks for."""
        return all(
            entry.is_inherited
            and entry.result.as_expected
            and entry.result.verdict != "unknown"
            and (entry.result.verdict == "proved") == (entry.result.expected == "true")
            and (entry.figure is None or entry.stated is not None)
            and not _has_moved(entry)
            and len(entry.result.warnings) == len(entry.result.gaps)
            for entry in self.entries
        )

    def cell(self, players: int) -> Entry | None:
        """Of the tables with so many players, the one that most needs attention."""
        return max((e for e in self.entries if e.setup.players == players), key=urgency, default=None)

    def where(self, entries: Sequence[Entry]) -> str:
        """Empty if they are all."""
        return tables_in_words([e.result.options for e in entries], [e.result.options for e in self.entries])

    def grouped(self, describe: Callable[[Entry], str]) -> dict[str, list[Entry]]:
        groups: dict[str, list[Entry]] = {}
        for entry in self.entries:
            groups.setdefault(describe(entry), []).append(entry)
        return groups

    def words(self) -> str:
        """Where the tables' sentences differ in a word or two, those are all given: "10|8|8 cards"."""
        sentences = [entry.result.words.split() for entry in self.entries]
        if len({len(sentence) for sentence in sentences}) > 1:
            first = max(self.entries, key=urgency)
            alike = [entry for entry in self.entries if entry.result.words == first.result.words]
            return f"{first.result.words} (so {self.where(alike)})"
        return " ".join(self._by_table(words, "|") for words in zip(*sentences, strict=True))

    def notes(self) -> list[str]:
        results = [entry.result for entry in self.entries]
        notes = [*self._hidden_marks(), self._figures(), *self._history()]
        if results[0].expected != "true" and not any(entry.before for entry in self.surprises):
            notes.append(f"the file calls it {results[0].expected}" if self.surprises else "expected")
        if self.entries[0].stated is None and all(map(_has_same_figure, self.entries)):
            notes.append(f"as in {self.base}")
        if all(Method.BY_CONSTRUCTION in result.methods for result in results):
            notes.append(Method.BY_CONSTRUCTION.value)
        if any(Method.STORED_GAME in result.methods for result in results):
            notes.append(Method.STORED_GAME.value)
        return [note for note in notes if note]

    def _by_table(self, texts: Sequence[str], separator: str) -> str:
        """One for each column, in their order. If a column stands for several tables, each text once."""
        if len(set(texts)) == 1:
            return texts[0]
        *others, last = texts if self._has_column_each() else dict.fromkeys(texts)
        return separator.join([*(text.rstrip(".,;:") for text in others), last])

    def _hidden_marks(self) -> list[str]:
        """A column's mark may hold with only some of the options."""
        marks = self.grouped(mark_of)
        if len({(e.setup.players, mark_of(e)) for e in self.entries}) == len(self._columns()):
            return []
        return [f"{mark} {self.where(entries)}" for mark, entries in marks.items()]

    def _columns(self) -> set[int]:
        return {entry.setup.players for entry in self.entries}

    def _has_column_each(self) -> bool:
        return len(self._columns()) == len(self.entries)

    def _figures(self) -> str:
        is_one = len({entry.figure for entry in self.entries}) == 1
        groups = self.grouped(lambda entry: _figure_note(entry, in_full=is_one))
        told = {note: entries for note, entries in groups.items() if note}
        changes = {note: entries for note, entries in told.items() if not note.startswith("it is ")}
        if self.is_in_full and any(entry.result.fraction is not None for entry in self.entries):
            told = changes
        elif self.entries[0].stated is not None:
            told = changes or told
        has_all = all(entry.figure is not None for entry in self.entries)
        if len(told) <= (1 if has_all and self._has_column_each() else _MOST_SPELT_OUT):
            return "; ".join(f"{note} {self.where(entries)}".strip() for note, entries in told.items())
        now = self._by_table([_brief(entry.figure) for entry in self.entries], " | ")
        if not changes:
            return f"it is {now}"
        was = self._by_table([_brief(_earlier(entry)) for entry in self.entries], " | ")
        return f"was {was}, is now {now}" if self.entries[0].is_inherited else f"says {was}, but it is {now}"

    def _history(self) -> list[str]:
        def history(entry: Entry) -> str:
            before = entry.before
            if entry.result.as_expected or not entry.is_inherited:
                return ""
            if before is None:
                return f"inherited from {self.base}"
            if before.verdict == entry.result.verdict:
                return f"{before.verdict} in {self.base} too"
            if before.verdict == "proved":
                return "" if before.figure is not None else f"held in {self.base}"
            return f"was {'false' if before.verdict == 'refuted' else 'unknown'} in {self.base}"

        told = {note: entries for note, entries in self.grouped(history).items() if note}
        if len(told) == 1:
            return [*told]
        return [f"{note} {self.where(entries)}" for note, entries in told.items()]


def urgency(entry: Entry) -> tuple[bool, bool, bool]:
    result = entry.result
    is_surprise = not result.as_expected
    return is_surprise and result.verdict != "unknown", is_surprise, result.verdict != "proved"


def _has_moved(entry: Entry) -> bool:
    was = entry.before.figure if entry.before else None
    return was is not None and entry.figure is not None and was != entry.figure


def _has_same_figure(entry: Entry) -> bool:
    return entry.figure is not None and entry.before is not None and entry.before.figure == entry.figure


def _earlier(entry: Entry) -> Figure | None:
    """The base's figure, or else the file's."""
    return entry.before.figure if entry.before and entry.before.figure is not None else entry.stated


def _figure_note(entry: Entry, in_full: bool) -> str:
    result, figure = entry.result, entry.figure
    was = entry.before.figure if entry.before else None
    ends = [f"at {side} {n}" for side, n in (("least", result.low), ("most", result.high)) if n is not None]
    now = " and ".join(ends) if figure is None else _written(figure)
    if is_unreached(entry) and (earlier := _earlier(entry)) is not None:
        return f"{'says' if was is None else 'was'} {_written(earlier)}, but no game gets there"
    if was is not None and result.verdict == "unknown":
        return f"was {_written(was)}" + (f", and is now known only to be {now}" if now else "")
    if was is not None and was != figure:
        return f"was {_written(was)}" + (f", is now {now}" if now else "")
    if not now:
        return ""
    if result.verdict == "refuted" and entry.stated is not None:
        return f"says {_written(entry.stated)}, but it is {now}"
    if isinstance(figure, Fraction) and in_full:
        return f"it is {odds_in_words(figure)}"
    is_in_its_words = entry.stated is not None and str(figure) in re.findall(r"-?\d+", result.words)
    return "" if is_in_its_words else f"it is {now}"


def _written(figure: Figure) -> str:
    is_fraction = isinstance(figure, Fraction) and figure.denominator > 1
    return f"{figure} = {_brief(figure)}" if is_fraction else str(figure)


def _brief(figure: Figure | None) -> str:
    if figure is None:
        return "?"
    return percentage(figure) if isinstance(figure, Fraction) else str(figure)
