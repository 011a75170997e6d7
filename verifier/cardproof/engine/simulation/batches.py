"""Plays many games with bots, on every core."""

import math
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import Literal

import numpy as np

from cardproof.engine.cores import core_count
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.native.jit import Unavailable
from cardproof.engine.native.random_games import NativePlayer, RandomGames
from cardproof.engine.native.state import Exit, Site
from cardproof.engine.set_deal import set_deal
from cardproof.engine.simulation.measures import Measured
from cardproof.engine.simulation.outcomes import BATCH, SEED_STRIDE, Columns, Outcomes, interpret
from cardproof.engine.simulation.profile import Profile
from cardproof.engine.simulation.readings import Log, Readings, from_log, in_order
from cardproof.engine.simulation.statistics import Statistics
from cardproof.engine.stepping.bots import BotName
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import CardproofError

Engine = Literal["native", "interpreter"]
# Batches are sized to take about this long, which keeps the progress moving.
_BATCH_SECONDS = 0.05
_FIRST_BATCH = 16
# With the readings of the games that are played so far.
_Batch = tuple[Outcomes, list[Readings]]


def simulate(
    program: ir.Program,
    games: int,
    *,
    seed: int = 0,
    deal: str | None = None,
    bot: BotName = "advised",
    max_steps: int = MAX_STEPS,
    jobs: int | None = None,
    engine: Engine = "native",
    progress: Callable[[int], None] | None = None,
    profile: Profile | None = None,
    seconds: float = math.inf,
    measures: Sequence[Measured] = (),
) -> Statistics:
    """The result is the same whatever the `jobs` and the `engine`. `progress` is told the games played.

    A `profile` is filled in with where the time went, and `measures` with the readings of finished games.
    After `seconds` of play, no more games are counted.
    """
    program = program if deal is None else set_deal(program, deal).program
    statistics, columns = Statistics(program, "interpreter"), Columns(program)
    batches = _unplayed(columns, games)
    if engine == "native":
        try:
            threads = min(jobs or core_count(), core_count())
            start = time.perf_counter()
            code = RandomGames(program, bot, is_profiled=profile is not None, is_measured=bool(measures))
            if profile:
                profile.compiling += time.perf_counter() - start
            batches = _native(code, games, seed, max_steps, threads, profile)
            statistics.engine = engine
        except Unavailable as problem:
            statistics.notice = f"{problem}, so the far slower interpreter plays instead"
    interpreted = profile.timed(program) if profile else program
    deadline = time.perf_counter() + seconds
    with closing(batches):
        for outcomes, readings in batches:
            first_seed = seed + statistics.games * SEED_STRIDE
            for game in map(int, np.flatnonzero(outcomes[Columns.STATUS] == Exit.HANDED_BACK)):
                game_seed, start = first_seed + game * SEED_STRIDE, time.perf_counter()
                if start > deadline:
                    assert not measures, "their readings would run ahead of the games counted"
                    statistics.add(outcomes[:, :game], first_seed)
                    return statistics
                log: Log | None = [] if measures else None
                try:
                    outcomes[:, game] = interpret(interpreted, columns, game_seed, bot, max_steps, log)
                    if log and outcomes[Columns.STATUS, game] == Exit.FINISHED:
                        readings.append(from_log(game, log))
                except CardproofError as problem:
                    raise _naming_the_game(problem, game_seed) from None
                finally:
                    if profile:
                        profile.playing += time.perf_counter() - start
                if progress:
                    progress(statistics.games + game + 1)
            statistics.add(outcomes, first_seed)
            if readings:
                ordered = in_order(readings)
                for measured in measures:
                    measured.add(ordered, first_seed)
            if progress:
                progress(statistics.games)
            if time.perf_counter() > deadline:
                break
    return statistics


def _naming_the_game(problem: CardproofError, seed: int) -> CardproofError:
    return CardproofError(
        *(replace(d, title=f"{d.title}, in the game of seed {seed}") for d in problem.diagnostics)
    )


def _unplayed(columns: Columns, games: int) -> Generator[_Batch, None, None]:
    for first in range(0, games, BATCH):
        yield np.full((columns.count, min(BATCH, games - first)), Exit.HANDED_BACK, np.int64), []


def _native(
    code: RandomGames, games: int, seed: int, max_steps: int, jobs: int, profile: Profile | None
) -> Generator[_Batch, None, None]:
    """Native code runs only in other threads, so this one is always free to answer Ctrl-C."""
    # A player's memory holds its outcomes until they have been read, so there are more players than threads.
    players = [NativePlayer(code, max_steps) for _ in range(2 * jobs + 1)]
    idle, started, size = players[:], 0, _FIRST_BATCH
    under_way: deque[tuple[NativePlayer, Future[tuple[Outcomes, float]]]] = deque()

    def play(player: NativePlayer, first: int, count: int) -> tuple[Outcomes, float]:
        start = time.perf_counter()
        return player.play(seed + first * SEED_STRIDE, count), time.perf_counter() - start

    def sites() -> list[Site]:
        return [site for player in players if (site := player.site()) is not None]

    with profile.sampling(sites) if profile else nullcontext(), ThreadPoolExecutor(jobs) as pool:
        try:
            while under_way or started < games:
                while idle and started < games:
                    player, count = idle.pop(), min(size, games - started)
                    under_way.append((player, pool.submit(play, player, started, count)))
                    started += count
                player, batch = under_way.popleft()
                outcomes, seconds = batch.result()
                yield outcomes, player.readings
                idle.append(player)
                fitting = int(outcomes.shape[1] * _BATCH_SECONDS / max(seconds, 1e-9))
                size = max(1, min(BATCH, 4 * size, fitting))
        finally:
            for player in players:
                player.halt()
