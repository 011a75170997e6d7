"""Plays random games: they refute most false claims at once, and show the searches what is typical."""

import random
from collections import defaultdict
from collections.abc import Callable
from itertools import cycle

from cardproof.engine.machine import Machine, Move
from cardproof.engine.record import Record, record_of
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import CardproofError

_KEPT_PER_HEAD = 1_200
_LONGEST_GAME = 400
_STYLES = 4


class Samples:
    """`steps[head]` pairs a position at that head with the one at the head before it, if there was one."""

    def __init__(self, program: ir.Program) -> None:
        self.program = program
        self.pauses = self.games = 0
        self.steps: dict[int, list[tuple[Machine | None, Machine]]] = defaultdict(list)
        # Games that were still going when they were cut off, and so may hold a repeat.
        self.unfinished: list[Record] = []
        self._extremes: dict[tuple[int, bool], tuple[int, int, Callable[[], Record]]] = {}
        self._passes: dict[int, int] = defaultdict(int)
        self._random, self._styles = random.Random(0), cycle(range(_STYLES))

    def extreme(self, gauge: int, upward: bool) -> tuple[int, Record] | None:
        """The highest or lowest reading seen, with the shortest game that gave it."""
        found = self._extremes.get((gauge, upward))
        return (found[0] if upward else -found[0], found[2]()) if found else None

    def extend_to(self, pauses: int) -> None:
        while self.pauses < pauses:
            self.games += 1
            self.pauses += self._play()

    def look_for_shorter(self, gauge: int, upward: bool, pauses: int) -> None:
        """Plays games that are cut off at the length of the best so far. They are no fair sample, and not kept."""
        spent = 0
        while spent < pauses and (gauge, upward) in self._extremes:
            spent += self._play(longest=-self._extremes[gauge, upward][1])

    def _play(self, longest: int | None = None) -> int:
        """Styles take turns: advised, uniform, and two lopsided ones that reach the corners of a game."""
        style, pauses = next(self._styles), 5
        shuffles: list[tuple[int, ...]] = []
        made: list[tuple[int, Move]] = []
        choose = self._biased_chooser() if style >= 2 else lambda _, moves: self._random.choice(moves)
        steps = 0

        def shuffle(pile: list[int]) -> list[int]:
            self._random.shuffle(pile)
            shuffles.append(tuple(self._lopsided(pile) if style == 3 else pile))
            return list(shuffles[-1])

        def note(_node: int, gauge: int, value: int) -> None:
            lengths = len(shuffles), len(made)
            for upward, score in ((True, value), (False, -value)):
                entry = score, -(steps + len(made))
                if (gauge, upward) not in self._extremes or entry > self._extremes[gauge, upward][:2]:
                    record = lambda: record_of(self.program, shuffles[: lengths[0]], made[: lengths[1]])  # noqa: E731
                    self._extremes[gauge, upward] = *entry, record

        machine = Machine(self.program, shuffle)
        machine.on_reading = note
        previous: Machine | None = None
        try:
            while steps < _LONGEST_GAME and (longest is None or steps + len(made) < longest):
                node = machine.run()
                pauses += 1
                if isinstance(node, ir.Choose):
                    moves = machine.moves(advised=style == 0)
                    if moves:
                        made.append((machine.at, choose(machine, moves)))
                    machine.choose(made[-1][1] if moves else None)
                elif isinstance(node, ir.Head):
                    steps += 1
                    previous = self._keep(previous, machine.copy()) if longest is None else None
                else:
                    return pauses
        except CardproofError:
            return pauses
        if longest is None and len(self.unfinished) < 8:
            self.unfinished.append(record_of(self.program, shuffles, made))
        return pauses

    def _keep(self, previous: Machine | None, position: Machine) -> Machine:
        kept = self.steps[position.at]
        self._passes[position.at] += 1
        if len(kept) < _KEPT_PER_HEAD:
            kept.append((previous, position))
        elif (index := self._random.randrange(self._passes[position.at])) < len(kept):
            kept[index] = previous, position
        return position

    def _biased_chooser(self) -> Callable[[Machine, list[Move]], Move]:
        """Each player has a liking for each action, for the whole game."""
        likings: dict[tuple[int, str], float] = defaultdict(lambda: self._random.random() ** 4 + 1e-6)

        def choose(machine: Machine, moves: list[Move]) -> Move:
            if moves[0][0] == moves[-1][0]:
                return self._random.choice(moves)
            offers, player = machine.choice.offers, machine.mover()
            return self._random.choices(moves, [likings[player, offers[offer].action] for offer, _ in moves])[
                0
            ]

        return choose

    def _lopsided(self, pile: list[int]) -> list[int]:
        """An order that, dealt round the table, gives some seats the high cards or the long suits."""
        chance, faces = self._random, self.program.setup.pack.faces
        luck = [chance.random() for _ in range(self.program.players)]
        noise = chance.random() / 2
        places = sorted(range(len(pile)), key=lambda place: luck[place % len(luck)] + noise * chance.random())
        by_suit = chance.random() < 0.4
        ranked = sorted(pile, key=lambda card: (faces[card].suit or 0) if by_suit else card)
        return [card for _, card in sorted(zip(places, ranked, strict=True))]
