"""What `verify` last said of a file's claims, as a label for each. Nothing here speaks the protocol."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from cardproof.ir.setup import written
from cardproof.lsp.analysis import Analysis
from cardproof.prove import last_verdicts
from cardproof.prove.last_verdicts import LastVerdict
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

_STALE = "stale: "
_MOST_NAMED = 3


class Label(NamedTuple):
    """`line` is the one that it stands beside."""

    line: Span
    text: str


def labels(analysis: Analysis) -> Iterator[Label]:
    """The claims that have no line in this file are summed up beside its title."""
    by_claim = _by_claim(analysis)
    for declaration in analysis.declarations:
        claim = declaration.definition if isinstance(declaration, tree.Replace) else declaration
        if isinstance(claim, tree.Claim) and (own := by_claim.pop(claim.name.text, None)):
            yield Label(_line_of(claim.name.span), _marked(_verdicts(own), own, analysis))
    others = {name: own for name, own in by_claim.items() if _is_inherited(name, analysis)}
    header = next((line for line in analysis.declarations if isinstance(line, tree.Header)), None)
    if header and others:
        every = [entry for own in others.values() for entry in own]
        yield Label(_line_of(header.span), _marked(_summary(others), every, analysis))


def last_verdict(analysis: Analysis, claim: tree.Claim) -> str | None:
    own = _by_claim(analysis).get(claim.name.text)
    return _marked(_verdicts(own), own, analysis) if own else None


def _by_claim(analysis: Analysis) -> dict[str, list[LastVerdict]]:
    found = defaultdict(list)
    for entry in last_verdicts.read(last_verdicts.notes_path(Path(analysis.source.name))):
        found[entry.claim].append(entry)
    return found


def _is_inherited(claim: str, analysis: Analysis) -> bool:
    return analysis.ruleset is not None and claim in analysis.ruleset.claims


def _marked(text: str, entries: Iterable[LastVerdict], analysis: Analysis) -> str:
    texts = analysis.ruleset and last_verdicts.texts_digest(analysis.ruleset)
    return text if all(entry.texts == texts for entry in entries) else _STALE + text


def _verdicts(entries: list[LastVerdict]) -> str:
    """Such as "refuted with 4 players, not as claimed; proved with 2, 3 players". Surprises come first."""
    tables: dict[tuple[str, bool, str], list[int]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (entry.as_expected, entry.players)):
        verdict = entry.verdict if entry.figure is None else f"{entry.verdict} ({entry.figure})"
        settings = "".join(f", {name} = {written(value)}" for name, value in entry.changed.items())
        tables[verdict, entry.as_expected, settings].append(entry.players)
    return "; ".join(
        f"{verdict} with {_players(sizes)}{settings}{_note(verdict, as_expected)}"
        for (verdict, as_expected, settings), sizes in tables.items()
    )


def _players(sizes: list[int]) -> str:
    return "1 player" if sizes == [1] else f"{', '.join(map(str, sizes))} players"


def _note(verdict: str, as_expected: bool) -> str:
    if as_expected:
        return "" if verdict.startswith("proved") else ", as expected"
    return "" if verdict.startswith("unknown") else ", not as claimed"


def _summary(claims: dict[str, list[LastVerdict]]) -> str:
    surprises = {
        name: " and ".join(verdicts)
        for name, own in claims.items()
        if (verdicts := sorted({entry.verdict for entry in own if not entry.as_expected}))
    }
    parts = [f"{name} {verdict}" for name, verdict in surprises.items()][:_MOST_NAMED]
    if len(surprises) > len(parts):
        parts.append(f"{len(surprises) - len(parts)} more not as claimed")
    if rest := len(claims) - len(surprises):
        parts.append(f"{rest} other {'claim' if rest == 1 else 'claims'} as expected")
    return "; ".join(parts)


def _line_of(span: Span) -> Span:
    start = span.start - span.column + 1
    return Span(span.source, start, start + len(span.source.lines[span.line - 1]))
