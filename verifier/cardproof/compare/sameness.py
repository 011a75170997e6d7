"""Tries to prove, table by table, that two rulesets play the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Literal

from cardproof.compare.in_step import Ending, OutOfBounds, Side, search_in_step
from cardproof.compare.lockstep import Parting, parting_after
from cardproof.compare.same_program import is_same_program
from cardproof.engine.stepping.state import Draw
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import CardproofError

# Each of the first two is a proof.
Finding = Literal["same program", "complete search", "too large", "other luck", "differs"]
# So many pauses of one game show whether its deal alone is too much to search.
_GLANCE = 200


@dataclass(frozen=True)
class Sameness:
    """At one table. Where the search finds a difference, it has the `parting`."""

    players: int
    finding: Finding
    positions: int = 0
    parting: Parting | None = None

    @property
    def is_proved(self) -> bool:
        return self.finding in ("same program", "complete search")


def prove_sameness(tables: Sequence[tuple[ir.Program, ir.Program]], most: int) -> list[Sameness]:
    """From the smallest table up, as far as the first that differs. A search may visit `most` positions."""
    found: list[Sameness] = []
    for table in sorted(tables, key=lambda table: table[0].players):
        is_hopeless = any(smaller.finding == "too large" for smaller in found)
        found.append(_at_table(table, 0 if is_hopeless else most))
        if found[-1].parting:
            break
    return found


def _at_table(table: tuple[ir.Program, ir.Program], most: int) -> Sameness:
    players = table[0].players
    if is_same_program(table[0].setup, table[1].setup):
        return Sameness(players, "same program")
    if _has_too_many_deals(table[0], most):
        return Sameness(players, "too large")
    searched = search_in_step(table, most)
    # Like any game that is shown, a difference counts only once it has been replayed.
    if searched.ending is Ending.APART and (parting := parting_after(table, searched.records)):
        return Sameness(players, "differs", searched.positions, parting)
    findings: dict[Ending, Finding] = {Ending.SAME: "complete search", Ending.OTHER_LUCK: "other luck"}
    return Sameness(players, findings.get(searched.ending, "too large"), searched.positions)


def _has_too_many_deals(program: ir.Program, most: int) -> bool:
    """A guess, which only spares a search that would not finish."""
    side, drawn = Side(program), 0
    for _ in range(_GLANCE):
        try:
            pause = side.pause()
        except (OutOfBounds, CardproofError):
            return True
        if isinstance(pause, Draw):
            drawn += 1
            if comb(len(pause.outcomes) + drawn - 1, drawn) > most:
                return True
            side.draw(pause.outcomes[0])
        elif isinstance(pause, ir.Shuffle):
            side.shuffle()
            drawn = 0
        elif isinstance(pause, ir.Choose):
            side.choose(side.moves()[0])
        else:
            break
    return False
