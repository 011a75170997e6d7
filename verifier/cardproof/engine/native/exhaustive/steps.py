"""Writes a program as a function that plays one step: from one stop to the next, as the tape says."""

from functools import reduce

from cardproof.engine.native.assembly import Function, Value
from cardproof.engine.native.exhaustive.loose_state import LooseState
from cardproof.engine.native.exhaustive.reduction import Reduction
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.game_writer import GameWriter
from cardproof.engine.native.offers import Moves
from cardproof.engine.native.selections import count_from_top
from cardproof.engine.native.state import Exit
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY

# Paths seldom meet in a loop that only reckons, so most of its laps are not worth storing.
_UNSTORED_LAPS = 64


def peak_index(gauge: int, upward: bool) -> int:
    return 2 * gauge + upward


class Steps(GameWriter):
    """`play` returns `Exit.GO_ON` at the next stop, whose index in `Reduction.stops` it leaves in `stop`."""

    state: LooseState

    def __init__(self, reduction: Reduction) -> None:
        super().__init__(reduction.program, advised=False, state=LooseState(reduction))
        field, program = self.module.field, self.program
        self._stops = {at: index for index, at in enumerate(reduction.stops)}
        self._reckonings, self._laps = reduction.reckonings, field()
        # The stored position that play goes on from, and which of its legal moves was made.
        self.stop, self.origin, self.move = field(), field(), field()
        # By `peak_index`: the highest reading, or the highest negated one, and the first origin to give it.
        self.peaks, self.peak_origins = field(2 * len(program.gauges)), field(2 * len(program.gauges))
        # For each node, whether it is a head at which play is broken off.
        self.barred = field(len(program.nodes), 8)
        # Play also gets to each stop from `begin`, so nothing that was worked out before it is at hand.
        self.ways_in.update(reduction.stops)
        self.play = self.write_game()

    def begin(self, f: Function) -> None:
        self.state.rewind(f)
        f.set(self.move, -1)
        f.set(self._laps, 0)
        f.switch(f.get(self.stop), [f"resume{at}" for at in self._stops])

    def arrive(self, f: Function, at: int) -> None:
        if at in self._stops:
            if at in self._reckonings:
                f.jump_if(f.increase(self._laps) < _UNSTORED_LAPS, f"resume{at}")
            f.set(self.stop, self._stops[at])
            f.give(Exit.GO_ON)
            f.place(f"resume{at}")

    def pass_head(self, f: Function, at: int) -> None:
        f.give_if(f.get(self.barred, at), Exit.FINISHED)

    def shuffle(self, f: Function, pile: Value) -> None:
        self.state.shuffle(f, pile)

    def pick(
        self, writer: ExpressionWriter, node: ir.Choose, offers: list[Moves], counts: list[Value]
    ) -> None:
        index = self.state.choose(writer.f, reduce(Value.__add__, counts))
        writer.f.set(self.move, index)
        self.make_nth(offers, counts, index)

    def conclude(self, writer: ExpressionWriter, at: int, node: ir.End | ir.Fail) -> None:
        """The probes before it have said all there is to say."""

    def note_duties(self, f: Function, narrowed: dict[str, Value]) -> None:
        """No claim is about them."""

    def _effect(self, writer: ExpressionWriter, at: int, node: ir.AnyEffect) -> None:
        if isinstance(node, ir.Probe):
            self._read(writer, node)
        if isinstance(node, ir.Deal):
            self._decide_deal(writer, node)
        super()._effect(writer, at, node)

    def _move_all(self, writer: ExpressionWriter, node: ir.MoveAll) -> None:
        """The order of the top few cards does not matter if they go to a set."""
        count = count_from_top(node.cards.binder.item, node.cards.condition)
        if count is None or writer.shapes(node.cards.binder.source) != {True}:
            return super()._move_all(writer, node)
        f, state = writer.f, self.state
        source, target = writer.pile(node.cards.binder.source), writer.zone(node.target)
        moved = f.extreme("min", writer.word(count), state.height(f, source))
        state.decide_dealt(f, source, f.resize(0), f.resize(1), moved, target)
        super()._move_all(writer, node)

    def _read(self, writer: ExpressionWriter, probe: ir.Probe) -> None:
        f = writer.f
        with f.when(writer.truth(probe.when)):
            value = f.resize(writer.copy().within(probe.value, -INFINITY, INFINITY))
            for upward, reading in ((True, value), (False, value * -1)):
                index = peak_index(probe.gauge, upward)
                with f.when(reading > f.get(self.peaks, index), is_rare=True):
                    f.set(self.peaks, reading, index)
                    f.set(self.peak_origins, f.get(self.origin), index)

    def _decide_deal(self, writer: ExpressionWriter, deal: ir.Deal) -> None:
        f = writer.f
        source, count = writer.pile(deal.source), writer.word(deal.count)
        targets = [(f.resize(writer.truth(condition)), writer.zone(zone)) for condition, zone in deal.targets]
        first = f.resize(0)
        stride = sum((is_dealt for is_dealt, _ in targets), first)
        for is_dealt, zone in targets:
            self.state.decide_dealt(f, source, first, stride, count * is_dealt, zone)
            first += is_dealt
