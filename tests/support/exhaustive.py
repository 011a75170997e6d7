"""Plays every game of a tiny ruleset by the evaluator that reads the source, which settles each claim."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import permutations
from typing import NamedTuple

from cardproof.check import types
from cardproof.syntax import tree
from support.reference import Evaluator
from support.reference_game import Choosing, Drawing, Ended, ReferenceGame, Shuffling

MOST_RUNS = 3000
# A count or a variable that gets this far most likely grows for ever.
LARGEST_NUMBER = 60


class TooLarge(Exception):
    pass


class Leg(NamedTuple):
    """Play from one numbered position to the next. The first leg is from "start", and a last one to None."""

    before: int | str
    after: int | None
    is_a_choice: bool
    # The steps whose run goes on all the way.
    steps: frozenset[str]


@dataclass
class Survey:
    """`game` has been through every game at its table, and so holds every reading and every rule used."""

    game: ReferenceGame
    edges: set[Leg]

    def can_stay_in(self, step):
        sorter = TopologicalSorter()
        for leg in self.edges:
            if step in leg.steps:
                sorter.add(leg.after, leg.before)
        try:
            sorter.prepare()
        except CycleError:
            return True
        return False

    def extreme(self, claim):
        return {"max": max, "min": min}[claim.assertion.form](self.game.readings[claim], default=None)

    def is_true(self, claim):
        said, readings = claim.assertion, self.game.readings[claim]
        match said.form:
            case "ends":
                return not self.can_stay_in(said.step.text if said.step else "main")
            case "possible":
                return 1 in readings
            case "holds" | "never_stuck" | "no_errors" | "has_outcome":
                return 0 not in readings
            case "max" | "min" if said.expected:
                return self.extreme(claim) == self.game.value(said.expected, {})
            case "max" | "min":
                return bool(readings)
        raise NotImplementedError(said.form)


def allowed_tables(ruleset):
    """One for each number of players that no `require` refuses, with the default options."""
    sizes = range(ruleset.players.least, ruleset.players.most + 1)
    tables = (Evaluator(ruleset, {"players": players}) for players in sizes)
    return [table for table in tables if table.is_allowed()]


def legs(game, most_runs, is_over=lambda: False):
    """Every way on from every position. While a leg is looked at, the game stands at its end."""
    numbers, pending = {}, [("start", game.position(), ())]
    for _ in range(most_runs):
        if not pending:
            return
        before, position, tasks = pending.pop()
        game.go_to(position)
        game.todo += tasks
        running, game.left = frozenset(game.running()), set()
        pause = game.advance()
        if isinstance(pause, Ended) or is_over():
            yield Leg(before, None, False, frozenset())
            continue
        position, known = game.position(), len(numbers)
        after = numbers.setdefault((pause, position), known)
        yield Leg(before, after, isinstance(pause, Choosing), running - game.left)
        if after == known:
            pending += [(after, position, tasks) for tasks in ways_on(game, pause)]
    raise TooLarge


def survey(ruleset, options, claims, most_runs=MOST_RUNS):
    game, edges = ReferenceGame(ruleset, options, claims), set()
    for leg in legs(game, most_runs):
        if leg.after is not None:
            numbers = (*game.state.times.values(), *game.state.variables.values())
            if any(abs(number or 0) > LARGEST_NUMBER for number in numbers):
                raise TooLarge
            edges.add(leg)
    return Survey(game, edges)


def ways_on(game, pause):
    match pause:
        case Choosing(_, moves) | Drawing(moves):
            return [tasks for _, tasks in moves]
        case Shuffling(pile):
            return [((game.arrange, pile, order),) for order in permutations(game.state.zones[pile])]
    return [()]


def readings_anywhere(ruleset, options, claim, chance, samples=200):
    """What a claim reads in positions made up at random, with no regard for the rules."""
    game, place = ReferenceGame(ruleset, options, [claim]), claim.assertion.place
    step = ruleset.steps.get(place.step.text) if isinstance(place, tree.Moment) else None
    found = set()
    for _ in range(samples):
        game.earlier, game.state = _any_state(game, chance), _any_state(game, chance)
        game.winners = [seat for seat in range(game.players) if chance.random() < 0.5]
        arguments = [
            _any_value(game, ruleset.types[p.name], chance) for p in (step.parameters if step else ())
        ]
        found.update(game.read(claim.assertion, arguments))
    return found


def _any_state(game, chance):
    state = game.state.copy()
    # Few zones at a time, so that some get most of the cards.
    open_zones = chance.choices([*state.zones], k=3)
    places = {card: chance.choice(open_zones) for card in range(len(game.faces))}
    for zone in state.zones:
        held = [card for card, place in places.items() if place == zone]
        state.zones[zone] = tuple(chance.sample(held, len(held)) if game.is_pile(zone) else held)
    for key in state.variables:
        state.variables[key] = _any_value(game, game.rules.types[game.rules.values[key[0]]], chance)
    state.times = {key: chance.randrange(4) for key in state.times}
    return state


def _any_value(game, type_, chance):
    if type_ == types.CARDS:
        return [card for card in range(len(game.faces)) if chance.random() < 0.5]
    if isinstance(type_, types.ZoneType):
        return chance.choice([zone for zone in game.state.zones if game.is_pile(zone) or not type_.ordered])
    if type_ == types.NUMBER:
        return chance.randint(-3, 6)
    size = {"bool": 2, "player": game.players, "card": len(game.faces)}.get(type_.name, len(type_.members))
    return chance.choice([*range(size), None] if type_.optional else range(size))
