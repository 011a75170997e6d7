"""Restates an inherited claim as it has come out: with its new figure, for fewer tables, or the other way."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from cardproof.compare.bases import Entry, Figure, is_unreached
from cardproof.compare.restating import prose
from cardproof.compare.restating.changes import INDENT, Change, comment, dropped
from cardproof.compare.table_sets import tables_as_condition, tables_in_words
from cardproof.syntax import tree

# A game that fails one of these cannot be played, whatever its author has meant.
ESSENTIAL = ("never_stuck", "no_errors", "has_outcome")


def is_broken(entry: Entry) -> bool:
    assert entry.claim.assertion
    result = entry.result
    return entry.claim.assertion.form in ESSENTIAL and result.verdict == "refuted" and not result.as_expected


def is_changed(entry: Entry) -> bool:
    result = entry.result
    is_otherwise = not result.as_expected and result.verdict != "unknown"
    return entry.is_inherited and is_otherwise and not _is_so_in_base(entry)


def restated(entries: Sequence[Entry]) -> Change | None:
    """From one claim's verdicts. None if the variant has changed nothing, or not all is known of that."""
    surprises = [entry for entry in entries if not entry.result.as_expected]
    if not surprises or any(e.result.verdict == "unknown" or is_broken(e) for e in surprises):
        return None
    if any(_is_so_in_base(entry) for entry in surprises):
        return None
    claim = entries[0].claim
    assert claim.assertion
    if claim.expectation == "true" and entries[0].stated is not None:
        return _with_new_figure(entries)
    if kept := [entry for entry in entries if entry.result.as_expected]:
        why = f"It comes out otherwise {_in_words(surprises, entries)}."
        return _replacing(claim, why, claim.expectation, _when(kept, entries), prose.statement(claim))
    telling = [entry for entry in entries if _says_something(entry)]
    if not telling:
        return dropped(claim, "No game was seen to get to where this is looked at.")
    proved = [entry for entry in telling if entry.result.verdict == "proved"]
    why = "These rules make it true." if proved else "These rules make it false."
    when = _when(proved or telling, entries)
    return _replacing(claim, why, "true" if proved else "false", when, prose.statement(claim))


def _is_so_in_base(entry: Entry) -> bool:
    before = entry.before
    return before is not None and (before.verdict, before.figure) == (entry.result.verdict, entry.figure)


def _says_something(entry: Entry) -> bool:
    """Not if no game is known to get to where the claim is looked at."""
    result = entry.result
    if is_unreached(entry):
        return False
    # Beside that, it is warned only of games that break off, and of an open claim that is settled.
    return len(result.warnings) <= len(result.gaps) + int(result.expected == "open")


def _with_new_figure(entries: Sequence[Entry]) -> Change:
    claim = entries[0].claim
    assertion = claim.assertion
    assert assertion
    stated = {entry.stated for entry in entries if entry.stated is not None}
    old = frozenset(str(entry.stated) for entry in entries if not entry.result.as_expected)
    was = f"It was {' or '.join(sorted(old))}"
    known = [entry for entry in entries if entry.figure is not None]
    if not known:
        is_gone = all(map(is_unreached, entries))
        why = "no game gets to where it is looked at now" if is_gone else "no new figure was found"
        return replace(dropped(claim, f"{was}, and {why}."), outdated=old)
    if assertion.figure:
        figure = _by_table(known, lambda odds: Fraction(odds).numerator, is_factor=True)
        whole = _by_table(known, lambda odds: Fraction(odds).denominator, is_factor=True)
        text = _up_to(assertion, "is", assertion.figure.numerator) + (
            figure if whole == "1" else f"{figure}/{whole}"
        )
        words = prose.of_event(claim)
    else:
        assert assertion.expected
        figure = _by_table(known, int, is_factor=False)
        text = _up_to(assertion, "==", assertion.expected) + figure
        words = prose.with_figure(claim, {int(one) for one in stated}, figure)
    return replace(_replacing(claim, f"{was}.", "true", _when(known, entries), words, text), outdated=old)


def _up_to(assertion: tree.Assertion, sign: str, figure: tree.Node) -> str:
    """The claim's text, as far as the `sign` before its figure. A bracket may stand between the two."""
    text = assertion.span.source.text[assertion.span.start : figure.span.start]
    return f"{text[: text.rindex(sign)]}{sign} "


def _by_table(entries: Sequence[Entry], part: Callable[[Figure], int], is_factor: bool) -> str:
    """A constant that has each table's value. The commonest needs no condition."""
    groups: dict[int, list[Entry]] = {}
    for entry in entries:
        assert entry.figure is not None
        groups.setdefault(part(entry.figure), []).append(entry)
    *cases, usual = sorted(groups, key=lambda value: len(groups[value]))
    left, text = [*entries], ""
    for value in cases:
        text += f"{value} if {_condition(groups[value], left)} else "
        left = [entry for entry in left if entry not in groups[value]]
    return f"({text}{usual})" if cases and is_factor else f"{text}{usual}"


def _condition(chosen: Sequence[Entry], among: Sequence[Entry]) -> str:
    return tables_as_condition([e.result.options for e in chosen], [e.result.options for e in among])


def _in_words(chosen: Sequence[Entry], among: Sequence[Entry]) -> str:
    return tables_in_words([e.result.options for e in chosen], [e.result.options for e in among])


def _when(kept: Sequence[Entry], entries: Sequence[Entry]) -> str:
    """A replacement does not keep the `when`, so that is written out again."""
    earlier = entries[0].claim.when
    parts = [part for part in (earlier and earlier.span.text, _condition(kept, entries)) if part]
    if len(parts) == 1:
        return parts[0]
    return " and ".join(f"({part})" if {"or", "if"} & {*part.split()} else part for part in parts)


def _replacing(
    claim: tree.Claim, why: str, expectation: str, when: str, words: str | None, text: str | None = None
) -> Change:
    """Without a `text` of its own, and with prose, it keeps the statement that it replaces."""
    assert claim.assertion
    word = "" if expectation == "true" else f"{expectation} "
    lines = [f"replace {word}claim {claim.name.text}{f' when {when}' if when else ''}:"]
    if words:
        # A quote at the end would run into the three that close the prose.
        gap = " " if words.endswith('"') else ""
        lines.append(f'{INDENT}"""{words}{gap}"""')
    if text or not words:
        lines.append(INDENT + (text or claim.assertion.span.text))
    return Change("claim", claim.name.text, comment(why) + "\n".join(lines) + "\n", claim.name.text)
