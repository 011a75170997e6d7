"""From a setup to its program."""

from collections.abc import Sequence
from contextvars import Context

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir.expr import Expr
from cardproof.ir.lower.expressions import pack_in_play
from cardproof.ir.lower.statements import StatementLowering
from cardproof.ir.lower.visibility import keep_secrets
from cardproof.ir.program import Program
from cardproof.ir.setup import Setup
from cardproof.syntax import limits, tree


def lower(setup: Setup, claims: Sequence[tree.Claim] = (), watch_rules: bool = False) -> Program:
    """Gauge i belongs to claim i. With `watch_rules`, each step and each `if` gets a gauge after those.

    Claims change neither the moves on offer nor the course of any game.
    """
    with effort.limited(limits.EFFORT):
        return _lower_main(StatementLowering(setup, claims, watch_rules), claims)


def _lower_main(lowering: StatementLowering, claims: Sequence[tree.Claim]) -> Program:
    main = lowering.ruleset.steps["main"]
    with lowering.reporting_limits():
        if not claims:
            lowering.tally_hooks = []
        lowering.prepare(claims)
        lowering.inline(main.name, main, ())
        lowering.end(main.name, [b.FALSE] * lowering.players, is_draw=False)
        return finish(lowering)


def start_zone(lowering: StatementLowering) -> int:
    zone = lowering.ruleset.values[pack_in_play(lowering).zone.text]
    return lowering.layout.families[zone].first


def finish(lowering: StatementLowering) -> Program:
    layout = lowering.layout
    return Program(
        setup=lowering.setup,
        scores=_scores(lowering),
        zones=tuple(layout.zones),
        slots=tuple(layout.slots),
        # In a fresh context, so that sight takes nothing from the allowance of effort.
        nodes=Context().run(keep_secrets, lowering.code.finish(), layout.slots),
        start_zone=start_zone(lowering),
        counters=lowering.counters,
        gauges=tuple(lowering.gauges),
    )


def _scores(lowering: StatementLowering) -> tuple[Expr, ...] | None:
    known = lowering.ruleset.types
    score = lowering.ruleset.values.get("score")
    if score is None or isinstance(score, tree.Tally) or known[score] != types.NUMBER:
        return None
    if isinstance(score, tree.Var) and lowering.ruleset.is_per_player(score):
        return tuple(map(lowering.layout.read, lowering.layout.families[score].numbers))
    if isinstance(score, tree.Def) and [known[p.name] for p in score.parameters] == [types.PLAYER]:
        with lowering.apart():
            return tuple(
                lowering.plain(lowering.apply(score, (b.const(s),))) for s in range(lowering.players)
            )
    return None
