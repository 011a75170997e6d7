"""Proposes windows: where to put the cut points for some assertions, and how far to unroll the loops."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from math import ceil, prod

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import INFINITY, SOURCES_OF_GROUPS, Op, subexpressions
from cardproof.prove.kernel.exact.circuit import Theory
from cardproof.prove.kernel.exact.k_induction import Window
from cardproof.prove.kernel.invariants_and_rankings import heads_inside
from cardproof.prove.search.context import Context

# Zones of up to so many cards are worth naming card by card: enough for the best five of seven.
NAMED = 7
# A loop first gets this many times the laps that it has on average, and no fewer than so many.
_MARGIN, _FEWEST_LAPS = 1.25, 2
# So many cards of one pile looked at by their place make a hand.
_SEVERAL = 4


def _is_event(node: ir.Node) -> bool:
    """Whether it is costly to encode."""
    return isinstance(node, ir.Choose) or bool(graph.zones_written(node))


class Windows:
    def __init__(self, context: Context) -> None:
        self._nodes, self._model, self._samples = context.program.nodes, context.exact, context.samples

    def around(self, targets: Collection[int], events: int) -> Window:
        """Goes back from the targets past so many choices and moves of cards, and cuts at the next."""
        cuts, frontier, passed = set[int](), set(targets), set[int]()
        for _ in range(events + 1):
            passed |= graph.reachable(frontier, self._back_to_events)
            cuts = {at for node in passed for at in self._model.predecessors[node]} - passed
            frontier = cuts
        # No loop is unrolled.
        looped = {
            head
            for head, end in self._model.shape.loop_ends.items()
            if {head, end} <= passed and self._is_closed(head, cuts)
        }
        return Window(frozenset(cuts | looped), 1, {}, self._theory(targets), NAMED)

    def _theory(self, targets: Collection[int]) -> Theory:
        """Arithmetic goes first for weighted sums and unbounded numbers, which SAT is poor at or blind to."""
        terms = subexpressions(e for at in targets for e in graph.expressions(self._nodes[at]))
        weighs = any(e.op is Op.SUM and not e.args[1].is_truth for e in terms)
        return Theory.ARITHMETIC if weighs or any(e.high == INFINITY for e in terms) else Theory.BOOLEAN

    def _back_to_events(self, at: int) -> Iterator[int]:
        return (node for node in self._model.predecessors[at] if not _is_event(self._nodes[node]))

    def _is_closed(self, head: int, cuts: set[int]) -> bool:
        """Whether play can get round the loop without passing a cut point."""
        end = self._model.shape.loop_ends[head]
        inside = graph.reachable(
            [end], lambda at: (n for n in self._model.predecessors[at] if head <= n <= end and n not in cuts)
        )
        return head in inside

    def weighs_cards_together(self, targets: Collection[int], directly: bool = False) -> bool:
        """Whether what they read is worked out from several cards of a zone at once, as a hand's value is.

        A running total that such a value is added to, or decides about, does not read it `directly`.
        """
        inside, _ = self._model.leading_to(set(targets), frozenset(self._model.shape.loop_ends))
        read = [e for at in targets for e in graph.expressions(self._nodes[at])]
        slots = graph.slots_read(read)
        for node in map(self._nodes.__getitem__, sorted(inside, reverse=True)):
            for slot, value in node.changes if isinstance(node, ir.Assign) else ():
                if slots.isdisjoint(slot.values):
                    continue
                sources = graph.slots_read([value])
                if not directly or sources.isdisjoint(slot.values):
                    read.append(value)
                    slots |= sources
        terms = subexpressions(read)
        is_nested = any((e.op is Op.SUM and e.height > 1) or e.op in SOURCES_OF_GROUPS for e in terms)
        has_product = any(e.op is Op.MUL and all(map(b.reads_cards, e.args)) for e in terms)
        by_pile = Counter(e.args[0] for e in terms if e.op is Op.AT)
        return is_nested or has_product or max(by_pile.values(), default=0) >= _SEVERAL

    def at_heads(self, depth: int) -> Window:
        return Window(frozenset(self._model.shape.loop_ends), depth, {}, Theory.ARITHMETIC, NAMED)

    def turns(self) -> dict[int, int]:
        """Where a lap has a turn for each seat: a node before each but the first, with the lap's head."""
        found: dict[int, int] = {}
        ends, last = self._model.shape.loop_ends, dict[object, int]()
        for at, node in enumerate(self._nodes):
            heads = [head for head, end in ends.items() if head < at <= end]
            if isinstance(node, ir.Choose) and heads:
                earlier, cut = last.get(key := (max(heads), node.span), at), at
                while self._dominators[cut] > earlier:
                    cut = self._dominators[cut]
                found |= {cut: max(heads)} if earlier < at else {}
                last[key] = at
        return found

    def regions(self, targets: Collection[int]) -> Iterator[Window]:
        """Ever larger ones, each from the start of a step, and at last from the start of the game."""
        starts = [self._starts_before(target) for target in targets]
        found = {
            frozenset(own[level] for own in starts if level < len(own)): None
            for level in range(max(map(len, starts), default=0) + 1)
        }
        return (self.from_cuts(cuts, targets) for cuts in found)

    def from_the_deal(self, targets: Collection[int]) -> list[Window]:
        """The smallest region with a shuffle in it, unless that has a loop."""
        for window in takewhile(lambda window: not window.is_unrolled, self.regions(targets)):
            inside, _ = self._model.leading_to(set(targets), window.cuts)
            if any(isinstance(self._nodes[at], ir.Shuffle) for at in inside):
                return [window]
        return []

    def of_step(self, step: str) -> Iterator[Window]:
        """Those in which every loop of the step is unrolled."""
        loops, ends = heads_inside(self._model.program, step), self._model.shape.loop_ends
        marks = ((at, node) for at, node in enumerate(self._nodes) if isinstance(node, ir.Mark))
        starts = frozenset(at for at, mark in marks if mark.starts and mark.step == step)
        # A step that restarts has its start inside its loop.
        if step != "main" and not any(head <= at <= ends[head] for head in loops for at in starts):
            yield self.from_cuts(starts, loops)
        yield self.from_cuts(frozenset(), loops)

    def from_cuts(self, cuts: frozenset[int], targets: Collection[int]) -> Window:
        inside, _ = self._model.leading_to(set(targets), cuts)
        laps = {head: self._usual_laps(head) for head in self._model.shape.loop_ends if head in inside}
        # Names pay where a few cards are weighed together, and cost in the play of a whole hand.
        has_play = any(
            isinstance(self._nodes[at], ir.Choose) and self._laps_at(at, laps) > 1 for at in inside
        )
        return Window(cuts, laps=laps, named=1 if has_play else NAMED)

    def events(self, window: Window, targets: Collection[int]) -> int:
        """About how many choices and moves of cards the window has once it is unrolled."""
        inside, _ = self._model.leading_to(set(targets), window.cuts)
        return sum(self._laps_at(at, window.laps) for at in inside if _is_event(self._nodes[at]))

    def _laps_at(self, at: int, laps: Mapping[int, int]) -> int:
        return prod(count for head, count in laps.items() if head <= at <= self._model.shape.loop_ends[head])

    def _usual_laps(self, head: int) -> int:
        steps, end = self._samples.steps_to(head), self._model.shape.loop_ends[head]
        entries = sum(not (step.before and head <= step.before.at <= end) for step in steps)
        return max(ceil(_MARGIN * len(steps) / max(entries, 1)), _FEWEST_LAPS)

    def _starts_before(self, target: int) -> list[int]:
        """Nearest first, the starts of the steps that it is in, and of earlier ones that have loops."""
        under_way, found, loops = self._under_way[target], [], 0
        at = target
        while at:
            at = self._dominators[at]
            node = self._nodes[at]
            if isinstance(node, ir.Mark) and node.starts and node.step != "main":
                passed = sum(at < head < target for head in self._model.shape.loop_ends)
                if at in under_way or passed > loops:
                    found.append(at)
                    loops = passed
        return found

    @cached_property
    def _under_way(self) -> list[tuple[int, ...]]:
        return graph.steps_under_way(self._nodes)

    @cached_property
    def _dominators(self) -> list[int]:
        """For each node the last that every way to it passes. The ways back into loops make no difference."""
        found = [0] * len(self._nodes)
        for at in range(1, len(self._nodes)):
            ways = {node for node in self._model.predecessors[at] if node < at}
            while len(ways) > 1:
                ways.add(found[latest := max(ways)])
                ways.remove(latest)
            found[at] = min(ways, default=0)
        return found
