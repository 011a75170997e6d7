"""Words the statistics of a simulation, for a person or as JSON."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from cardproof.cli.reports import profile
from cardproof.cli.reports.game import say_deal, say_failure, say_title
from cardproof.cli.terminal import Styled, say
from cardproof.engine.game import Game
from cardproof.engine.narration.phrases import counted
from cardproof.engine.simulation.profile import Profile
from cardproof.engine.simulation.statistics import Spread, Statistics
from cardproof.engine.stepping.bots import BotName
from cardproof.ir import program as ir

_BAR_WIDTH = 40


@dataclass(frozen=True)
class Run:
    program: ir.Program
    statistics: Statistics
    seed: int
    bot: BotName
    max_steps: int
    seconds: float
    deal: str | None = None
    # Whether `run` plays the same game from the same seed.
    keeps_seeds: bool = True
    profile: Profile | None = None


def summary(run: Run) -> dict[str, object]:
    s = run.statistics
    return {
        "games": s.games,
        "finished": s.finished,
        "loops": s.loops,
        "stopped": s.stopped,
        "failed": s.failed,
        "wins": s.wins,
        "win_intervals": [s.win_interval(seat) for seat in range(len(s.wins))],
        "draws": s.draws,
        "seconds": round(run.seconds, 3),
        "seed": run.seed,
        "bot": run.bot,
        "engine": s.engine,
        "options": run.program.setup.options,
        "deal": run.deal,
        "unfinished_seeds": {status: games.seed for status, games in sorted(s.unfinished.items())},
        "length": s.length,
        "moves": _figures(s.moves),
        "times": {step: _figures(spread) for step, spread in s.times.items()},
        "duties": {duty: _figures(spread) for duty, spread in s.duties.items()},
        "scores": [_figures(spread) for spread in s.scores] or None,
        **({"time": profile.summary(run.program, run.profile)} if run.profile else {}),
    }


def _figures(spread: Spread) -> dict[str, object]:
    names = ("mean", "min", "max", "min_seed", "max_seed", "share", "histogram")
    if not spread.count:
        return dict.fromkeys(names)
    extremes = spread.low, spread.high, spread.low_seed, spread.high_seed
    return dict(zip(names, (spread.mean, *extremes, spread.share, spread.histogram()), strict=True))


def tell(run: Run) -> None:
    s = run.statistics
    say_title(run.program.setup, f"{counted(s.games, 'game')} by {run.bot} bots, seed {run.seed}")
    say_deal(run.deal)
    _tell_endings(run)
    if s.finished:
        _tell_wins(s)
        if s.length:
            _tell_length(f"`{s.length}`", s.times[s.length])
        elif s.moves.high:
            _tell_length("moves", s.moves)
        if any(spread.low or spread.high for spread in s.scores):
            _tell_scores(s)
        _tell_rules("Steps and actions", s.times)
        _tell_rules("Duties that narrowed a choice", s.duties)
    if run.profile:
        profile.tell(run.program, run.profile)
    say()
    if run.keeps_seeds:
        advice = "To see a game, give `cardproof run` its seed and the same flags."
    else:
        advice = "This deal leaves a choice of cards, so these seeds give other games in `cardproof run`."
    say(Styled(f"{run.seconds:.1f} s. {advice}", "dim"))


def tell_failure(run: Run) -> None:
    first = run.statistics.unfinished["failed"]
    game = Game(run.program, first.seed, max_steps=run.max_steps, record_events=False)
    game.play_out(run.bot)
    say(f"The rules broke down in {counted(first.games, 'game')}, first with seed {first.seed}:", stderr=True)
    say_failure(game)


def _tell_endings(run: Run) -> None:
    s = run.statistics
    labels = {
        "loops": "loop for ever",
        "stopped": f"stopped at {counted(run.max_steps, 'step')}",
        "failed": "broke down",
    }
    rows = [["finished", f"{s.finished:,}", _percent(s.finished / s.games), ""]]
    for status, label in labels.items():
        if games := s.unfinished.get(status):
            rows.append([label, f"{games.games:,}", _percent(games.games / s.games), f"seed {games.seed}"])
    _say_columns(["Games", "", "", ""], rows)


def _tell_wins(s: Statistics) -> None:
    rows = []
    for seat, wins in enumerate(s.wins):
        low, high = map(_percent, s.win_interval(seat))
        rows.append([f"seat {seat}", f"{wins:,}", _percent(wins / s.finished), f"{low} to {high}"])
    if s.draws:
        rows.append(["nobody", f"{s.draws:,}", _percent(s.draws / s.finished), ""])
    _say_columns(["Wins", "games", "share", "95% interval"], rows)


def _tell_length(unit: str, spread: Spread) -> None:
    say()
    say(Styled("Length", "bold"), f", counting {unit}: {spread.mean:,.1f} on average")
    say(
        f"shortest {spread.low:,} (seed {spread.low_seed}),",
        f" longest {spread.high:,} (seed {spread.high_seed})",
        indent=2,
    )
    _tell_histogram(spread)


def _tell_scores(s: Statistics) -> None:
    rows = [
        [f"seat {seat}", f"{x.mean:,.1f}", f"{x.low:,}", f"{x.high:,}"] for seat, x in enumerate(s.scores)
    ]
    _say_columns(["Scores", "mean", "least", "most"], rows)
    say("all seats together:", indent=2)
    _tell_histogram(Spread.together(s.scores))


def _tell_rules(title: str, spreads: dict[str, Spread]) -> None:
    rows = [
        [name, _percent(x.share), f"{x.mean:,.2f}", f"{x.high:,}"] if x.high else [name, "never", "", ""]
        for name, x in spreads.items()
    ]
    if rows:
        _say_columns([title, "in games", "per game", "most"], rows)


def _tell_histogram(spread: Spread) -> None:
    bars = spread.histogram()
    if len(bars) > 1:
        tallest = max(games for _, _, games in bars)
        block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
        labels = [f"{first:,}" if first == last else f"{first:,} to {last:,}" for first, last, _ in bars]
        for label, (_, _, games) in zip(labels, bars, strict=True):
            bar = Styled(block * round(_BAR_WIDTH * games / tallest), "cyan")
            say(f"{label:>{max(map(len, labels))}} {_percent(games / spread.count):>7} ", bar, indent=2)


def _say_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    rows = [header, *([f"  {name}", *rest] for name, *rest in rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    say()
    for row in rows:
        cells = [
            row[0].ljust(widths[0]),
            *(cell.rjust(n) for cell, n in zip(row[1:], widths[1:], strict=True)),
        ]
        say(Styled("  ".join(cells).rstrip(), "bold" if row is header else ""))


def _percent(share: float) -> str:
    """Only none is 0% and only all is 100%."""
    if 0 < share < 0.00005 or 0.99995 <= share < 1:
        return "<0.01%" if share < 0.5 else ">99.99%"
    return f"{share:.2%}"
