"""Native code for `Machine.guess`: the position as a bot imagines it."""

from cardproof.engine.native.assembly import WORD, Function, Value
from cardproof.engine.native.state import State
from cardproof.engine.peeking import Peek, is_named_card
from cardproof.engine.visibility import can_see
from cardproof.ir import program as ir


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


def _sees(
    f: Function, state: State, seat: Value, places: list[ir.Zone] | list[ir.Slot], index: Value
) -> Value:
    seats = range(state.program.players)
    table = state.module.table([can_see(viewer, place) for place in places for viewer in seats])
    return f.get(table, index * len(seats) + seat).truth


def _unseen_cards(f: Function, state: State, seat: Value) -> Value:
    cards = f.variable(0, state.mask_bits)
    with f.each_below(state.zones) as zone, f.when(~_sees(f, state, seat, list(state.program.zones), zone)):
        f.set(cards, f.get(cards) | f.get(state.masks, zone))
    return f.get(cards)


def _deal_unseen(f: Function, state: State, seat: Value) -> None:
    guess = state.spare
    f.copy(guess.slots, state.slots, state.position_size)
    pool = f.variable(_unseen_cards(f, state, seat), state.mask_bits)
    with f.each_below(state.zones) as zone, f.when(~_sees(f, state, seat, list(state.program.zones), zone)):
        f.set(guess.masks, f.resize(0, state.mask_bits), zone)
        with f.each_below(f.count_bits(f.get(state.masks, zone))) as place:
            card = f.lowest_bit(f.get(pool))
            f.set(pool, f.get(pool) & f.get(pool) - 1)
            guess.add(f, zone, state.bit(f, card))
            with f.when(state.is_pile(f, zone)):
                guess.put(f, zone, guess.top(f, zone) + place, card)
