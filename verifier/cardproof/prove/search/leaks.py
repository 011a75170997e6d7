"""Swap testing: plays a game, swaps cards that one seat has not seen, and plays it again."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice

from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Move
from cardproof.engine.record import Record, record_of
from cardproof.engine.stepping.state import GameState
from cardproof.engine.views import in_sight
from cardproof.ir import program as ir
from cardproof.ir.flow.foresight import is_pause
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.properties import Property
from cardproof.prove.kernel.twins import (
    UNSHUFFLED,
    Played,
    Spot,
    Twins,
    counterparts,
    is_leak,
    never_seen_unshuffled,
    sightings,
    suspects_of,
    twin_move,
)
from cardproof.prove.search.context import Context
from cardproof.syntax.diagnostics import CardproofError

# How many events may be played in all, at an effort of 1. It is some seconds' worth.
_EVENTS = 400_000
# A trial costs so many events' worth, however short it is.
_OVERHEAD = 30
# The most moves in a game, by turns: a short counterexample is the easiest to read.
_HORIZONS = (0, 2, 8, 30, 120, 500)
# Twins of one game for one seat; and tries for a plainer pair, once there is one.
_TWINS, _POLISH = 6, 150


@dataclass(frozen=True)
class _Swaps:
    """Places in the shuffles of a game whose cards change places."""

    pairs: tuple[tuple[Spot, Spot], ...]


def follow_the_flow(program: ir.Program, evidence: Evidence, _: Property) -> None:
    evidence.keeps_secrets = not suspects_of(program)


def swap_cards(context: Context, evidence: Evidence, effort: float, _: Property) -> None:
    evidence.twins = LeakSearch(context.program, context.check_time).find(effort)


def _may_differ(seat: int, game: Played, twin: Played) -> bool:
    """Far cheaper than comparing their views."""
    if game.machine.at != twin.machine.at or game.mover != twin.mover:
        return True
    program = game.machine.program
    for zone in range(len(program.zones)) if program.sides else ():
        if in_sight(game.machine, seat, zone) != in_sight(twin.machine, seat, zone):
            return True
    one, other = ([event for _, event in each.seen_by(seat)] for each in (game, twin))
    return one != other or (game.mover == seat and game.machine.offered() != twin.machine.offered())


class LeakSearch:
    def __init__(self, program: ir.Program, check_time: Callable[[], None]) -> None:
        self._program, self._check_time = program, check_time
        self._chance = random.Random(0)
        self._work = 0

    def find(self, effort: float) -> Twins | None:
        for trial in count():
            if self._work > _EVENTS * effort:
                break
            game = self._game(_HORIZONS[trial % len(_HORIZONS)], is_advised=trial // len(_HORIZONS) % 2 == 1)
            for seat in (
                self._chance.sample(range(self._program.players), self._program.players) if game else ()
            ):
                assert game is not None
                if found := self._against(seat, game):
                    return found
        return None

    def _against(self, seat: int, game: Played) -> Twins | None:
        for swaps in islice(self._swaps(seat, game), _TWINS):
            if pair := self._leak(seat, game, swaps):
                first, second = self._plainest(seat, pair, swaps)
                return Twins(seat, *(self._record(each) for each in (first, second)))
        return None

    def _record(self, game: Played) -> Record:
        return record_of(self._program, game.shuffles, ((at, move) for at, move, _ in game.made))

    # ---- Playing

    def _play(
        self, deal: Callable[[Played, list[int]], list[int]], move: Callable[[Played, GameState], Move | None]
    ) -> Played | None:
        """Until `move` has none. None unless that is at a pause."""
        self._check_time()
        state = GameState(self._program, record_events=True)
        game = Played(state.machine, state.shuffles)
        try:
            while state.steps < MAX_STEPS // 10:
                node = state.advance()
                if isinstance(node, ir.Shuffle):
                    state.arrange(deal(game, state.pile))
                elif isinstance(node, ir.Choose) and (chosen := move(game, state)):
                    game.made.append((state.machine.at, chosen, len(state.shuffles)))
                    state.choose(chosen)
                elif isinstance(node, ir.Choose | ir.End | ir.Fail):
                    return game if is_pause(node) else None
        except CardproofError:
            pass
        finally:
            self._work += len(game.events) + state.steps + _OVERHEAD
        return None

    def _game(self, horizon: int, is_advised: bool) -> Played | None:
        """A random game, of any length up to the `horizon`."""
        length = self._chance.randint(horizon // 3, horizon)

        def move(game: Played, state: GameState) -> Move | None:
            moves = state.moves()
            if not moves or (len(game.made) >= length and not state.machine.choice.is_chance):
                return None
            return self._chance.choice(state.advised(moves) if is_advised else moves)

        return self._play(lambda _, pile: self._chance.sample(pile, len(pile)), move)

    def _cut(self, game: Played, moves: int) -> Played | None:
        def move(copy: Played, _: GameState) -> Move | None:
            return game.made[len(copy.made)][1] if len(copy.made) < moves else None

        return self._play(lambda copy, _: list(game.shuffles[len(copy.shuffles)]), move)

    def _twin(self, seat: int, game: Played, swaps: _Swaps) -> Played | None:
        """It follows the game's moves for as long as it can."""
        drawn: dict[int, int] = {}
        for (shuffle, one), (_, other) in swaps.pairs:
            if shuffle == UNSHUFFLED and drawn.keys().isdisjoint({one, other}):
                drawn |= {one: other, other: one}

        def deal(twin: Played, pile: list[int]) -> list[int]:
            index = len(twin.shuffles)
            if index >= len(game.shuffles) or len(pile) != len(game.shuffles[index]):
                return pile
            spare = iter(sorted(set(pile) - set(game.shuffles[index])))
            order = [card if card in pile else next(spare) for card in game.shuffles[index]]
            for (shuffle, one), (_, other) in swaps.pairs:
                if shuffle == index:
                    order[one], order[other] = order[other], order[one]
            return order

        def move(twin: Played, state: GameState) -> Move | None:
            machine, moves = state.machine, state.moves()
            at, wanted, _ = game.made[len(twin.made)] if len(twin.made) < len(game.made) else (None, None, 0)
            if wanted is None or at != machine.at:
                return moves[0] if machine.choice.is_chance and moves else None
            is_own = not machine.choice.is_chance and machine.mover() == seat
            pairs = {} if is_own else {**drawn, **counterparts(game.shuffles, twin.shuffles)}
            wanted = twin_move(self._program, machine.choice, wanted, pairs)
            if machine.choice.is_chance:
                return wanted if wanted in moves else None
            return wanted if machine.find(machine.write(wanted), moves) == wanted else None

        return self._play(deal, move)

    # ---- Swapping

    def _swaps(self, seat: int, game: Played) -> Iterator[_Swaps]:
        """Many swaps show more, but other players' moves more often stay legal with few."""
        seen = {spot for _, _, spot in sightings(seat, game)}
        spots = ([(index, place) for place in range(len(order))] for index, order in enumerate(game.shuffles))
        rows = [*spots, [(UNSHUFFLED, card) for card in self._left_to_chance(seat, game)]]
        unseen = [free for row in rows if len(free := [spot for spot in row if spot not in seen]) > 1]
        while unseen:
            row = self._chance.choice(unseen)
            amount = self._chance.choice([1, 1, 3, len(row)])
            yield _Swaps(tuple((a, b) for a, b in (self._chance.sample(row, 2) for _ in range(amount))))

    def _left_to_chance(self, seat: int, game: Played) -> list[int]:
        """The unseen cards that were still unshuffled at the first draw, if there was one."""
        draws = (shuffles for at, _, shuffles in game.made if not ir.asks_a_player(self._program.nodes[at]))
        if (shuffles := next(draws, None)) is None:
            return []
        return sorted(never_seen_unshuffled(seat, game).difference(*game.shuffles[:shuffles]))

    def _leak(self, seat: int, game: Played, swaps: _Swaps) -> tuple[Played, Played] | None:
        twin = self._twin(seat, game, swaps)
        if twin is None:
            return None
        # The game is cut where the twin could not follow it, after any draws of its own.
        choices = [n for n, (at, _, _) in enumerate(game.made) if ir.asks_a_player(self._program.nodes[at])]
        followed = sum(ir.asks_a_player(self._program.nodes[at]) for at, _, _ in twin.made)
        first = self._cut(game, choices[followed]) if followed < len(choices) else game
        self._work += 2 * len(twin.events)
        return (
            (first, twin) if first and _may_differ(seat, first, twin) and is_leak(seat, first, twin) else None
        )

    def _plainest(self, seat: int, pair: tuple[Played, Played], swaps: _Swaps) -> tuple[Played, Played]:
        """The earliest pause, the fewest swaps, and if possible moves that read the same."""
        pair = self._earliest(seat, pair, swaps)
        for each in swaps.pairs:
            fewer = _Swaps(tuple(other for other in swaps.pairs if other is not each))
            if found := self._leak(seat, pair[0], fewer):
                pair, swaps = found, fewer
        for other in islice(self._swaps(seat, pair[0]), _POLISH):
            if len(swaps.pairs) == 1 and self._is_plain(seat, pair):
                break
            single = _Swaps(other.pairs[:1])
            if (found := self._leak(seat, pair[0], single)) and (
                len(swaps.pairs) > 1 or self._is_plain(seat, found)
            ):
                pair, swaps = found, single
        return self._earliest(seat, pair, swaps)

    def _is_plain(self, seat: int, pair: tuple[Played, Played]) -> bool:
        """Whether the moves read the same, and the seat sees no swapped card in the second game either."""
        return pair[0].made == pair[1].made and is_leak(seat, pair[1], pair[0])

    def _earliest(self, seat: int, pair: tuple[Played, Played], swaps: _Swaps) -> tuple[Played, Played]:
        """By bisection: a view keeps its log, so what has been given away mostly stays so."""
        choices = [
            n for n, (at, _, _) in enumerate(pair[0].made) if ir.asks_a_player(self._program.nodes[at])
        ]
        while choices:
            middle = len(choices) // 2
            shorter = self._cut(pair[0], choices[middle])
            if found := shorter and self._leak(seat, shorter, swaps):
                pair, choices = found, [n for n in choices if n < len(found[0].made)]
            else:
                choices = choices[middle + 1 :]
        return pair
