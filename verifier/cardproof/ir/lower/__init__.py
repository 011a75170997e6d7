"""From a setup to its program. `driver.py` shows how the parts fit together."""

from collections.abc import Sequence

from cardproof.check.blame import blaming
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.lower.driver import Lowering
from cardproof.ir.lower.emitter import Origin
from cardproof.ir.lower.expressions import Expressions
from cardproof.ir.setup import Setup
from cardproof.syntax import limits, tree


def lower(
    setup: Setup, claims: Sequence[tree.Claim] = (), watch_rules: bool = False, unrolls: bool = False
) -> ir.Program:
    """Gauge i belongs to claim i. With `watch_rules`, each step, `after` hook and `if` gets one too.

    Claims change neither the moves on offer nor the course of any game. Nor does it if it `unrolls` the
    loops over a few numbers.
    """
    program, lowering = _lowered(setup, claims, watch_rules, unrolls, notes_sight=True)
    if lowering.sightings.are_idle:
        program, _ = _lowered(setup, claims, watch_rules, unrolls, notes_sight=False)
    return program


def lower_to_explain(setup: Setup, claim: tree.Claim) -> tuple[ir.Program, list[Origin | None], Expressions]:
    """With each node's origin, and the means to lower more of the source for the same program."""
    program, lowering = _lowered(setup, [claim], watch_rules=False, unrolls=False, notes_sight=True)
    return program, lowering.code.origins, lowering.expressions


def _lowered(
    setup: Setup, claims: Sequence[tree.Claim], watch_rules: bool, unrolls: bool, notes_sight: bool
) -> tuple[ir.Program, Lowering]:
    with blaming(setup.ruleset), effort.limited(limits.EFFORT):
        lowering = Lowering(
            setup, claims, watch_rules, example=None, notes_sight=notes_sight, unrolls=unrolls
        )
        with lowering.expressions.budget.reporting_limits():
            lowering.probes.look_at_start()
            lowering.play_main()
            return lowering.finish(), lowering
