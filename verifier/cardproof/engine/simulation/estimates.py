"""Estimates the chance that a truth holds the first time play reaches its place."""

from dataclasses import dataclass, replace

from cardproof.engine.simulation.batches import simulate
from cardproof.engine.simulation.intervals import Interval
from cardproof.engine.stepping.bots import BotName
from cardproof.ir import build as b
from cardproof.ir import program as ir


@dataclass(frozen=True)
class Estimate:
    """Of `games` by this bot, so many `reached` the place, and in so many of those the truth `held`."""

    games: int
    reached: int
    held: int
    interval: Interval
    bot: BotName

    @property
    def share(self) -> float:
        return self.held / self.reached


def estimate_chance(
    program: ir.Program,
    gauge: int,
    *,
    games: int = 100_000,
    seconds: float = 2.0,
    seed: int = 0,
    bot: BotName = "advised",
    jobs: int = 1,
) -> Estimate | None:
    """For the first reading of a gauge that reads truths. None if no game took one.

    Fewer games are played if the `seconds` run out. Each is played only as far as that reading.
    """
    found = simulate(_until_read(program, gauge), games, seed=seed, bot=bot, jobs=jobs, seconds=seconds)
    if not found.finished:
        return None
    return Estimate(found.games, found.finished, found.wins[0], found.win_interval(0), bot)


def _until_read(program: ir.Program, gauge: int) -> ir.Program:
    """A game that finishes only at the gauge's first reading, which seat 0 wins if that is true."""
    nodes, others = list(program.nodes), [b.FALSE] * (program.players - 1)
    for at, node in enumerate(program.nodes):
        if isinstance(node, ir.End):
            nodes[at] = ir.Fail(node.span, "the game ends before the place is reached")
        elif isinstance(node, ir.Probe) and node.gauge == gauge:
            nodes[at] = ir.Branch(node.span, node.when, len(nodes), node.next)
            nodes.append(ir.End(node.span, (node.value, *others)))
    return replace(program, nodes=tuple(nodes), scores=None)
