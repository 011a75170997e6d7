"""The moves of an action, by the syntax tree alone. A move is the list of its arguments, the player first."""

from contextlib import suppress
from itertools import combinations, permutations

from cardproof.check import types
from support.reference_values import Blind, Fault, bound


def can(game, node, env):
    if not (action := game.rules.steps.get(node.offer.name.text)):
        return False
    player, written = game.present(node.player, env), node.offer.arguments
    supplied = [parameter for parameter in action.parameters[1:] if parameter.source is None]
    parameters = supplied if len(written) == len(supplied) else action.parameters[1:]
    given = {
        parameter: game.converted(argument, game.rules.types[parameter.name], env)
        for parameter, argument in zip(parameters, written, strict=False)
        if argument.span.text != "_"
    }
    asked = {place: given[p] for place, p in enumerate(action.parameters) if p.source and p in given}
    moves = legal_moves(game, action, player, [given[p] for p in supplied], with_if_able=bool(asked))
    return any(all(_is(game, move[place], named) for place, named in asked.items()) for move in moves)


def _is(game, chosen, named):
    if not isinstance(chosen, list):
        return game.same(chosen, named)
    return len(chosen) == len(named) and any(all(map(game.same, chosen, x)) for x in permutations(named))


def legal_moves(game, action, player, supplied, with_if_able=True, at_a_choice=False):
    moves, given = [[player]], iter(supplied)
    for parameter in action.parameters[1:]:
        if parameter.source is None:
            value = next(given)
            moves = [[*move, value] for move in moves]
        else:
            moves = [[*m, x] for m in moves for x in _choices(game, parameter, bound(action.parameters, m))]
    lines = [
        entry for entry in lines_on(game, action, is_advice=False) if with_if_able or not entry[1].if_able
    ]
    steps, alone = _narrowing(game, lines, moves), {}
    duties = {duty for duty, _ in lines}
    for duty in duties if at_a_choice and len(duties) > 1 else ():
        # A duty that has a fault without the others has no meaning alone.
        with suppress(Fault):
            alone[duty] = _narrowing(game, [entry for entry in lines if entry[0] is duty], moves)[-1][1]
    game.note_duties(moves, steps, alone)
    return steps[-1][1] if steps else moves


def _narrowing(game, lines, moves):
    """For each line in its turn: its duty, and the moves that it leaves."""
    steps = []

    def obeying(duty, line):
        return [move for move in moves if obeys(game, duty, [line], move)]

    for duty, line in ((duty, line) for duty, line in lines if not line.if_able):
        moves = obeying(duty, line)
        steps.append((duty, moves))
    for duty, kept in [(duty, obeying(duty, line)) for duty, line in lines if line.if_able]:
        if any(move in kept for move in moves):
            moves = [move for move in moves if move in kept]
        steps.append((duty, moves))
    return steps


def lines_on(game, action, is_advice):
    duties = (duty for duty in game.rules.duties.values() if duty.action.text == action.name.text)
    return [(duty, line) for duty in duties if duty.is_advice == is_advice for line in duty.demands]


def obeys(game, duty, lines, move):
    # The whole move is kept under the duty, for an `inherited` that names more of its arguments.
    env = {**dict(zip(duty.parameters, move, strict=False)), duty: move}
    is_bound = duty.when is None or game.value(duty.when, env)
    return not is_bound or all(game.value(line.condition, env) for line in lines)


def _choices(game, parameter, env):
    if parameter.is_blind:
        places = range(1, len(blind_items(game, parameter, env)) + 1)
        found = [Blind(place if _is_pile(game, parameter.source, env) else None) for place in places]
    else:
        found = _items(game, parameter, env)
    return [item for item in found if game.meets(parameter, item, env)]


def _items(game, parameter, env):
    found = game.items(parameter.source, env)
    if types.holds_cards(game.rules.types[parameter.source]):
        found = [card for card in range(len(game.faces)) if any(game.same(card, other) for other in found)]
    if parameter.count:
        sizes = (size for size in game.items(parameter.count, env) if size >= 0)
        return [[*cards] for size in sizes for cards in combinations(found, size)]
    # Of moves that read the same, the one with the earliest copies is made.
    return sorted(found) if game.rules.types[parameter.source] == types.GROUPS else found


def blind_items(game, parameter, env):
    """What may be taken. Those of a pile are in its order."""
    if _is_pile(game, parameter.source, env):
        return game.items(parameter.source, env)
    return _items(game, parameter, env)


def _is_pile(game, node, env):
    return isinstance(source := game.value(node, env), tuple) and game.is_pile(source)


def write_move(game, action, move):
    if action is None:
        return "decline"
    words = [action.name.text]
    for parameter, value in zip(action.parameters, move, strict=True):
        if parameter.is_blind:
            words += [str(value.place)] if value.place else []
        elif parameter.source and isinstance(value, list):
            words += [game.write(card, types.CARD) for card in value]
        elif parameter.source:
            words.append(game.write(value, game.rules.types[parameter.name]))
    return " ".join(words)
