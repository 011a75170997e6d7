"""Plays two rulesets side by side, with the same cards and moves, until they part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal
from zlib import crc32

from cardproof.engine.chance import Chance, mix
from cardproof.engine.game import Game
from cardproof.engine.machine import Move
from cardproof.engine.record import Record
from cardproof.engine.stepping.bots import BotName
from cardproof.ir.program import Program

Kind = Literal["moves", "scores", "result"]
# Advised games reach the late rules of a match; uniform ones try what no sensible player would.
_MOST_MOVES: dict[BotName, int] = {"advised": 2_000, "uniform": 200}
_MOST_STEPS = 20_000
_GAMES_FOR_A_SHORTER = 60


@dataclass(frozen=True)
class Parting:
    """Both games stand at the first moment where they differ, after the same `moves`."""

    kind: Kind
    games: tuple[Game, Game]
    moves: int

    @property
    def length(self) -> tuple[int, int]:
        return self.moves, sum(game.steps for game in self.games)


@dataclass
class Search:
    """`unfinished` counts the games that were given up before their end."""

    games: int = 0
    decisions: int = 0
    unfinished: int = 0
    players: set[int] = field(default_factory=set)
    parting: Parting | None = None


class _SameLuck(Game):
    """Its luck depends on which cards or items there are, and not on the order that they were gathered in."""

    def __init__(self, program: Program, seed: int) -> None:
        self._times_shuffled: Counter[frozenset[int]] = Counter()
        self._times_drawn: Counter[frozenset[str]] = Counter()
        self._last_mixed = -1
        names = program.setup.pack.names
        self._tags = [crc32(f"{name}#{card - names.index(name)}".encode()) for card, name in enumerate(names)]
        super().__init__(program, seed, max_steps=_MOST_STEPS, record_events=False)

    def _mix(self, pile: list[int]) -> None:
        # Shuffling twice running is no different from shuffling once.
        if self.state.shuffles[-1:] == [tuple(pile)] and self._last_mixed == self.steps:
            return
        self._times_shuffled[cards := frozenset(pile)] += 1
        self._last_mixed = self.steps
        luck = Chance(self.seed, mix(self._times_shuffled[cards])).state
        pile.sort(key=lambda card: mix(luck ^ self._tags[card]))

    def _pick(self, moves: Sequence[Move]) -> Move:
        items = frozenset(map(self.machine.write, moves))
        self._times_drawn[items] += 1
        tag = crc32(" ".join(sorted(items)).encode())
        luck = Chance(self.seed, mix(self._times_drawn[items] << 32 | tag))
        return sorted(moves, key=self.machine.write)[luck.below(len(moves))]


def search(tables: Sequence[tuple[Program, Program]], games: int, seed: int) -> Search:
    """Tries each table in turn, for `games` games in all. Once a parting is found, looks for an earlier."""
    found = Search()
    while found.games < games:
        table, number = tables[found.games % len(tables)], found.games // len(tables)
        parting = _play(table, seed + number, number, found)
        found.games += 1
        found.players.add(table[0].players)
        if parting and not found.parting:
            games, tables = min(games, found.games + _GAMES_FOR_A_SHORTER), [table]
        if parting and (not found.parting or parting.length < found.parting.length):
            found.parting = parting
    return found


def _play(table: tuple[Program, Program], seed: int, number: int, found: Search) -> Parting | None:
    games = _SameLuck(table[0], seed), _SameLuck(table[1], seed)
    bot: BotName = "uniform" if number % 2 else "advised"
    # Each side's advice leads in turn.
    leader, follower = games[::-1] if number % 4 == 2 else games
    most = found.parting.moves if found.parting else _MOST_MOVES[bot]
    for moves in range(most + 1):
        if any(game.status == "stopped" for game in games):
            break
        if kind := _difference(*games):
            return Parting(kind, games, moves)
        if leader.status != "playing":
            return None
        follower.play(leader.play_bot(bot))
        found.decisions += 1
    found.unfinished += 1
    return None


def parting_after(table: tuple[Program, Program], records: Sequence[Record]) -> Parting | None:
    """Plays each side's record, which have the same moves, and tells whether the two then differ."""
    first, second = (
        Game(program, 0, record.shuffles, record_events=False, draws=record.draws)
        for program, record in zip(table, records, strict=True)
    )
    moves = records[0].decisions
    for move in moves:
        first.play(move)
        second.play(move)
    kind = None if "stopped" in (first.status, second.status) else _difference(first, second)
    return Parting(kind, (first, second), len(moves)) if kind else None


def _difference(first: Game, second: Game) -> Kind | None:
    if first.status != second.status or (first.status != "playing" and first.winners != second.winners):
        return "result"
    scores = first.scores, second.scores
    if None not in scores and scores[0] != scores[1]:
        return "scores"
    if first.player != second.player or set(first.legal_moves) != set(second.legal_moves):
        return "moves"
    return None
