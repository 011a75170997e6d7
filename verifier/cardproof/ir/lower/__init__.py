"""From a setup to its program. `driver.py` shows how the parts fit together."""

from collections.abc import Sequence

from cardproof.check.blame import blaming
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.lower.driver import Lowering
from cardproof.ir.setup import Setup
from cardproof.syntax import limits, tree


def lower(
    setup: Setup, claims: Sequence[tree.Claim] = (), watch_rules: bool = False, unrolls: bool = False
) -> ir.Program:
    """Gauge i belongs to claim i. With `watch_rules`, each step, `after` hook and `if` gets one too.

    Claims change neither the moves on offer nor the course of any game. Nor does it if it `unrolls` the
    loops over a few numbers.
    """
    program, has_idle_ghosts = _lowered(setup, claims, watch_rules, unrolls, notes_sight=True)
    return _lowered(setup, claims, watch_rules, unrolls, notes_sight=False)[0] if has_idle_ghosts else program


def _lowered(
    setup: Setup, claims: Sequence[tree.Claim], watch_rules: bool, unrolls: bool, notes_sight: bool
) -> tuple[ir.Program, bool]:
    with blaming(setup.ruleset), effort.limited(limits.EFFORT):
        lowering = Lowering(
            setup, claims, watch_rules, example=None, notes_sight=notes_sight, unrolls=unrolls
        )
        with lowering.expressions.budget.reporting_limits():
            lowering.probes.look_at_start()
            lowering.play_main()
            return lowering.finish(), lowering.sightings.are_idle
