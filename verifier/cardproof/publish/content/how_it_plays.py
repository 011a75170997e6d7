"""What many games between bots look like."""

from collections.abc import Iterator

from cardproof.engine.narration import phrases
from cardproof.engine.simulation.batches import simulate
from cardproof.engine.simulation.statistics import Spread
from cardproof.engine.simulation.statistics import Statistics as Simulation
from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.publish.content import wording
from cardproof.publish.content.remembered import remembered
from cardproof.publish.content.rulebook import Bar, Chart, Statistics

GAMES = 2000
# Keeps the page quick to build where games run on and on.
_MOST_STEPS = 20_000


def statistics(setup: Setup) -> Statistics:
    program = lower(setup)
    found = remembered(program, "statistics", lambda: simulate(program, GAMES, max_steps=_MOST_STEPS, jobs=1))
    has_choices = any(map(ir.asks_a_player, program.nodes))
    has_tips = any(duty.is_advice for duty in setup.ruleset.duties.values())
    bot = "the advised bot, which follows the tips and otherwise" if has_tips else "the uniform bot, which"
    sentences = [
        f"From {GAMES:,} games with {wording.players([setup.players])} and the default options.",
        f"Every seat was played by {bot} picks among its legal moves at random."
        if has_choices
        else "Nobody has a choice to make, so luck decides everything.",
        *(
            f"{phrases.counted(count, 'game')} {what}."
            for count, what in (
                (found.draws, "had no winner"),
                (found.loops, "fell into an endless loop"),
                (found.stopped, "ran too long and had to be stopped"),
                (found.failed, "broke down, with the rules unable to go on"),
            )
            if count
        ),
    ]
    if 0 < found.finished < GAMES:
        sentences.append(f"The charts cover the {found.finished:,} that finished.")
    return Statistics(" ".join(sentences), tuple(_charts(found)) if found.finished else ())


def _charts(found: Simulation) -> Iterator[Chart]:
    wins = (Bar(f"Seat {s}", won / found.finished, found.win_interval(s)) for s, won in enumerate(found.wins))
    caption = "The share of games won. The whiskers are 95% confidence intervals."
    yield Chart("Who wins", caption, tuple(wins), is_histogram=False)
    if found.length:
        yield from _spread(
            f"Length of a game, counting each “{wording.heading(found.length)}”", found.times[found.length]
        )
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
