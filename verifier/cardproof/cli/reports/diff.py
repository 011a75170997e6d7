"""Words what `diff` found. The two sides are called A and B."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from cardproof.cli.reports.game import table_name
from cardproof.cli.terminal import Styled, say, tell
from cardproof.compare.lockstep import Parting, Search
from cardproof.compare.pairs import Comparison, VerdictPair
from cardproof.compare.sameness import Finding, Sameness
from cardproof.engine.game import Game
from cardproof.engine.narration.narrator import Line, narrate
from cardproof.engine.narration.story import ending
from cardproof.engine.saved import written_shuffles
from cardproof.ir.setup import written
from cardproof.prove.results import Result
from cardproof.wording import english

_SIDES = "AB"
_SHARED_LINES, _OWN_LINES, _MOVES_LISTED = 40, 12, 12
_FINDINGS: dict[Finding, str] = {
    "same program": "Proved the same with {players}: the two come to the same program.",
    "complete search": "Proved the same with {players}, by a complete search of {positions}.\n"
    "Every game has the same moves, scores and result in both. What players see was not compared.",
    "too large": "No proof with {players}: too many positions to search. --positions N allows more.",
    "other luck": "No proof with {players}: the two do not always shuffle or draw the same things.",
}
_COLOURS = {"added": "green", "removed": "red", "changed": "yellow", "reworded": "dim"}


def say_rules(comparison: Comparison) -> None:
    for side, ruleset in zip(_SIDES, comparison.rulesets, strict=True):
        say(Styled(f"{side}  {ruleset.title}", "bold"))
    _heading("Rules")
    for name, (first, second) in comparison.option_changes.items():
        say(
            Styled("set       ", "yellow"), f"{name}: {written(first)} in A, {written(second)} in B", indent=2
        )
    width = max((len(rule.rule) for rule in comparison.rules), default=0)
    for rule in comparison.rules:
        change = Styled(f"{rule.change:10}", _COLOURS[rule.change])
        say(
            change,
            f"{rule.rule:{width}}  ",
            Styled(f"{Path(rule.at.source.name).name}:{rule.at.line}", "dim"),
            indent=2,
        )
    for players, only in comparison.lone_tables.items():
        say(f"Only {_SIDES[only]} can be played by {players}.", indent=2)
    if not (comparison.rules or comparison.option_changes):
        say("No rule or option is written differently.", indent=2)


def say_play(found: Search, sameness: list[Sameness]) -> None:
    _heading("Play")
    if found.parting:
        _say_parting(found.parting)
        return
    by_finding: dict[Finding, list[Sameness]] = defaultdict(list)
    for table in sameness:
        by_finding[table.finding].append(table)
    for finding, tables in by_finding.items():
        sizes = ", ".join(str(table.players) for table in tables)
        players = "1 player" if sizes == "1" else f"{sizes} players"
        positions = english.counted(sum(table.positions for table in tables), "position")
        say(_FINDINGS[finding].format(players=players, positions=positions), indent=2)
    if not all(table.is_proved for table in sameness):
        cut = f", {found.unfinished:,} of them cut short" if found.unfinished else ""
        sizes = ", ".join(map(str, sorted(found.players)))
        say(
            f"No difference was found in {english.counted(found.games, 'game')}{cut} "
            f"({english.counted(found.decisions, 'decision')}; players: {sizes}).\n"
            "The rules may still differ in a game that was not tried. --games N tries more.",
            indent=2,
        )


def _say_parting(parting: Parting) -> None:
    stories = [_story(game) for game in parting.games]
    shared = _shared(stories)
    if parting.kind == "scores":
        _drop_common_end(stories, shared)
    what = {
        "moves": "different moves are offered",
        "scores": "the scores differ",
        "result": "the results differ",
    }
    players = parting.games[0].program.players
    when = f"after {english.counted(parting.moves, 'move')}" if parting.moves else "before any choice"
    say(f"With {english.counted(players, 'player')}, {what[parting.kind]} {when}:", indent=2)
    tell(stories[0][: shared[0]], indent=4, most=_SHARED_LINES)
    for side, (game, other) in enumerate((parting.games, parting.games[::-1])):
        say(Styled(f"In {_SIDES[side]}", "bold"), f" ({table_name(game.program.setup)})", indent=2)
        tell(stories[side][shared[side] :], indent=4, most=_OWN_LINES)
        say(Styled(_standing(parting, game, other), "bold"), indent=4)


def say_claims(players: int, pairs: list[VerdictPair]) -> None:
    _heading(f"Claims, with {english.counted(players, 'player')}")
    changed = [pair for pair in pairs if pair.has_changed]
    width = max((len(pair.claim) for pair in changed), default=0)
    for pair in changed:
        say(f"{pair.claim:{width}}  {_verdict(pair.first)} in A, {_verdict(pair.second)} in B", indent=2)
    same = [pair for pair in pairs if not pair.has_changed]
    unknown = [pair.claim for pair in same if pair.first and pair.first.verdict == "unknown"]
    if len(same) > len(unknown):
        say(f"The verdict is the same for {english.counted(len(same) - len(unknown), 'claim')}.", indent=2)
    if unknown:
        say(f"Unknown in both: {', '.join(unknown)}.", indent=2)
    results = (result for pair in pairs for result in (pair.first, pair.second) if result)
    if any(result.lack and result.lack.is_out_of_time for result in results):
        say("Some are unknown for lack of time; try a larger --timeout.", indent=2)


def described(
    comparison: Comparison, found: Search, sameness: list[Sameness], pairs: list[VerdictPair] | None
) -> dict[str, object]:
    parting = found.parting
    return {
        "rules": [{"change": r.change, "rule": r.rule, "at": str(r.at)} for r in comparison.rules],
        "options": comparison.option_changes,
        "players_only_in": {
            side: [n for n, s in comparison.lone_tables.items() if _SIDES[s] == side] for side in _SIDES
        },
        "searched": {
            "games": found.games,
            "decisions": found.decisions,
            "unfinished": found.unfinished,
            "players": sorted(found.players),
        },
        "sameness": [
            {"players": s.players, "proved": s.is_proved, "finding": s.finding, "positions": s.positions}
            for s in sameness
        ],
        "difference": parting
        and {
            "kind": parting.kind,
            "moves": parting.games[0].record.decisions,
            **{side: _state(game) for side, game in zip(_SIDES, parting.games, strict=True)},
        },
        "claims": pairs
        and [
            {"claim": pair.claim, "A": _decided(pair.first), "B": _decided(pair.second)}
            for pair in pairs
            if pair.has_changed
        ],
    }


def _state(game: Game) -> dict[str, object]:
    return {
        "options": game.program.setup.options,
        "shuffles": written_shuffles(game.program.setup.pack, game.record),
        "draws": game.record.draws,
        "status": game.status,
        "player": game.player,
        "legal": game.legal_moves,
        "winners": game.winners,
        "scores": game.scores,
    }


def _decided(result: Result | None) -> dict[str, object] | None:
    if result is None:
        return None
    odds = {} if result.fraction is None else {"fraction": str(result.fraction)}
    return {"verdict": result.verdict, "value": result.value, **odds}


def _verdict(result: Result | None) -> str:
    if result is None:
        return "not made"
    figure = result.fraction if result.value is None else result.value
    return result.verdict + ("" if figure is None else f" ({figure})")


def _heading(text: str) -> None:
    say()
    say(Styled(text, "bold underline"))


def _story(game: Game) -> list[Line]:
    record = game.record
    again = Game(game.program, game.seed, record.shuffles, game.max_steps, draws=record.draws)
    for move in record.decisions:
        again.play(move)
    lines = narrate(game.program, again.machine.events or [])
    while lines and lines[-1].kind == "step":
        lines.pop()
    return lines


def _shared(stories: list[list[Line]]) -> list[int]:
    """For each story, how many of its lines tell the same as the other's. Headings may differ."""
    told = [[(at, line.text) for at, line in enumerate(story) if line.kind != "step"] for story in stories]
    agreed = list(takewhile(lambda pair: pair[0][1] == pair[1][1], zip(*told, strict=False)))
    return [at + 1 for at, _ in agreed[-1]] if agreed else [0, 0]


def _drop_common_end(stories: list[list[Line]], shared: list[int]) -> None:
    """Scores are compared at the next choice, which may come only after a new deal."""
    while (
        all(len(s) > n for s, n in zip(stories, shared, strict=True))
        and len({s[-1].text for s in stories}) == 1
    ):
        for story in stories:
            story.pop()


def _standing(parting: Parting, game: Game, other: Game) -> str:
    if parting.kind == "scores":
        return f"Scores: {', '.join(map(str, game.scores or ()))}."
    if game.status != "playing":
        return ending(game)
    others = set(other.legal_moves) if other.player == game.player else set()
    only = [move for move in game.legal_moves if move not in others]
    verb = "can also" if only and len(only) < len(game.legal_moves) else "can" if only else "can only"
    moves = only or game.legal_moves
    more = f" and {len(moves) - _MOVES_LISTED:,} more" if len(moves) > _MOVES_LISTED else ""
    return f"Seat {game.player} {verb}: {', '.join(moves[:_MOVES_LISTED])}{more}."
