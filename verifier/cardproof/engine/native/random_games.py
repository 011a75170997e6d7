"""Batches of games by bots, in native code. Each is the game that the interpreter plays from its seed."""

from functools import reduce
from operator import or_

import numpy as np

from cardproof.engine import chance, loops
from cardproof.engine.native.assembly import WORD, Function, Place, Value
from cardproof.engine.native.counted_moves import CountedMoves
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.game_writer import GameWriter
from cardproof.engine.native.jit import Code, Memory
from cardproof.engine.native.offers import Moves
from cardproof.engine.native.reading_log import ReadingLog
from cardproof.engine.native.repeats import RepeatWatch
from cardproof.engine.native.state import Exit, Site, State
from cardproof.engine.simulation.outcomes import BATCH, SEED_STRIDE, Columns, Outcomes
from cardproof.engine.simulation.readings import Readings
from cardproof.engine.stepping.bots import BotName
from cardproof.ir import program as ir
from cardproof.ir.cardwise import cardwise_offer
from cardproof.syntax import limits


class RandomGames(GameWriter):
    def __init__(
        self, program: ir.Program, bot: BotName, is_profiled: bool = False, is_measured: bool = False
    ) -> None:
        super().__init__(program, bot == "advised")
        self.state.sites = {} if is_profiled else None
        self.columns, field = Columns(program), self.module.field
        self.first_seed, self.first_game = field(is_signed=False), field()
        self.log = ReadingLog(self.module) if is_measured else None
        self._shuffler, self._bot = field(), field()
        self._watch = RepeatWatch(self.state, loops.PATIENCE, is_exact=False)
        self._outcome = field(self.columns.count)
        # Rows that start a power of two apart would compete for the same lines of the cache.
        self.outcomes = field(self.columns.count * (BATCH + 8))
        self._write_batch(self.write_game())
        self.code = Code(self.module)

    def _write_batch(self, play: Function) -> None:
        """The function returns 0, or the game to go on from once the log has been emptied."""
        f, state, columns = Function(self.module, "run", [WORD], is_entry=True), self.state, self.columns
        state.prepare(f)
        first = f.get(self.first_game)
        with f.each_below(f.parameters[0] - first) as played:
            game = first + played
            if self.log:
                self.log.begin_game(f, game)
            seed = f.get(self.first_seed) + game * SEED_STRIDE
            f.set(self._shuffler, _mix(seed ^ chance.SHUFFLE_STREAM))
            f.set(self._bot, _mix(seed ^ chance.BOT_STREAM))
            f.set(self._watch.quiet, 0)
            f.copy(self._outcome, self.module.table([0] * columns.count, WORD), 8 * columns.count)
            f.set(self._outcome, f.call(play), columns.STATUS)
            f.set(self._outcome, f.get(state.steps), columns.STEPS)
            for step, column in columns.times.items():
                f.set(self._outcome, f.get(state.slots, self.program.counters[step]), column)
            with f.each_below(columns.count) as row:
                f.set(self.outcomes, f.get(self._outcome, row), row * (BATCH + 8) + game)
            if self.log:
                with f.when(self.log.end_game(f, f.get(self._outcome, columns.STATUS)), is_rare=True):
                    f.set(state.site, 0)
                    f.finish(game + 1)
        f.set(state.site, 0)

    def shuffle(self, f: Function, pile: Value) -> None:
        state = self.state
        top, height, stream = state.top(f, pile), state.height(f, pile), f.variable(f.get(self._shuffler))
        with f.each_below(height - 1) as done:
            last, other = top + (height - 1) - done, top + _below(f, stream, height - done)
            cards = state.card(f, pile, other), state.card(f, pile, last)
            state.put(f, pile, last, cards[0])
            state.put(f, pile, other, cards[1])
        f.set(self._shuffler, f.get(stream))
        f.set(self._watch.quiet, 0)

    def find_moves(self, writer: ExpressionWriter, offer: ir.Offer, advice_reads: State | None) -> Moves:
        """A bot needs only one of the moves, so they are not listed if they can be counted."""
        if shape := cardwise_offer(offer, self.program.setup.pack):
            self.state.charge_to(writer.f, ("moves", offer.action))
            return CountedMoves(writer, offer, advice_reads, shape)
        return super().find_moves(writer, offer, advice_reads)

    def pick(
        self, writer: ExpressionWriter, node: ir.Choose, offers: list[Moves], counts: list[Value]
    ) -> None:
        f, total = writer.f, reduce(Value.__add__, counts)
        if node.is_chance:
            index = _below(f, self._shuffler, total)
        else:
            # A forced move draws no number. Drawing one and putting it back avoids an unpredictable branch.
            stream = f.get(self._bot)
            index = _below(f, self._bot, total)
            f.set(self._bot, stream + (f.resize(total > 1, WORD, is_signed=True) & chance.GAMMA))
        f.set(self._watch.quiet, 0)
        self.make_nth(offers, counts, index)

    def pass_head(self, f: Function, at: int) -> None:
        steps = f.increase(self.state.steps)
        with f.when(f.increase(self._watch.quiet) >= loops.PATIENCE):
            f.give_if(self._watch.has_returned(f, self._watch.heads.index(at)), Exit.LOOPS)
        f.give_if(steps > f.get(self.state.step_limit, is_shared=True), Exit.STOPPED)

    def arrive(self, f: Function, at: int) -> None:
        """Nothing is watched but the probes."""

    def read(self, writer: ExpressionWriter, probe: ir.Probe) -> None:
        if self.log:
            self.log.note(writer, probe)

    def conclude(self, writer: ExpressionWriter, at: int, node: ir.End | ir.Fail) -> None:
        def write_scores(f: Function) -> None:
            scorer = ExpressionWriter(self.state, f)
            for column, score in zip(self.columns.scores, self.program.scores or (), strict=True):
                f.set(self._outcome, scorer.within(score, score.low, score.high), column)

        f = writer.f
        if isinstance(node, ir.Fail):
            return f.set(self._outcome, at, self.columns.FAILURE)
        seats = (f.resize(writer.truth(has_won)) << seat for seat, has_won in enumerate(node.winners))
        f.set(self._outcome, reduce(or_, seats), self.columns.WINNERS)
        stop = f.call(self.state.helper("scores", [], write_scores))
        f.give_if(stop, stop)

    def note_duties(self, f: Function, narrowed: dict[str, Value]) -> None:
        for duty, has_narrowed in narrowed.items():
            f.increase(self._outcome, has_narrowed, self.columns.duties[duty])


