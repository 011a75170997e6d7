"""What a report tells below a claim's line: reasons, warnings, and the game that shows it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from cardproof.cli.reports.claim_rows import Row, mark_of, urgency
from cardproof.cli.reports.exhibits import show_exhibit
from cardproof.cli.reports.leaks import show_leak
from cardproof.cli.reports.margins import MARGIN, say_wrapped
from cardproof.cli.terminal import Styled, quoted, say
from cardproof.cli.verify_files import Files
from cardproof.compare.bases import Entry, is_unreached
from cardproof.compare.table_sets import tables_in_words
from cardproof.ir.lower import lower
from cardproof.prove.exhibits import told
from cardproof.prove.odds_wording import estimate_in_words, odds_in_words
from cardproof.wording import english

# Lines of a game: the most for one, the most for all of a report's surprises, and the least for each.
_WHOLE_STORY, _ALL_STORIES, _SHORTEST_STORY = 40, 80, 10


class Details:
    """A claim that is `asked` for is a question, and is told in full."""

    def __init__(
        self, files: Mapping[Entry, Files], is_verbose: bool, is_asked: bool, surprising: Sequence[Row]
    ) -> None:
        self._files, self._is_verbose, self._is_in_full = files, is_verbose, is_verbose or is_asked
        stories = sum(any(map(_has_story, row.surprises)) for row in surprising)
        share = _WHOLE_STORY if is_verbose else _ALL_STORIES // max(stories, 1)
        self._most_lines = max(min(share, _WHOLE_STORY), _SHORTEST_STORY)

    def has_room(self, row: Row) -> bool:
        """Whether its line may run on to a second."""
        return self._is_in_full or bool(row.surprises)

    def tells_of(self, row: Row) -> bool:
        """Whether a surprise has lines below its own."""
        return any(map(self._has_more, row.surprises))

    def show(self, row: Row) -> None:
        if self._is_verbose:
            for entry in row.entries:
                result, table = entry.result, row.where([entry])
                how = f"{result.verdict}: {result.method}, {result.seconds:.1f} s"
                say_wrapped(_sentence(table, how) if table else how, "dim")
                self._show_entry(entry, "")
        else:
            entries = row.entries if self._is_in_full else row.surprises or _inherited_leaks(row)
            self._show_odds(row)
            for verdict in ("refuted", "proved", "unknown"):
                if alike := [e for e in entries if e.result.verdict == verdict and self._has_more(e)]:
                    chosen = min(alike, key=_length)
                    self._show_entry(chosen, row.where([chosen]))
        self._show_remarks(row)

    def shared_gaps(self, entries: Sequence[Entry]) -> list[str]:
        gaps = Counter(gap for entry in entries for gap in entry.result.gaps)
        tables = list({tuple(e.result.options.items()): e.result.options for e in entries}.values())
        warnings = []
        for gap, count in gaps.items():
            chosen = [entry.result.options for entry in entries if gap in entry.result.gaps]
            where = tables_in_words(chosen, tables)
            subject = "each proof above" if count > 1 else "the proof above"
            warnings.append(_sentence(where, gap.warning(subject)))
        return warnings

    def _show_odds(self, row: Row) -> None:
        odds = row.grouped(lambda e: "" if e.result.fraction is None else odds_in_words(e.result.fraction))
        for words, entries in odds.items():
            if words and self._is_in_full:
                say_wrapped(_sentence(row.where(entries), f"the chance is {words}."))

    def _has_more(self, entry: Entry) -> bool:
        return bool(_reason(entry) or self._game_to_tell(entry) or self._replay(entry))

    def _game_to_tell(self, entry: Entry) -> bool:
        assert entry.claim.assertion
        is_answer = self._is_verbose or entry.claim.assertion.form == "possible"
        return _has_story(entry) or (entry.result.exhibit is not None and is_answer)

    def _replay(self, entry: Entry) -> str:
        game = self._files[entry].game
        is_wanted = self._is_in_full or self._game_to_tell(entry)
        return f"cardproof replay {quoted(game)}" if game and is_wanted else ""

    def _show_entry(self, entry: Entry, table: str) -> None:
        result = entry.result
        if table:
            say_wrapped(f"{english.capitalised(table)}:")
        if self._is_verbose and result.fraction is not None:
            say_wrapped(f"The chance is {odds_in_words(result.fraction)}.")
        elif self._is_verbose and result.value is not None:
            say_wrapped(f"It is {result.value}.")
        # What an unknown lacks is easier to take in a sentence at a time.
        for sentence in _reason(entry):
            say_wrapped(sentence)
        if result.estimate:
            say_wrapped(estimate_in_words(result.estimate))
            say_wrapped("For more games or other bots, see `cardproof simulate --measure`.", "dim")
        if self._is_verbose and result.lack and result.lack.at:
            say_wrapped(f"Tried: {', '.join(result.lack.tried)}.", "dim")
        if (shown := result.exhibit) and self._game_to_tell(entry):
            is_told = shown.lines is not None
            show_exhibit(shown if is_told else told(lower(entry.setup), shown), self._most_lines)
        if result.leak:
            show_leak(result.leak, self._files[entry])
        elif command := self._replay(entry):
            # Never wrapped, so that it can be copied.
            words = "To see it all" if self._game_to_tell(entry) else "To see such a game"
            say(Styled(f"{words}: {command}", "dim"), indent=MARGIN)

    def _show_remarks(self, row: Row) -> None:
        for note, entries in row.grouped(lambda entry: entry.result.note).items():
            if note and self.has_room(row):
                say_wrapped(_sentence(row.where(entries), note))
        own: dict[str, list[Entry]] = {}
        for entry in sorted(row.entries, key=urgency, reverse=True):
            shared = [gap.warning() for gap in entry.result.gaps]
            for warning in (warning for warning in entry.result.warnings if warning not in shared):
                own.setdefault(warning, []).append(entry)
        for warning, entries in own.items():
            say_wrapped(f"warning: {_sentence(row.where(entries), warning)}", "yellow")


def _inherited_leaks(row: Row) -> list[Entry]:
    """They fail no variant, but its author wants to know."""
    aside = (entry for entry in row.entries if entry.result.is_aside)
    return [e for e in aside if e.claim.assertion and e.claim.assertion.form == "keeps_secrets"]


def _has_story(entry: Entry) -> bool:
    """A figure that has changed speaks for itself."""
    result = entry.result
    if result.verdict != "refuted" or result.exhibit is None:
        return False
    if result.exhibit.loop:
        return True
    return not result.reason and mark_of(entry) != "differs"


def _reason(entry: Entry) -> tuple[str, ...]:
    """The claim's line gives the figure that refutes it, or what is known of that."""
    result = entry.result
    has_bounds = result.verdict == "refuted" and (result.low, result.high) != (None, None)
    is_said = entry.figure is not None or has_bounds or (is_unreached(entry) and entry.stated is not None)
    return () if is_said else result.sentences


def _length(entry: Entry) -> int:
    if entry.result.leak:
        return len(entry.result.leak.lead_up)
    return entry.result.exhibit.events if entry.result.exhibit else 0


def _sentence(where: str, text: str) -> str:
    whole = f"{where}, {text[0].lower()}{text[1:]}" if where else text
    return english.capitalised(whole)
