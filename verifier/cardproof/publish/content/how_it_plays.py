"""What many games between bots look like."""

from collections.abc import Iterator

from cardproof.engine.simulation.batches import simulate
from cardproof.engine.simulation.statistics import Spread
from cardproof.engine.simulation.statistics import Statistics as Simulation
from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.publish.content import fairness, wording
from cardproof.publish.content.remembered import remembered
from cardproof.publish.content.rulebook import Bar, Chart, Statistics
from cardproof.publish.content.tables import When
from cardproof.wording import english
from cardproof.wording.lexicon import Lexicon

# As many games are played as the work allows, so the same rules always give the same page.
_GAMES = (2_000, 5_000, 10_000, 20_000, 50_000, 100_000)
# In runs of a step, for the usual table and for any other. A move costs about as much as ten of those.
_WORK, _LESSER_WORK, _MOVE = 120_000_000, 60_000_000, 10
# Keep the page quick to build where games run on and on, or each move takes very long.
_MOST_STEPS = 20_000
_MOST_SECONDS = 30.0


def statistics(setup: Setup, when: When, is_usual: bool) -> Statistics:
    program = lower(setup)
    work = _WORK if is_usual else _LESSER_WORK
    found = remembered(program, f"statistics {work}", lambda: _simulated(program, work))
    has_choices = any(map(ir.asks_a_player, program.nodes))
    has_tips = any(duty.is_advice for duty in setup.ruleset.duties.values())
    bot = "the advised bot, which follows the tips and otherwise" if has_tips else "the uniform bot, which"
    sentences = [
        f"From {found.games:,} games with {wording.players([setup.players])} and the default options.",
        f"Every seat was played by {bot} picks among its legal moves at random. "
        "With better players the figures may be quite different."
        if has_choices
        else "Nobody has a choice to make, so luck decides everything.",
        *(
            f"{english.counted(count, 'game')} {what}."
            for count, what in (
                (found.draws, "had no winner"),
                (found.loops, "fell into an endless loop"),
                (found.stopped, "ran too long and had to be stopped"),
                (found.failed, "broke down, with the rules unable to go on"),
            )
            if count
        ),
    ]
    if 0 < found.finished < found.games:
        sentences.append(f"The charts cover the {found.finished:,} that finished.")
    if not found.finished:
        return Statistics(" ".join(sentences), "", (), when, is_usual)
    conclusion = fairness.conclusion(found.wins, found.finished)
    return Statistics(
        " ".join(sentences), conclusion, tuple(_charts(found, Lexicon(setup.ruleset))), when, is_usual
    )


def _simulated(program: ir.Program, work: int) -> Simulation:
    trial = simulate(program, _GAMES[0], max_steps=_MOST_STEPS, jobs=1)
    if trial.engine != "native" or not trial.finished:
        return trial
    steps = sum(spread.mean for spread in trial.times.values()) + _MOVE * trial.moves.mean
    spent = steps * trial.finished + _MOVE * _MOST_STEPS * trial.stopped
    games = max((n for n in _GAMES if n * spent <= work * trial.games), default=trial.games)
    if games == trial.games:
        return trial
    return simulate(program, games, max_steps=_MOST_STEPS, jobs=1, seconds=_MOST_SECONDS)


def _charts(found: Simulation, lexicon: Lexicon) -> Iterator[Chart]:
    margins = fairness.intervals(found.wins, found.finished)
    wins = (Bar(f"Seat {seat}", won / found.finished, margins[seat]) for seat, won in enumerate(found.wins))
    caption = (
        f"The share of games won. The whiskers are joint {fairness.CONFIDENCE:.0%} confidence intervals."
    )
    shared = " Several seats can win one game." if sum(found.wins) > found.finished - found.draws else ""
    yield Chart("Who wins", caption + shared, tuple(wins), is_histogram=False)
    if found.length:
        step = lexicon.step(found.length)
        unit = (
            f"in {english.plural(step)}" if lexicon.is_countable(found.length) else f"counting each “{step}”"
        )
        yield from _spread(f"Length of a game, {unit}", found.times[found.length])
    else:
        yield from _spread("Length of a game, in moves", found.moves)
    if found.scores:
        yield from _spread("A player's final score", Spread.together(found.scores))


def _spread(title: str, spread: Spread) -> Iterator[Chart]:
    if spread.count and spread.low < spread.high:
        bars = (
            Bar(str(first) if first == last else f"{first} to {last}", games / spread.count)
            for first, last, games in spread.histogram()
        )
        caption = f"{spread.mean:,.1f} on average; the least was {spread.low:,} and the most {spread.high:,}."
        yield Chart(title, caption, tuple(bars), is_histogram=True)
