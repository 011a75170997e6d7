"""Wires the parts of lowering together, and makes a program of what they emit."""

from collections.abc import Sequence
from contextvars import Context

from cardproof.check import types
from cardproof.ir import build as b
from cardproof.ir import effort
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower.call_stack import CallStack
from cardproof.ir.lower.card_moves import CardMoves
from cardproof.ir.lower.chance import Chance
from cardproof.ir.lower.choices import Choices
from cardproof.ir.lower.constants import constants, pack_in_play
from cardproof.ir.lower.effects import Effects
from cardproof.ir.lower.emitter import Emitter
from cardproof.ir.lower.ghosts import Ghosts
from cardproof.ir.lower.inlining import Inliner
from cardproof.ir.lower.layout import Layout
from cardproof.ir.lower.loops import Loops
from cardproof.ir.lower.offers import Offers
from cardproof.ir.lower.probes import Probes
from cardproof.ir.lower.sight import settle_sight
from cardproof.ir.lower.sightings import Sightings
from cardproof.ir.lower.snapshots import without_unread
from cardproof.ir.lower.statements import Statements
from cardproof.ir.lower.values import plain
from cardproof.ir.lower.visibility import keep_secrets
from cardproof.ir.setup import Setup
from cardproof.syntax import tree

_EFFORT_PER_NAME = 20


class Lowering:
    """For one program: a game with these claims, or an example. No part is handed this object."""

    def __init__(
        self,
        setup: Setup,
        claims: Sequence[tree.Claim],
        watch_rules: bool,
        example: tree.Example | None,
        notes_sight: bool = True,
        unrolls: bool = False,
    ) -> None:
        ruleset, expressions = setup.ruleset, constants(setup)
        symbols, budget = expressions.symbols, expressions.budget
        faults, lists = expressions.faults, expressions.lists
        layout = symbols.known_layout = Layout(setup, constants(setup).constant)
        with budget.reporting_limits():
            effort.spend(_EFFORT_PER_NAME * (len(layout.slots) + len(layout.zones) + len(ruleset.steps)))
        readers: Sequence[tree.Node] = [example] if example else claims
        tallies = (d for d in ruleset.values.values() if readers and isinstance(d, tree.Tally))
        hooks = [hook for tally in tallies for hook in tally.hooks]

        code, stack = Emitter(), CallStack()
        self.over = code.label()
        outside = self.over if example else None
        offers = Offers(symbols, budget, faults, lists, expressions)
        probes = Probes(claims, watch_rules, code, expressions)
        ghosts = Ghosts(symbols, code, stack, faults, expressions)
        ghosts.add_counters([*readers, *hooks])
        effects = Effects(symbols, code, faults, probes)
        self.sightings = Sightings(symbols, effects)
        if notes_sight:
            self.sightings.add_ghosts([*readers, *hooks])
        expressions.seen = self.sightings.seen
        loops = Loops(symbols, budget, code, stack, lists, effects, unrolls)
        shuffles = example is None or any(isinstance(line, tree.ScriptedDeal) for line in example.script)
        moves = CardMoves(symbols, faults, lists, expressions, effects, loops, shuffles)
        inliner = Inliner(ruleset, code, stack, expressions, effects, loops, probes, ghosts, hooks, outside)
        chance = Chance(code, expressions, effects, leads_with_first=example is not None)
        choices = Choices(symbols, code, expressions, offers, effects, probes, inliner, chance)
        self.statements = Statements(
            expressions, code, effects, probes, ghosts, loops, moves, inliner, choices, chance
        )
        # The language is recursive, so three parts are needed by parts that they are made from.
        expressions.can, expressions.ghost, inliner.block = offers.can, ghosts.read, self.statements.block

        with budget.reporting_limits():
            settle_sight(expressions)

        self.setup, self.layout, self.expressions, self.code = setup, layout, expressions, code
        self.probes, self.ghosts, self.inliner = probes, ghosts, inliner
        self.effects, self.moves, self.offers = effects, moves, offers

    def play_main(self) -> None:
        main = self.setup.ruleset.steps["main"]
        self.inliner.inline(main.name, main, ())
        self.statements.end(main.name, [b.FALSE] * self.setup.players, is_draw=False)

    def start_zone(self) -> int:
        zone = self.setup.ruleset.values[pack_in_play(self.expressions).zone.text]
        return self.layout.families[zone].first

    def finish(self) -> ir.Program:
        nodes = without_unread(self.code.finish(), self.effects.rows | self.ghosts.rows)
        return ir.Program(
            setup=self.setup,
            scores=self._scores(),
            zones=tuple(self.layout.zones),
            slots=tuple(self.layout.slots),
            # In a fresh context, so that sight takes nothing from the allowance of effort.
            nodes=Context().run(keep_secrets, nodes, self.layout.slots),
            start_zone=self.start_zone(),
            counters=self.ghosts.counters,
            gauges=tuple(self.probes.gauges),
            sides=self.layout.sides,
        )

    def _scores(self) -> tuple[Expr, ...] | None:
        ruleset = self.setup.ruleset
        known, score = ruleset.types, ruleset.values.get("score")
        if score is None or isinstance(score, tree.Tally) or known[score] != types.NUMBER:
            return None
        if isinstance(score, tree.Var) and ruleset.is_per_player(score):
            return tuple(map(self.layout.read, self.layout.families[score].numbers))
        if isinstance(score, tree.Def) and [known[p.name] for p in score.parameters] == [types.PLAYER]:
            seats = map(b.const, range(self.setup.players))
            with self.expressions.faults.apart():
                return tuple(plain(self.expressions.apply(score, (seat,))) for seat in seats)
        return None
