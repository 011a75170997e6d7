"""Offers `verify --accept`, and shows what it has written and what it has left to the author."""

from collections.abc import Mapping, Sequence

from cardproof.check.imports import is_bundled
from cardproof.check.ruleset import Ruleset
from cardproof.cli.reports.margins import place, say_wrapped
from cardproof.cli.terminal import Styled, quoted, say
from cardproof.compare.bases import Entry
from cardproof.compare.restating import prose
from cardproof.compare.restating.claims import is_broken, is_changed
from cardproof.compare.restating.draft import Draft
from cardproof.compare.table_sets import tables_in_words
from cardproof.engine.examples import Difference
from cardproof.syntax import tree

_MARGIN = 2


def show_offer(entries: Sequence[Entry]) -> None:
    """After a report, for each variant that has changed an inherited claim and can be brought up to date."""
    broken = {entry.setup.ruleset for entry in entries if is_broken(entry)}
    for ruleset in dict.fromkeys(entry.setup.ruleset for entry in entries if is_changed(entry)):
        if ruleset not in broken:
            offer(ruleset)


def offer(ruleset: Ruleset) -> None:
    """Unless the variant is bundled, or needs others named beside it."""
    file = ruleset.roots[-1].source
    is_alone = all(root.header.kind == "game" for root in ruleset.roots[:-1])
    if is_alone and not is_bundled(file):
        say(f"If the changes are meant: cardproof verify {quoted(file.name)} --accept")


def show(
    draft: Draft, ruleset: Ruleset, entries: Sequence[Entry], failing: Mapping[tree.Example, Difference]
) -> None:
    say()
    if broken := dict.fromkeys(entry.result.claim for entry in entries if is_broken(entry)):
        why = "A stuck player, a fault or a missing result is never accepted"
        say_wrapped(f"Nothing was written. {why}: mend {', '.join(broken)} first.", "bold red", margin=0)
        return
    if draft.changes:
        say(Styled(f"Added to {draft.file.path}:", "bold"))
        say()
        for line in draft.text.splitlines():
            say(Styled(line, "dim" if line.startswith("#") else "green"), indent=_MARGIN if line else 0)
        say()
    else:
        say(Styled(f"Nothing to add to {draft.file.path}.", "bold"))
    outdated = {figure for change in draft.changes.values() for figure in change.outdated}
    for figure, at in prose.mentions(ruleset, sorted(outdated)):
        say_wrapped(f"warning: this prose still speaks of {figure}; is it true?", "yellow", place(at), 0)
        say_wrapped(at.text.strip('"'), "dim", margin=_MARGIN)
    left = _left(draft, entries)
    left += [f'the example "{example.name.text}": {found.message}' for example, found in failing.items()]
    if left:
        say(Styled("Left for you:", "bold"))
    elif draft.changes:
        say(Styled("Every claim and example now comes out as the file says.", "bold"))
    for line in left:
        say_wrapped(line, margin=_MARGIN)


def _left(draft: Draft, entries: Sequence[Entry]) -> list[str]:
    surprises: dict[tree.Claim, list[Entry]] = {}
    for entry in (entry for entry in entries if not entry.result.as_expected):
        surprises.setdefault(entry.claim, []).append(entry)
    lines = []
    for claim, own in surprises.items():
        if unknown := [entry.result for entry in own if entry.result.verdict == "unknown"]:
            tried = [entry.result.options for entry in entries if entry.claim == claim]
            tables = tables_in_words([result.options for result in unknown], tried)
            why = f"it is unknown{f' {tables}' if tables else ''}, and only a verdict is accepted"
            if any(result.lack and result.lack.is_out_of_time for result in unknown):
                why += "; try a larger --timeout"
        elif claim.span.source.name == str(draft.file.path):
            why = f"it is your own, at {place(claim.span)}"
        else:
            why = "it comes out that way without this variant too"
        lines.append(f"{claim.name.text}: {why}")
    return lines


def changes_json(draft: Draft) -> list[object]:
    return [
        {"file": str(draft.file.path), change.keyword: change.name, "text": change.text}
        for change in draft.changes.values()
    ]
