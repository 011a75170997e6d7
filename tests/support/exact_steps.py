"""Asks whether the exact encoding allows runs of real games."""

import random

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.prove.kernel import paths
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.execution import Execution, Shape
from cardproof.prove.kernel.exact.smtlib import Script
from cardproof.prove.kernel.exact.start import Start
from cardproof.prove.kernel.solver import Solver
from support.real_steps import observables, real_steps


def answer(circuit, condition):
    script = Script(circuit)
    script.assume(condition)
    solver = Solver(is_propositional=circuit.theory is Theory.BOOLEAN)
    solver.tell(script.take())
    return solver.check()


def agrees(execution, position, machine, terms):
    values = map(b.const, machine.evaluate(*terms))
    return b.and_(*map(execution.circuit.equal, map(position.value, terms), values))


def entry(execution, program, step, chance):
    """Sizes and variables are sometimes given, which is when cards are named and constants fold."""
    if step.source == paths.START:
        return execution.opening()
    known = chance.choice([0, 0.7, 1])
    sizes = [len(step.before.cards_in(zone)) for zone in range(len(program.zones))]
    slots = zip(program.slots, step.before.values, strict=True)
    start = Start(
        [(int(value),) * 2 if chance.random() < known else (slot.low, slot.high) for slot, value in slots],
        [
            range(max(n - chance.randint(0, 1), 0), n + 1)
            if chance.random() < known
            else range(program.cards + 1)
            for n in sizes
        ],
    )
    return execution.anywhere(start)


def allows(program, steps, theory, chance, terms):
    """The solver's answer: "sat" if the encoding has these very steps, move for move and card for card."""
    execution = Execution(Shape(program), theory, chance.choice([1, 3, 7]))
    visit = entry(execution, program, steps[0], chance)
    pins = [agrees(execution, visit.state, steps[0].before, terms)]
    stops = {at for at, node in enumerate(program.nodes) if isinstance(node, ir.Head | ir.End | ir.Fail)}
    for step in steps:
        first = 0 if step.source == paths.START else graph.successors(program.nodes[step.source])[0]
        if first not in stops:
            run = execution.run({first: visit}, range(len(program.nodes)), stops, (), {})
            if not run.stops[step.after.at]:
                return "unsat"
            visit = paths.join(run.stops[step.after.at])
            for at, (index, values) in step.moves.items():
                ways = (
                    b.and_(is_taken, *map(execution.circuit.equal, arguments, map(b.const, values)))
                    for *offer, is_taken, arguments in run.moves
                    if offer == [at, index]
                )
                pins.append(b.or_(*ways))
    pins.append(agrees(execution, visit.state, steps[-1].after, terms))
    return answer(execution.circuit, b.and_(visit.condition, *pins))


def answers(program, theory, seed, runs, with_sums=True):
    chance, found = random.Random(seed), set()
    everything = observables(program, with_sums)
    for game in range(runs):
        steps = list(real_steps(program, seed + game, 10))
        first = chance.randrange(len(steps)) if game else 0
        terms = chance.sample(everything, min(len(everything), 40))
        found.add(allows(program, steps[first : first + chance.randint(1, 3)], theory, chance, terms))
    return found
