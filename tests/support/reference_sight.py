"""Who sees what, and what advice leaves to a bot, by the syntax tree alone."""

from support.reference_moves import lines_on, obeys, write_move
from support.reference_values import Fault


def can_see(game, seat, key):
    """`key` is that of a zone or of a variable."""
    sight = game.rules.values[key[0]].sight
    match sight.text if sight else "public":
        case "public":
            return True
        case "hidden":
            return False
        case "private":
            return key[1] == seat
    raise NotImplementedError(sight.text)


def zones_seen(game, seat):
    """The cards of each zone as written, with None for those out of sight."""
    return [
        tuple(game.rules.spelling.write(game.faces[c]) if can_see(game, seat, zone) else None for c in held)
        for zone, held in game.state.zones.items()
    ]


def guess(game, seat):
    state = game.state.copy()
    unseen = [zone for zone in state.zones if not can_see(game, seat, zone)]
    cards = iter(sorted(card for zone in unseen for card in state.zones[zone]))
    state.zones |= {zone: tuple(next(cards) for _ in state.zones[zone]) for zone in unseen}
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
