"""One game from the deal on: it pauses at each choice, and knows how it got there."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cardproof.engine import loops
from cardproof.engine.chance import BOT_STREAM, Chance
from cardproof.engine.machine import Move
from cardproof.engine.narration.refusals import why_not
from cardproof.engine.positions import positions
from cardproof.engine.record import Misfit, Record, Replay, read_draw, record_of
from cardproof.engine.stepping.bots import BotName, bot_named
from cardproof.engine.stepping.state import Bot, GameState
from cardproof.engine.views import View, view_of
from cardproof.ir import program as ir
from cardproof.syntax.diagnostics import Code, error

Status = Literal["playing", "finished", "loops", "stopped", "failed"]
MAX_STEPS = 100_000
_ITEMS_LISTED = 24


@dataclass(frozen=True)
class History:
    """All that it takes to bring a game to where it is, with the same luck to come."""

    seed: int
    stacked: tuple[tuple[int, ...], ...]
    max_steps: int
    moves: tuple[Move, ...]
    bot_luck: int
    draws: tuple[str, ...]


@dataclass
class MissingItem(Exception):
    """Entry `index` of the draws is none of the `items` that could be taken."""

    index: int
    items: list[str]

    @property
    def hint(self) -> str:
        more = " …" if len(self.items) > _ITEMS_LISTED else ""
        return f"it could be {', '.join(self.items[:_ITEMS_LISTED])}{more}"


class Game:
    """The first shuffles give the orders in `stacked`, and the first `draws` the items named.

    The rest follow from `seed`.
    """

    def __init__(
        self,
        program: ir.Program,
        seed: int = 0,
        stacked: Sequence[tuple[int, ...]] = (),
        max_steps: int = MAX_STEPS,
        record_events: bool = True,
        draws: Sequence[str] = (),
    ) -> None:
        self.program, self.seed = program, seed
        self.state = GameState(program, record_events)
        self.machine = self.state.machine
        self.status: Status = "playing"
        self.max_steps, self._stacked = max_steps, tuple(stacked)
        self._given_draws = tuple(draws)
        # How many items have been taken at random.
        self.draws = 0
        self._chance, self._bot_chance = Chance(seed), Chance(seed, BOT_STREAM)
        self._watch = loops.loop_watch()
        self._legal: Sequence[Move] = []
        self._advance()

    @staticmethod
    def repeat(program: ir.Program, history: History) -> Game:
        game = Game(program, history.seed, history.stacked, history.max_steps, draws=history.draws)
        for move in history.moves:
            game._make(move)
        game._bot_chance.state = history.bot_luck
        return game

    @property
    def history(self) -> History:
        moves = tuple(move for at, move in self.state.made if ir.asks_a_player(self.program.nodes[at]))
        luck = self._bot_chance.state
        return History(self.seed, self._stacked, self.max_steps, moves, luck, self._given_draws)

    @property
    def player(self) -> int | None:
        """The seat that must move."""
        return self.machine.mover() if self.status == "playing" else None

    @property
    def moves(self) -> Sequence[Move]:
        """Those of `legal_moves`, without the work of writing them out."""
        return self._legal

    @property
    def legal_moves(self) -> list[str]:
        return [self.machine.write(move) for move in self._legal]

    @property
    def winners(self) -> list[int]:
        node = self.program.nodes[self.machine.at]
        won = self.machine.evaluate(*node.winners) if isinstance(node, ir.End) else ()
        return [seat for seat, has_won in enumerate(won) if has_won]

    @property
    def scores(self) -> list[int] | None:
        return self.machine.scores

    @property
    def times(self) -> dict[str, int]:
        return self.machine.times

    @property
    def failure(self) -> ir.Fail | None:
        node = self.program.nodes[self.machine.at]
        return node if isinstance(node, ir.Fail) else None

    @property
    def steps(self) -> int:
        return self.state.steps

    @property
    def decisions(self) -> int:
        return len(self.state.made) - self.draws

    @property
    def shuffles(self) -> int:
        return len(self.state.shuffles)

    @property
    def record(self) -> Record:
        return record_of(self.program, self.state.shuffles, self.state.made)

    @property
    def loop(self) -> loops.Loop | None:
        if self.status != "loops":
            return None
        replay = Replay(self.program, self.record)
        for _ in replay:
            if replay.steps > self.steps - self._watch.streak:
                break
        return loops.measure(replay.state, self.state)

    def is_within(self, record: Record) -> bool:
        """Whether the game has needed no more luck than the record holds."""
        return self.shuffles <= len(record.shuffles) and self.draws <= len(record.draws)

    def view(self, seat: int) -> View:
        return view_of(self.machine, seat)

    def find(self, text: str) -> Move | None:
        """The legal move that the text means."""
        return self.machine.find(text, self._legal)

    def play(self, move: str) -> None:
        """Make one of `legal_moves`."""
        meant = self.find(move)
        if meant is None:
            hint = why_not(self.machine, move) if self._legal else "the game is over"
            raise error(Code.ILLEGAL_MOVE, f"`{move}` is not a legal move", hint=hint)
        self._make(meant)

    def play_bot(self, bot: BotName | Bot = "advised") -> str:
        """Let a bot move, and return its move."""
        if self.status != "playing":
            raise error(Code.ILLEGAL_MOVE, "the game is over")
        move = self._bot(bot)(self.state, self._legal)
        assert move is not None, "the bot must move"
        text = self.machine.write(move)
        self._make(move)
        return text

    def play_out(self, bot: BotName | Bot = "advised") -> None:
        """Let a bot make every move that is left, unless it leaves the game."""
        player = self._bot(bot)
        while self._legal and (move := player(self.state, self._legal)):
            self._make(move)

    def go_on(self, max_steps: int) -> None:
        """Takes up a stopped game under a higher limit."""
        self.status, self.max_steps = "playing", max_steps
        self._advance()

    def copy(self) -> Game:
        twin = copy.copy(self)
        twin.state = self.state.copy()
        twin.machine, twin._watch = twin.state.machine, copy.copy(self._watch)
        twin._chance, twin._bot_chance = copy.copy(self._chance), copy.copy(self._bot_chance)
        return twin

    def __eq__(self, other: object) -> bool:
        """Whether both are at the same position of the same game, however they got there."""
        if not isinstance(other, Game):
            return NotImplemented
        if self.program is not other.program and _origin(self.program) != _origin(other.program):
            return False
        position = positions(self.program).exact
        results = [(game.status, game.scores, game.winners, position(game.machine)) for game in (self, other)]
        return results[0] == results[1]

    def _bot(self, bot: BotName | Bot) -> Bot:
        return bot_named(bot, self._bot_chance) if isinstance(bot, str) else bot

    def _make(self, move: Move) -> None:
        self._watch.streak = 0
        self.state.choose(move)
        self._advance()

    def _advance(self) -> None:
        # Exact types are compared, which is quicker than `isinstance`.
        state, self._legal = self.state, []
        while self.status == "playing":
            node = state.advance()
            if type(node) is ir.Choose:
                moves = state.moves()
                if not moves:
                    state.choose(None)
                elif node.is_chance:
                    state.choose(self._draw(moves))
                    self.draws += 1
                    self._watch.streak = 0
                else:
                    self._legal = moves
                    return
            elif type(node) is ir.Head:
                if self._watch.period(self.machine):
                    self.status = "loops"
                elif state.steps > self.max_steps:
                    self.status = "stopped"
            elif type(node) is ir.Shuffle:
                state.arrange(self._shuffle(state.pile))
            else:
                self.status = "finished" if isinstance(node, ir.End) else "failed"

    def _pick(self, moves: Sequence[Move]) -> Move:
        return moves[self._chance.below(len(moves))]

    def _draw(self, moves: Sequence[Move]) -> Move:
        # As for a shuffle, the seed is drawn on even where the item is given.
        picked = self._pick(moves)
        if self.draws >= len(self._given_draws):
            return picked
        return self._named_draw(self._given_draws[self.draws], moves)

    def _named_draw(self, item: str, moves: Sequence[Move]) -> Move:
        move = read_draw(self.machine, item, moves)
        if move is None:
            items = Record(moves=tuple(map(self.machine.write, moves))).draws
            raise MissingItem(self.draws, list(dict.fromkeys(items)))
        return move

    def _mix(self, pile: list[int]) -> None:
        self._chance.shuffle(pile)

    def _shuffle(self, pile: list[int]) -> list[int]:
        index = len(self.state.shuffles)
        # Drawn even for a stacked pile, so that later shuffles are those of the same seed unstacked.
        self._mix(pile)
        if index < len(self._stacked):
            if sorted(self._stacked[index]) != sorted(pile):
                raise Misfit(index, self.machine, tuple(pile))
            pile = list(self._stacked[index])
        self._watch.streak = 0
        return pile


def _origin(program: ir.Program) -> object:
    """All that a program was made from."""
    texts = [file.source.text for file in program.setup.ruleset.files]
    return texts, program.setup.options, [gauge.name for gauge in program.gauges]
