"""Puts together what the evidence shows of the chance that a step ends."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from cardproof.ir.program import Program
from cardproof.prove.kernel.ending.loops import loops_inside, ranking_for
from cardproof.prove.kernel.ending.lucky_deals import support_of
from cardproof.prove.kernel.ending.stalemates import proof_of
from cardproof.prove.kernel.ending.weighing import Bounds, bounds
from cardproof.prove.kernel.evidence import Evidence, Stalemate
from cardproof.prove.kernel.invariants_and_rankings import Goal
from cardproof.prove.results import Method


class InPractice(NamedTuple):
    """The chance lies from `low` to `high`."""

    low: Fraction
    high: Fraction
    method: Method
    # The one that shows it to be 0.
    stalemate: Stalemate | None = None


def in_practice(
    program: Program, step: str, evidence: Evidence, goals: Sequence[Goal]
) -> tuple[InPractice, list[Goal]]:
    """With those of the proved `goals` that it rests on."""
    known = Bounds()
    for how in evidence.graphs:
        if how.step == step:
            known = known.within(bounds(program, how))
    for said in evidence.stalemates:
        if said.step == step and proof_of(program, said):
            return InPractice(*known.within(Bounds(high=Fraction(0))), Method.STALLING, said), []
    needed: list[Goal] = []
    for head in loops_inside(program, step):
        if (support := _way_out(program, head, evidence, goals)) is None:
            return InPractice(*known, Method.WEIGHING), []
        needed += support
    return InPractice(*known.within(Bounds(low=Fraction(1))), Method.LUCK), needed


def _way_out(program: Program, head: int, evidence: Evidence, goals: Sequence[Goal]) -> list[Goal] | None:
    if ranking := ranking_for(program, head, goals):
        return [ranking]
    supports = (support_of(program, deal, goals) for deal in evidence.lucky_deals if deal.head == head)
    return next((support for support in supports if support is not None), None)
