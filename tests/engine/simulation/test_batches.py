import random
import signal
import subprocess
import sys
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from cardproof.engine.game import Game
from cardproof.engine.native import jit
from cardproof.engine.native.random_games import RandomGames
from cardproof.engine.simulation import batches
from cardproof.engine.simulation.batches import simulate
from cardproof.engine.simulation.statistics import Spread, Statistics
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import bundled_program, tiny_program, write_rules

# Seat 0 holds one of eight cards, and wins with one of the two aces.
ACES = """
var score[player]: number = 0
action play(p, card in hand[p]):
    move card to table
duty aces_first on play(p, card):
    if able: card.rank == ace
step turn:
    move top of stock to hand[0]
main:
    shuffle stock
    while not any(c.rank == ace for c in hand[0]):
        turn
    score[1] = -count(hand[0])
    seat(0) chooses play
    win seat(0) if count(hand[0]) == 0 else seat(1)
"""


def figures(statistics):
    spreads = [*statistics.times.values(), *statistics.duties.values(), *statistics.scores]
    return (
        (statistics.games, statistics.finished, statistics.wins, statistics.draws, statistics.unfinished),
        [(x.count, x.mean, x.low, x.high, x.low_seed, x.high_seed, x.share, x.histogram()) for x in spreads],
    )


def test_figures_that_can_be_worked_out(tmp_path):
    found = simulate(tiny_program(tmp_path, ACES), 200_000)
    low, high = found.win_interval(0)
    assert found.wins[0] / found.games == pytest.approx(1 / 4, abs=0.004)
    assert high - low == pytest.approx(2 * 1.96 * (3 / 16 / 200_000) ** 0.5, rel=0.02)
    assert found.length == "turn"
    assert found.times["turn"].mean == pytest.approx(3, abs=0.02) == -found.scores[1].mean
    shares = {first: games / found.games for first, _, games in found.times["turn"].histogram()}
    assert shares == pytest.approx({turns: (8 - turns) / 28 for turns in range(1, 8)}, abs=0.004)
    # The duty narrows exactly the choices with a second card, and those are the games that seat 1 wins.
    assert found.duties["aces_first"].share == found.wins[1] / found.games


def test_neither_jobs_nor_engine_change_the_result(tmp_path):
    program = tiny_program(tmp_path, ACES)
    ways = [{"jobs": 1}, {"jobs": 3}, {"engine": "interpreter"}]
    first, *others = (figures(simulate(program, 700, seed=4, **way)) for way in ways)
    assert others == [first, first]
    assert figures(simulate(program, 700, seed=5)) != first


def test_war_lasts_134_battles_and_the_seeds_bring_back_its_extremes():
    program = bundled_program("war")
    found = simulate(program, 40_000)
    battles = found.times[found.length]
    assert found.length == "battle" and battles.mean == pytest.approx(134, abs=2)
    played = [Game(program, seed).times["battle"] for seed in (battles.low_seed, battles.high_seed)]
    assert played == [battles.low, battles.high]


def test_a_step_that_also_runs_in_the_deal_does_not_come_first(tmp_path):
    rules = "step tidy:\n    shuffle stock\nstep turn:\n    tidy\n    move top of stock to table\n"
    rules += "main:\n    tidy\n    while AS in stock:\n        turn\n    win 0\n"
    assert simulate(tiny_program(tmp_path, rules), 50).length == "turn"


def test_a_deal_that_is_now_and_then_repeated_is_not_the_length(tmp_path):
    rules = "step dealing:\n    shuffle stock\n    if top of stock == AS:\n        restart dealing\n"
    rules += "step turn:\n    move top of stock to table\n"
    rules += "main:\n    dealing\n    repeat 3:\n        turn\n    win 0\n"
    found = simulate(tiny_program(tmp_path, rules), 200)
    assert found.times["dealing"].high > 1 and found.length == "turn"


def test_a_game_without_a_repeated_step_is_measured_in_moves():
    found = simulate(bundled_program("leduc-poker"), 2_000, bot="uniform")
    assert (found.length, found.moves.low, found.moves.high) == (None, 2, 8)


