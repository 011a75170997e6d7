"""The greatest probability of staying inside a step for ever, in a finite Markov decision process.

A *trap* is a position from which the players can keep play inside the step whatever the luck. Play that stays
inside for ever almost surely settles in an end component, all of whose positions are traps. So the answer is
the greatest probability of reaching a trap. Policy iteration finds it: the values of a policy are attained,
and once no move improves on them they are a fixed point, of which the optimum is the least.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from cardproof.prove.kernel.odds.tree import HIT, Row, solved

# The position that the players move to, for each of the `choices`.
Policy = Mapping[int, int]


@dataclass(frozen=True)
class Process:
    """Play starts at position 0. At one of the `choices` the players pick any position of its row."""

    rows: list[Row] = field(default_factory=list)
    choices: set[int] = field(default_factory=set)
    # Where the game is over, or at a head outside the step.
    outside: set[int] = field(default_factory=set)

    def under(self, policy: Policy) -> "Process":
        rows = [{policy[n]: Fraction(1)} if n in policy else row for n, row in enumerate(self.rows)]
        return replace(self, rows=rows, choices=self.choices - policy.keys())


def worst_play(process: Process, on_pause: Callable[[], None]) -> tuple[list[Fraction], Policy]:
    """For each position the greatest probability of staying, and a policy that attains them all."""
    before: dict[int, list[int]] = defaultdict(list)
    for position, row in enumerate(process.rows):
        for target in row:
            before[target].append(position)
    traps = _traps(process, before)
    # From each position that may lead to a trap, a step towards one.
    towards = {trap: min(traps.intersection(process.rows[trap])) for trap in traps}
    pending = deque(sorted(traps))
    while pending:
        target = pending.popleft()
        fresh = [position for position in before[target] if position not in towards]
        towards.update(dict.fromkeys(fresh, target))
        pending += fresh
    policy = {n: towards.get(n, min(process.rows[n])) for n in process.choices}
    while True:
        rows = process.under(policy).rows
        chain = [
            {HIT: Fraction(1)} if n in traps else row if n in towards else {} for n, row in enumerate(rows)
        ]
        masses = solved(chain, on_pause)
        values = [masses[position].held for position in range(len(rows))]
        best = {n: max(process.rows[n], key=values.__getitem__) for n in process.choices}
        better = {n: target for n, target in best.items() if values[target] > values[n]}
        if not better:
            return values, policy
        policy |= better


def _traps(process: Process, before: Mapping[int, list[int]]) -> set[int]:
    traps, freed = set(range(len(process.rows))) - process.outside, list(process.outside)
    options = {position: len(process.rows[position]) for position in process.choices}
    while freed:
        for position in traps.intersection(before[freed.pop()]):
            options[position] = options.get(position, 1) - 1
            if options[position] == 0:
                traps.remove(position)
                freed.append(position)
    return traps
