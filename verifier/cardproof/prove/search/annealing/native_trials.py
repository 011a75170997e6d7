"""Plays plans in native code, exactly as `Steered` does."""

from collections import defaultdict
from copy import copy
from functools import reduce

import numpy as np

from cardproof.engine.native.assembly import WORD, Function, Module, Operand, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.game_writer import GameWriter
from cardproof.engine.native.jit import Code, Memory
from cardproof.engine.native.offers import CardMoves, Moves
from cardproof.engine.native.repeats import RepeatWatch
from cardproof.engine.native.state import Exit, State
from cardproof.ir import program as ir
from cardproof.prove.search.annealing import plans, trials
from cardproof.prove.search.annealing.fitness import UNREACHED, Measure, Measures
from cardproof.prove.search.annealing.plans import Genes
from cardproof.prove.search.annealing.trials import Report, Task

# Plans in a batch: enough that the call from Python costs little beside the games.
POPULATION = 64


class SteeredGames(GameWriter):
    """Compiled once for all claims. Wherever a guide may take a measure, it calls what `meters` points to."""

    def __init__(self, program: ir.Program, genes: Genes) -> None:
        super().__init__(program, advised=False)
        self.genes, field = genes, self.module.field
        self._watch = RepeatWatch(self.state, patience=1, is_exact=True)
        self.heads = [node for node in program.nodes if isinstance(node, ir.Head)]
        self.chapters, self.most_shuffles, self.most_readings = (field() for _ in range(3))
        self.is_inside = field(len(self.heads), 8)
        self._plan, self._chapter, self._shuffles, self._choices, self._readings = (field() for _ in range(5))
        self._best = field(len(trials.ROWS))
        self.report = field(len(trials.ROWS) * POPULATION)
        self.plans = field(POPULATION * genes.count, plans.GENE_BITS, is_signed=False)
        self.meters = field(len(program.nodes))
        # For each node that may be measured, the node at which that is done.
        self.stations: dict[int, int] = {}
        self._write_batch(self.write_game())
        self.code = Code(self.module)

    def _write_batch(self, play: Function) -> None:
        f = Function(self.module, "run", [WORD], is_entry=True)
        self.state.prepare(f)
        with f.each_below(f.parameters[0]) as index:
            for place in (self._plan, self._chapter):
                f.set(place, index * self.genes.count)
            for place in (self._shuffles, self._choices, self._readings, self._watch.quiet):
                f.set(place, 0)
            for row in trials.ROWS:
                f.set(self._best, trials.WORST if row == trials.FITNESS else 0, row)
            f.call(play)
            f.set(self._best, f.get(self.state.work) + trials.GAME_WORK, trials.WORK)
            for row in trials.ROWS:
                f.set(self.report, f.get(self._best, row), index + row * POPULATION)

    def shuffle(self, f: Function, pile: Value) -> None:
        state, genes, done = self.state, self.genes, f.get(self._shuffles)
        f.give_if(done.equals(f.get(self.most_shuffles)), Exit.STOPPED)
        chapter = f.get(self._plan) + f.binary("urem", done, f.get(self.chapters)) * genes.chapter
        f.set(self._chapter, chapter)
        f.set(self._choices, 0)
        f.increase(self._shuffles)
        f.increase(state.work, trials.CARD_WORK * genes.cards)
        present, place = f.get(state.masks, pile), f.variable(state.top(f, pile))
        with f.each_below(genes.cards) as index:
            card = f.get(self.plans, chapter + genes.order + index)
            with f.when(present & state.bit(f, card)):
                state.put(f, pile, f.increase(place) - 1, card)

    def pick(
        self, writer: ExpressionWriter, node: ir.Choose, offers: list[Moves], counts: list[Value]
    ) -> None:
        f, genes, total = writer.f, self.genes, reduce(Value.__add__, counts)
        f.increase(self.state.work, trials.CHOICE_WORK)
        entry = f.get(self._choices) & plans.SCRIPT - 1
        scripted = f.get(self.plans, f.get(self._chapter) + genes.script + entry)
        f.increase(self._choices, total > 1)
        with f.when(scripted):
            self.make_nth(offers, counts, scripted * total >> plans.GENE_BITS)
        habits = f.get(self._plan) + writer.within(node.player, 0, genes.players - 1) * len(genes.actions)
        rated = []
        for moves, count in zip(offers, counts, strict=True):
            habit = habits + genes.actions.index(moves.offer.action)
            liking, move = self._favourite(moves, count, habit)
            appeal = f.get(self.plans, habit + genes.bias) * plans.BIAS_WEIGHT + liking
            rated.append((f.select(count, appeal, -1), move))
        highest = reduce(lambda x, y: f.extreme("max", x, y), (appeal for appeal, _ in rated))
        for moves, (appeal, move) in zip(offers, rated, strict=True):
            with f.when(appeal.equals(highest)):
                self.make(moves, move)

    def _favourite(self, moves: Moves, count: Value, habit: Value) -> tuple[Operand, Value]:
        f, genes = moves.f, self.genes
        if not any(moves.is_card):
            return plans.INDIFFERENT, moves.nth(
                f.get(self.plans, habit + genes.pick) * count >> plans.GENE_BITS
            )
        likings, highest, best = f.get(self._chapter) + genes.liking, f.variable(-1), f.variable(0)
        with moves.each() as move:
            keys = [f.resize(value) for value in moves.arguments(move)]
            if not isinstance(moves, CardMoves):
                keys = [f.binary("urem", key & plans.GENE_VALUES - 1, genes.cards) for key in keys]
            liking = f.binary(
                "udiv", reduce(Value.__add__, (f.get(self.plans, likings + k) for k in keys)), len(keys)
            )
            f.set(best, f.select(liking > f.get(highest), move, f.get(best)))
            f.set(highest, f.extreme("max", liking, f.get(highest)))
        return f.get(highest), f.get(best)

    def pass_head(self, f: Function, at: int) -> None:
        state, head = self.state, self._watch.heads.index(at)
        state.spend(f, trials.HEAD_WORK)
        f.give_if(f.increase(state.steps) > f.get(state.step_limit), Exit.STOPPED)
        streak = f.select(f.get(self.is_inside, head) > 0, f.get(self._watch.quiet) + 1, 0)
        f.set(self._watch.quiet, streak)
        with f.when(streak):
            with f.when(self._watch.has_returned(f, head)):
                self.note(state, f, f.get(state.steps) * -1)
                f.finish(Exit.LOOPS)
            lasted = f.extreme("max", streak + trials.WORST, f.get(self._best, trials.FITNESS))
            f.set(self._best, lasted, trials.FITNESS)

    def arrive(self, f: Function, at: int) -> None:
        """A run of probes, with the fork behind it, costs one test."""
        node = self.program.nodes[at]
        if at not in self.stations and isinstance(node, ir.Probe | ir.Branch | ir.Choose):
            self.stations[at] = at
            with f.when(meter := f.get(self.meters, at), is_rare=True):
                f.give_if(f.call_address(meter), Exit.STOPPED)
        if isinstance(node, ir.Probe | ir.Mark) and at in self.stations and self.ways_in[node.next] == 1:
            self.stations[node.next] = self.stations[at]

    def note(self, state: State, f: Function, fitness: Value) -> None:
        def write(f: Function, fitness: Value) -> Value:
            with f.when(fitness > f.get(self._best, trials.FITNESS)):
                f.set(self._best, f.extreme("min", fitness, trials.UNLIMITED), trials.FITNESS)
                f.set(self._best, f.get(self.state.steps), trials.STEPS)
                f.set(self._best, f.get(self._shuffles), trials.SHUFFLES)
                f.set(self._best, f.get(self._choices), trials.CHOICES)
            return f.increase(self._readings, fitness > UNREACHED).equals(f.get(self.most_readings))

        f.give_if(f.call(state.helper("note", [WORD], write), fitness), Exit.STOPPED)

    def conclude(self, writer: ExpressionWriter, at: int, node: ir.End | ir.Fail) -> None:
        """Only readings count."""

    def note_duties(self, f: Function, narrowed: dict[str, Value]) -> None:
        """Only readings count."""


