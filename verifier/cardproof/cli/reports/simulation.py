"""Words the statistics of a simulation."""

from collections.abc import Sequence

from cardproof.cli.reports import measures, profile
from cardproof.cli.reports.game import say_deal, say_failure, say_title
from cardproof.cli.reports.tables import percent, say_columns, say_histogram
from cardproof.cli.terminal import Styled, say
from cardproof.engine.game import Game
from cardproof.engine.simulation.statistics import Spread, Statistics
from cardproof.engine.simulation.summary import Run
from cardproof.wording.english import counted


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
    for measured in run.measures:
        measures.tell(run, measured)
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
    rows = [["finished", f"{s.finished:,}", percent(s.finished / s.games), ""]]
    for status, label in labels.items():
        if games := s.unfinished.get(status):
            rows.append([label, f"{games.games:,}", percent(games.games / s.games), f"seed {games.seed}"])
    _say_columns(["Games", "", "", ""], rows)


def _tell_wins(s: Statistics) -> None:
    rows = []
    for seat, wins in enumerate(s.wins):
        low, high = map(percent, s.win_interval(seat))
        rows.append([f"seat {seat}", f"{wins:,}", percent(wins / s.finished), f"{low} to {high}"])
    if s.draws:
        rows.append(["nobody", f"{s.draws:,}", percent(s.draws / s.finished), ""])
    _say_columns(["Wins", "games", "share", "95% interval"], rows)


def _tell_length(unit: str, spread: Spread) -> None:
    say()
    say(Styled("Length", "bold"), f", counting {unit}: {spread.mean:,.1f} on average")
    say(
        f"shortest {spread.low:,} (seed {spread.low_seed}),",
        f" longest {spread.high:,} (seed {spread.high_seed})",
        indent=2,
    )
    say_histogram(spread.histogram())


def _tell_scores(s: Statistics) -> None:
    rows = [
        [f"seat {seat}", f"{x.mean:,.1f}", f"{x.low:,}", f"{x.high:,}"] for seat, x in enumerate(s.scores)
    ]
    _say_columns(["Scores", "mean", "least", "most"], rows)
    say("all seats together:", indent=2)
    say_histogram(Spread.together(s.scores).histogram())


def _tell_rules(title: str, spreads: dict[str, Spread]) -> None:
    rows = [
        [name, percent(x.share), f"{x.mean:,.2f}", f"{x.high:,}"] if x.high else [name, "never", "", ""]
        for name, x in spreads.items()
    ]
    if rows:
        _say_columns([title, "in games", "per game", "most"], rows)


def _say_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    say()
    say_columns(header, rows)