def test_unfinished_games_are_counted_apart():
    program = bundled_program("war", pickup="as_laid")
    found = simulate(program, 300, max_steps=1_500)
    assert found.finished + found.loops + found.stopped == 300
    assert sum(found.wins) == found.times["battle"].count == found.finished
    for status in ("loops", "stopped"):
        assert Game(program, found.unfinished[status].seed, max_steps=1_500).status == status


def test_a_game_that_native_code_hands_back_is_still_played(tmp_path):
    rules = f"""
    var score[player]: number = {2**40}
    main:
        shuffle stock
        if (top of stock).rank == ace:
            score[0] = score[0] * score[1] / {2**40} / {2**39}
        win seat(0)
    """
    program = tiny_program(tmp_path, rules)
    found = simulate(program, 50)
    assert (found.scores[0].low, found.scores[0].high) == (2, 2**40)
    assert figures(found) == figures(simulate(program, 50, engine="interpreter"))


@pytest.mark.parametrize("engine", ["native", "interpreter"])
def test_overflow_is_an_error_that_names_the_game(tmp_path, engine):
    program = tiny_program(tmp_path, "var n: number = 2\nmain:\n    while n > 0:\n        n = n * n\n")
    with pytest.raises(CardproofError, match="grown too large, in the game of seed 7"):
        simulate(program, 100, seed=7, engine=engine)


def test_without_llvm_the_interpreter_plays(tmp_path, monkeypatch):
    program = tiny_program(tmp_path, ACES)
    expected = figures(simulate(program, 40))
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    jit._llvm.cache_clear()
    found = simulate(program, 40)
    assert found.engine == "interpreter" and "LLVM cannot run here" in found.notice
    assert figures(found) == expected


def test_memory_does_not_grow_with_the_games(tmp_path, monkeypatch):
    program, peaks = tiny_program(tmp_path, ACES), []
    code = RandomGames(program, "advised")
    monkeypatch.setattr(batches, "RandomGames", lambda *_, **__: code)
    for games in (50_000, 1_000_000):
        tracemalloc.start()
        simulate(program, games, jobs=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 200_000


@pytest.mark.parametrize("scale", [1, 1_000, 2**55])
def test_a_spread_is_the_same_however_it_is_split(scale):
    chance = random.Random(scale)
    values = [chance.randint(-100 * scale, 50 * scale) >> chance.randrange(8) for _ in range(500)]
    whole = Spread.of(np.array(values), int)
    parts = Spread.together(
        Spread.of(np.array(values[at : at + 7]), lambda game, at=at: at + game) for at in range(0, 500, 7)
    )
    for spread in (whole, parts):
        assert (spread.mean, spread.low, spread.high) == (sum(values) / 500, min(values), max(values))
        assert (spread.low_seed, spread.high_seed) == (values.index(min(values)), values.index(max(values)))
        assert spread.histogram() == whole.histogram()
        bars = Counter((a, b) for value in values for a, b, _ in spread.histogram() if a <= value <= b)
        assert bars.total() == 500 and all(bars[a, b] == games for a, b, games in spread.histogram())


def test_wilsons_interval():
    statistics = Statistics(bundled_program("war"), "native")
    assert statistics.win_interval(0) == (0, 1)
    statistics.finished, statistics.wins = 10, [0, 8]
    assert statistics.win_interval(0) == pytest.approx((0, 0.2775), abs=1e-4)
    assert statistics.win_interval(1) == pytest.approx((0.4902, 0.9433), abs=1e-4)


INTERRUPTED = """
import sys
from cardproof.check.loader import load
from cardproof.engine.native.random_games import NativePlayer
from cardproof.engine.simulation.batches import simulate
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower

def announce(player, *arguments, play=NativePlayer.play):
    print("playing", flush=True)
    return play(player, *arguments)

NativePlayer.play = announce
try:
    simulate(lower(configure(load(sys.argv[1]))), 1000, max_steps=10**18)
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.parametrize(
    "statement",
    [
        "while n > 0:\n        n += 1",
        "n = sum((a * b + c) mod 7 for a in 1 to 99999 * n for b in 1 to 99999 * n for c in 1 to 99999 * n)",
    ],
    ids=["loop", "expression"],
)
def test_ctrl_c_ends_a_game_that_would_take_years(tmp_path, statement):
    path = write_rules(tmp_path, f"var n: number = 1\nmain:\n    {statement}\n    win seat(n)\n")
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED, path], stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().startswith(b"playing")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