class Meters:
    """A guide's measures, compiled apart from the games: that takes a small part of the time."""

    def __init__(self, games: SteeredGames, guide: Measures) -> None:
        self._games, self._state = games, copy(games.state)
        self._state.module = Module()
        # The measures keep their lists of groups behind what the games use.
        self._state.module.size = games.module.size
        taken: dict[tuple[int, int], list[Measure]] = defaultdict(list)
        for at, measures in sorted(guide.measures.items()):
            for measure in measures:
                taken[measure.aim, games.stations[at]].append(measure)
        # An `always` claim takes the same measure in many places.
        names = {run: self._write(run) for run in dict.fromkeys(map(tuple, taken.values()))}
        self._code = Code(self._state.module)
        self.size = self._code.size
        self.addresses = np.zeros((guide.aims, games.meters.count), np.int64)
        for place, measures in taken.items():
            self.addresses[place] = self._code.address(names[tuple(measures)])

    def _write(self, measures: tuple[Measure, ...]) -> str:
        state = self._state
        f = Function(state.module, f"meter{len(state.module.functions)}", is_entry=True)
        for measure in measures:
            writer = ExpressionWriter(state, f)
            with f.when(writer.truth(measure.when)):
                f.increase(state.work, trials.HEAD_WORK // 2)
                self._games.note(state, f, writer.word(measure.fitness))
        return f.name


class NativeTrials:
    """Without meters it can only look for repeats."""

    def __init__(self, games: SteeredGames, meters: Meters | None) -> None:
        self._games, self._meters, self._memory = (
            games,
            meters,
            Memory(games.code, meters.size if meters else 0),
        )
        self.plans = self._memory[games.plans].reshape(POPULATION, -1)
        self._report = self._memory[games.report].reshape(-1, POPULATION)
        self._task: Task | None = None

    def play(self, task: Task) -> Report:
        games, memory = self._games, self._memory
        if task is not self._task:
            self._task = task
            is_measured = task.aim != trials.REPEAT
            memory[games.meters][:] = self._meters.addresses[task.aim] if self._meters and is_measured else 0
            memory[games.chapters][0] = task.chapters
            memory[games.state.step_limit][0] = task.steps
            memory[games.state.work_limit][0] = task.most_work
            memory[games.most_shuffles][0], memory[games.most_readings][0] = task.shuffles, task.readings
            memory[games.is_inside][:] = [
                not is_measured and task.inside in (None, *head.steps) for head in games.heads
            ]
        memory.run(POPULATION)
        return self._report.copy()
