"""Who sees what, and what advice leaves to a bot, by the syntax tree alone."""

from cardproof.check import types
from cardproof.syntax import tree
from support.reference_moves import lines_on, obeys, write_move
from support.reference_values import Fault


def can_see(game, seat, key):
    """`key` is that of a zone or of a variable."""
    sight = game.rules.values[key[0]].sight
    if isinstance(sight, tree.SeenBy):
        try:
            return seat in game.items(sight.viewers, {sight.index: key[-1]})
        except Fault:
            return False
    return {"public": True, "hidden": False, "private": key[-1] == seat}[sight.text if sight else "public"]


def _unseen_cards(game, seat):
    zones = game.state.zones
    return {
        card for zone in zones if not can_see(game, seat, zone) for card in zones[zone]
    } - game.state.face_up


def zones_seen(game, seat):
    """The cards of each zone as written, with None for those out of sight, which in a set come last."""
    unseen, found = _unseen_cards(game, seat), []
    for zone, held in game.state.zones.items():
        cards = held if game.is_pile(zone) else sorted(held, key=lambda card: card in unseen)
        found.append(tuple(None if card in unseen else game.write(card, types.CARD) for card in cards))
    return found


def variables_seen(game, seat):
    """How many."""
    variables = (key for key in game.state.variables if not isinstance(game.rules.values[key[0]], tree.Tally))
    return sum(can_see(game, seat, key) for key in variables)


def guess(game, seat):
    state, unseen = game.state.copy(), _unseen_cards(game, seat)
    cards = iter(sorted(unseen))
    for zone, held in state.zones.items():
        guessed = [next(cards) if card in unseen else card for card in held]
        state.zones[zone] = tuple(guessed if game.is_pile(zone) else sorted(guessed))
    state.variables |= {key: x for key, x in game.starting_values.items() if not can_see(game, seat, key)}
    return state


def advised(game, seat):
    """The moves that advice leaves at the latest choice. None if it has a fault, which may do anything."""
    left = dict(game.on_offer)
    truth, game.state = game.state, guess(game, seat)
    try:
        for action in filter(None, left):
            for advice, line in lines_on(game, action, is_advice=True):
                kept = [move for move in left[action] if obeys(game, advice, [line], move)]
                has_others = any(moves for other, moves in left.items() if other is not action)
                if kept or (has_others and not line.if_able):
                    left[action] = kept
    except Fault:
        return None
    finally:
        game.state = truth
    return sorted({write_move(game, action, move) for action, moves in left.items() for move in moves})
