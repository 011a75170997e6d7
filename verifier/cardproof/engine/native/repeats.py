"""Native code that notices a position coming back, just as `loop_watch` does."""

from cardproof.engine.native.assembly import WORD, Function, Operand, Place, Value
from cardproof.engine.native.state import State
from cardproof.engine.positions import positions
from cardproof.ir import graph


class RepeatWatch:
    """With `is_exact` it compares as `Positions.exact`, and otherwise as `up_to_alike_cards`."""

    def __init__(self, state: State, patience: int, is_exact: bool) -> None:
        self._state, self._patience, self._is_exact = state, patience, is_exact
        self.heads = graph.heads(state.program)
        field = state.module.field
        self.quiet, self._kept_head = field(), field()
        self._kept = field(state.position_size // 8)
        # For each card of the kept position, the card now in its place.
        self._successors = field(state.cards + 1, 16)

    def has_returned(self, f: Function, head: Operand) -> Value:
        """Call once `quiet` has reached the patience. `head` is an index into `heads`."""

        def write(f: Function, head: Value) -> None:
            quiet = f.get(self.quiet)
            with f.when((quiet > self._patience) & head.equals(f.get(self._kept_head))):
                self._compare(f, head)
            with f.when((quiet & quiet - 1).equals(0)):
                f.copy(self._kept, self._state.slots, self._state.position_size)
                f.set(self._kept_head, head)

        return f.call(self._state.helper("has_returned", [WORD], write), head)

    def _compare(self, f: Function, head: Value) -> None:
        """Returns 1 if the positions are the same, and otherwise goes on."""
        state, earlier, different = self._state, self._kept.offset, f.label()
        known = positions(state.program)
        own = list(range(state.cards))
        likenesses = [own if self._is_exact else known.likeness(at) or own for at in self.heads]
        likeness = state.module.table([like for row in likenesses for like in row])

        def pair(old: Value, new: Value) -> None:
            kinds = [f.get(likeness, head * state.cards + card) for card in (old, new)]
            f.jump_if(kinds[0].differs(kinds[1]), different)
            f.set(self._successors, new, old + 1)

        with f.each_below(state.zones) as zone:
            old, new = f.get(state.masks.shifted(earlier), zone), f.get(state.masks, zone)
            f.jump_if(
                old.differs(new) if self._is_exact else f.count_bits(old).differs(f.count_bits(new)),
                different,
            )
        with f.each_below(state.zones) as zone:
            with f.when(state.is_pile(f, zone)), f.each_below(state.height(f, zone)) as index:
                old = state.card(f, zone, state.top(f, zone, earlier) + index, earlier)
                pair(old, state.card(f, zone, state.top(f, zone) + index))
            with f.when(~state.is_pile(f, zone)):
                left = f.variable(f.get(state.masks, zone), state.mask_bits)
                with f.each_bit(f.get(state.masks.shifted(earlier), zone)) as old:
                    pair(old, f.lowest_bit(f.get(left)))
                    f.set(left, f.get(left) & f.get(left) - 1)
        f.set(self._successors, -1)
        self._compare_slots(f, head, different)
        f.give(1)
        f.place(different)

    def _compare_slots(self, f: Function, head: Value, different: str) -> None:
        state, table = self._state, self._state.module.table
        slots, known = state.program.slots, positions(state.program)
        lives = [known.live(at) for at in self.heads]
        is_live: Place = table([slot in live for live in lives for slot in range(len(slots))])
        holds_card = table([slot.type.name == "card" for slot in slots])
        of_card = table([-1 if slot.card is None else slot.card for slot in slots])
        with f.each_below(len(slots)) as slot, f.when(f.get(is_live, head * len(slots) + slot)):
            card = f.get(of_card, slot)
            twin = slot - card + f.get(self._successors, card + 1)
            value = f.variable(f.get(state.slots.shifted(self._kept.offset), slot))
            with f.when(f.get(holds_card, slot)):
                f.set(value, f.get(self._successors, f.get(value) + 1))
            is_twin_live = f.get(is_live, head * len(slots) + twin).truth
            f.jump_if(~is_twin_live | f.get(state.slots, twin).differs(f.get(value)), different)
