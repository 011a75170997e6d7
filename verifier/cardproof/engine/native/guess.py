"""Native code for `Machine.guess`: the position as a bot imagines it."""

from collections.abc import Sequence

from cardproof.engine.native.assembly import WORD, Function, Value
from cardproof.engine.native.expressions import ExpressionWriter
from cardproof.engine.native.state import State
from cardproof.engine.peeking import Peek, is_named_card
from cardproof.engine.sight import Place, can_see


def write_guess(f: Function, state: State, seat: Value, peek: Peek) -> State:
    """Fills `state.spare`, and returns it."""
    guess = state.spare
    f.call(state.helper("guess", [WORD], lambda f, seat: _deal_unseen(f, state, seat)), seat)
    for number in peek.veiled:
        slot, value = state.program.slots[number], f.get(state.slots, number)
        if is_named_card(slot):
            is_known = (_unseen_cards(f, state, seat) & state.bit(f, f.extreme("max", value, 0))).equals(0)
            is_known &= value >= 0
        else:
            is_known = _sees(f, state, seat, [slot], f.resize(0))
        f.set(guess.slots, f.select(is_known, value, slot.initial), number)
    return guess


def _sees(f: Function, state: State, seat: Value, places: Sequence[Place], index: Value) -> Value:
    seats = range(state.program.players)
    table = state.module.table([can_see(viewer, place) for place in places for viewer in seats])
    sees, writer = f.get(table, index * len(seats) + seat).truth, ExpressionWriter(state, f)
    for number, place in enumerate(places):
        for viewer, seer in enumerate(place.seers):
            if not seer.is_const:
                sees |= index.equals(number) & seat.equals(viewer) & writer.truth(seer)
    return sees


def _unseen_cards(f: Function, state: State, seat: Value) -> Value:
    cards = f.variable(0, state.mask_bits)
    with f.each_below(state.zones) as zone, f.when(~_sees(f, state, seat, state.program.zones, zone)):
        f.set(cards, f.get(cards) | f.get(state.masks, zone))
    if sides := state.program.sides:
        with f.each_below(state.cards) as card, f.when(f.get(state.slots, card + sides.start).truth):
            f.set(cards, f.get(cards) & ~state.bit(f, card))
    return f.get(cards)


def _deal_unseen(f: Function, state: State, seat: Value) -> None:
    guess = state.spare
    f.copy(guess.slots, state.slots, state.position_size)
    unseen = _unseen_cards(f, state, seat)
    pool = f.variable(unseen, state.mask_bits)

    def deal_to(zone: Value) -> Value:
        card = f.lowest_bit(f.get(pool))
        f.set(pool, f.get(pool) & f.get(pool) - 1)
        guess.add(f, zone, state.bit(f, card))
        return card

    with f.each_below(state.zones) as zone, f.when(~_sees(f, state, seat, state.program.zones, zone)):
        held = f.get(state.masks, zone)
        f.set(guess.masks, held & ~unseen, zone)
        with f.when(~state.is_pile(f, zone)), f.each_below(f.count_bits(held & unseen)):
            deal_to(zone)
        with f.when(state.is_pile(f, zone)), f.each_below(f.count_bits(held)) as place:
            index = state.top(f, zone) + place
            with f.when((state.bit(f, state.card(f, zone, index)) & unseen).truth):
                guess.put(f, zone, index, deal_to(zone))