class NativePlayer:
    """Plays batches for one thread."""

    def __init__(self, games: RandomGames, max_steps: int) -> None:
        self._games, self.memory = games, Memory(games.code)
        # Those of the last batch, if the games are measured.
        self.readings: list[Readings] = []
        self._sites = list(games.state.sites or ())
        self.memory[games.state.step_limit][0] = min(max_steps, limits.LARGEST_NUMBER)
        self.memory[games.state.work_limit][0] = np.iinfo(np.int64).max

    def play(self, first_seed: int, count: int) -> Outcomes:
        """A game whose status is `Exit.HANDED_BACK` is still to be played."""
        assert count <= BATCH
        self.memory[self._games.first_seed][0] = first_seed & chance.MASK
        self.readings = []
        while True:
            self.memory[self._games.first_game][0] = next_game = self.memory.run(count)
            if self._games.log:
                self.readings.append(self._games.log.empty(self.memory))
            if not next_game:
                break
        return self.memory[self._games.outcomes].reshape(-1, BATCH + 8)[:, :count]

    def site(self) -> Site | None:
        """From another thread: what the batch under way is busy with, if the games are profiled."""
        number = self.memory[self._games.state.site][0]
        return self._sites[number - 1] if number else None

    def halt(self) -> None:
        """From another thread: ends the batch under way at once, with outcomes that mean nothing."""
        self.memory[self._games.state.step_limit][0] = self.memory[self._games.state.work_limit][0] = -1


def _mix(z: Value) -> Value:
    z = (z ^ z >> 30) * chance.MIXERS[0]
    z = (z ^ z >> 27) * chance.MIXERS[1]
    return z ^ z >> 31


def _below(f: Function, stream: Place, limit: Value) -> Value:
    return (_mix(f.increase(stream, chance.GAMMA)) >> 32) * limit >> 32
