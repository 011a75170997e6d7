"""From what a user asks for to a finished run, for the command and the public API alike."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence

from cardproof.check.measures import read_measure
from cardproof.check.ruleset import Ruleset
from cardproof.engine.set_deal import set_deal
from cardproof.engine.simulation.batches import Engine, simulate
from cardproof.engine.simulation.measures import instrumented
from cardproof.engine.simulation.profile import Profile
from cardproof.engine.simulation.summary import Run
from cardproof.engine.stepping.bots import BotName
from cardproof.ir.configure import configure
from cardproof.ir.setup import OptionValue


class Request:
    """All bad input is refused on construction. Each of the `measures` comes with its key, if it has one."""

    def __init__(
        self,
        ruleset: Ruleset,
        players: int | None,
        options: Mapping[str, OptionValue],
        deal: str | None,
        measures: Sequence[tuple[str, str | None]],
    ) -> None:
        read = [read_measure(ruleset, text, by) for text, by in measures]
        self.program, self._measures = instrumented(configure(ruleset, players, options), read)
        self._deal, self._keeps_seeds = deal, True
        if deal is not None:
            dealt = set_deal(self.program, deal)
            self.program, self._keeps_seeds = dealt.program, dealt.keeps_seeds

    def play(
        self,
        games: int,
        seed: int | None,
        bot: BotName,
        max_steps: int,
        jobs: int | None,
        engine: Engine,
        progress: Callable[[int], None] | None = None,
        profile: Profile | None = None,
    ) -> Run:
        """Call it once. Without a seed, one is drawn that is short enough to type."""
        seed, start = secrets.randbelow(1_000_000) if seed is None else seed, time.perf_counter()
        program, measures = self.program, self._measures
        statistics = simulate(
            program,
            games,
            seed=seed,
            bot=bot,
            max_steps=max_steps,
            jobs=jobs,
            engine=engine,
            progress=progress,
            profile=profile,
            measures=measures,
        )
        seconds, deal = time.perf_counter() - start, self._deal
        return Run(
            program, statistics, seed, bot, max_steps, seconds, deal, self._keeps_seeds, profile, measures
        )
