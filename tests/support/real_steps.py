"""Cuts real games into steps, from one loop head to the next, and asks whether the model allows each."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import islice

from cardproof.engine.machine import Machine
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Op, subexpressions
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.abstraction.smtlib import Script
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.smtlib import numeral
from cardproof.prove.kernel.solver import EFFORT, Solver

# With the position given, most of a step follows by substitution.
_CHECK = "(check-sat-using (then simplify propagate-values solve-eqs simplify propagate-values smt))"


@dataclass
class Step:
    source: int
    before: Machine
    after: Machine | None = None
    # By node: the move made, the order that a shuffle left, and the value that a probe read.
    moves: dict = field(default_factory=dict)
    shuffles: dict = field(default_factory=dict)
    readings: dict = field(default_factory=dict)

    @property
    def course(self):
        """Steps with the same course took much the same path."""
        return self.source, self.after.at, *self.readings, *((at, m[0]) for at, m in self.moves.items())


def real_steps(program, seed, most):
    """The first steps of one game. Odd seeds follow the advice, since uniform play ends few matches."""
    chance, state = random.Random(seed), GameState(program)
    machine = state.machine
    step = Step(START, machine.copy())

    def shuffle(pile):
        step.shuffles[machine.at] = tuple(chance.sample(pile, len(pile)))
        return step.shuffles[machine.at]

    def choose(_state, moves):
        step.moves[machine.at] = chance.choice(state.advised(moves) if seed % 2 else moves)
        return step.moves[machine.at]

    def read(node, _gauge, value):
        """The range seen stays empty, so every reading is reported."""
        step.readings[node] = int(value)

    machine.read = read
    for _ in islice((node for node in play(state, shuffle, choose) if not isinstance(node, ir.Choose)), most):
        step.after = machine.copy()
        yield step
        step = Step(machine.at, step.after)


def varied_steps(program, seeds, most, per_route):
    """From the first `most` steps of each game, a few different ones for each pair of heads."""
    routes = defaultdict(dict)
    for seed in seeds:
        for step in real_steps(program, seed, most):
            routes[step.source, step.after.at].setdefault(step.course, step)
    return [step for courses in routes.values() for step in [*courses.values()][:per_route]]


def _reads_a_promise(e):
    """What the rules promise of a stored group's size holds only where they read it."""
    return any(part.op is Op.STORED for part in subexpressions([e]))


def observables(program, with_sums):
    """The whole position; `with_sums`, also a weight for each zone and all that is asked about cards."""
    cards, zones = program.cards, len(program.zones)
    item = b.bound(-1, 0, cards - 1)
    weight = b.table([card * 7 % 5 - 1 for card in range(cards)], item)
    asked = subexpressions(e for node in program.nodes for e in graph.expressions(node))
    found = [
        *(b.load(b.const(number), slot.low, slot.high) for number, slot in enumerate(program.slots)),
        *(b.size(b.const(zone), cards) for zone in range(zones)),
        *(b.zone_of(b.const(card), zones) for card in range(cards)),
        *(b.position(b.const(card), cards) for card in range(cards)),
    ]
    if with_sums:
        found += [b.total(b.const(zone), item, weight, cards) for zone in range(zones)]
        closed = [e for e in asked if not e.free and not _reads_a_promise(e)]
        found += [e for e in closed if e.op in (Op.SUM, Op.BEST, Op.AT)]
        groups = [b.stored(e.args, cards, (0, cards)) for e in asked if e.op is Op.STORED and not e.free]
        found += [b.has(group, b.const(card)) for group in groups for card in range(cards)]
        found += [b.total(group, item, weight, cards) for group in groups]
    return [e for e in dict.fromkeys(found) if not e.is_const]


class StepFormula:
    """The model at one detail, with every fact that a proof about the observables could be given."""

    def __init__(self, program, detail, with_sums=True, formulas=()):
        self._model, self._detail = Model(program), detail
        # A fact that one stretch leaves on a shared term must be true in all the others.
        for source in self._model.sources:
            self._model.stretch(source)
        self._observables = [*observables(program, with_sums), *formulas]
        self._scene = cache(lambda _source: (Script(self._model.room.facts, detail), Solver()))

    def allows(self, step):
        """The solver's answer: "sat" if the model has this very step, move for move and card for card."""
        demands = list(self._demands(step))
        script, solver = self._scene(step.source)
        script.introduce([term for term, _ in demands], is_goal=True)
        solver.tell(script.take())
        pins = "".join(f"(assert (= {script.number(term)} {numeral(value)}))" for term, value in demands)
        solver.tell(f"(push 1) {pins}")
        answer = solver._ask(f"(set-option :rlimit {EFFORT}) {_CHECK} (set-option :rlimit 0)").strip()
        solver.tell("(pop 1)")
        return answer

    def _demands(self, step):
        """Pairs of a term and the value that it really had."""
        model, nodes = self._model, self._model.program.nodes
        stretch = model.stretch(step.source)
        yield from self._position(stretch.before, step.before)
        for at, (index, arguments) in step.moves.items():
            ways = (
                b.and_(visit.condition, *map(b.equal, terms, map(b.const, arguments)))
                for *offer, visit, terms in stretch.moves
                if offer == [at, index]
            )
            yield b.or_(*ways), 1
        if not {*step.shuffles, *step.readings} <= stretch.visits.keys():
            yield b.FALSE, 1
        for at, visit in stretch.visits.items():
            if isinstance(nodes[at], ir.Probe):
                yield b.and_(visit.condition, visit.state.value(nodes[at].when)), int(at in step.readings)
                if at in step.readings:
                    yield visit.state.value(nodes[at].value), step.readings[at]
            else:
                yield visit.condition, int(at in step.shuffles)
                placement = model.after(nodes[at], visit.state).placement
                for place, card in enumerate(step.shuffles.get(at, ())):
                    yield placement.place(b.const(card)), place
        for head, visit in stretch.arrivals.items():
            yield visit.condition, int(head == step.after.at)
        if isinstance(nodes[step.after.at], ir.Head):
            arrival = stretch.arrivals.get(step.after.at)
            yield from self._position(arrival.state, step.after) if arrival else [(b.FALSE, 1)]

    def _position(self, state, machine):
        return zip(map(state.value, self._observables), machine.evaluate(*self._observables), strict=True)
