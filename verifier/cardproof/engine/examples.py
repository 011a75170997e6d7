"""Plays a ruleset's examples, and says where one differs from what it expects."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import assert_never

from cardproof.check import types
from cardproof.check.blame import blaming
from cardproof.check.declarations import DECLINE
from cardproof.check.ruleset import Ruleset
from cardproof.check.uses import is_within
from cardproof.engine.dealt import Undealable, order_for
from cardproof.engine.events import Chose, Moved, Sealed
from cardproof.engine.game import Game, MissingItem
from cardproof.engine.machine import Machine, Move
from cardproof.engine.narration.move_shapes import described
from cardproof.engine.narration.refusals import duty_against
from cardproof.engine.record import read_draw
from cardproof.engine.stepping.state import GameState
from cardproof.ir.configure import configure, example_settings
from cardproof.ir.lower.examples import OUT_OF_PLAY, Condition, ExampleProgram, Operand, lower_example
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError, Code, Span, did_you_mean, error

_MOVES_NAMED = 60


@dataclass(frozen=True)
class Difference:
    """The first line of an example that came out otherwise."""

    span: Span
    message: str


@dataclass(frozen=True)
class Turn:
    """A line of an example, and who was to move before it: None once play is over."""

    line: tree.ScriptedMove | tree.ExpectMoves | tree.Expect
    player: int | None


@dataclass(frozen=True)
class Playthrough:
    """The lines that came out as written, and the game where they left it."""

    turns: tuple[Turn, ...]
    game: Game
    difference: Difference | None


class _ScriptedGame(Game):
    """Chance takes the items that the example names before its next move, and otherwise the first.

    Likewise a shuffle gives the deal that it names, and otherwise keeps the order.
    """

    def __init__(self, lowered: ExampleProgram, script: Sequence[tree.Node]) -> None:
        self._shares = lowered.deals
        self.wrong_draw: Difference | None = None
        self.read_ahead(script)
        super().__init__(lowered.program)

    def read_ahead(self, script: Sequence[tree.Node]) -> None:
        ahead = [*takewhile(lambda line: not isinstance(line, tree.ScriptedMove), script)]
        self.due = deque(line for line in ahead if isinstance(line, tree.ScriptedDraw))
        self.deals = deque(line for line in ahead if isinstance(line, tree.ScriptedDeal))

    def _mix(self, pile: list[int]) -> None:
        if not self.deals or self.wrong_draw:
            return
        shares, names = self._shares[self.deals[0]], self.program.setup.pack.names
        # The shuffle of some other pile is not the one that is meant.
        if {card.name for share in shares for card in share.cards}.isdisjoint(names[card] for card in pile):
            return
        self.deals.popleft()
        try:
            pile[:] = order_for(self.state, shares, self._foreseen_draw)
        except Undealable as problem:
            self.wrong_draw = Difference(problem.at, problem.reason)

    def _foreseen_draw(self, state: GameState, earlier: int) -> Move:
        moves = state.moves()
        named = earlier < len(self.due) and read_draw(state.machine, self.due[earlier].outcome.text, moves)
        return named or moves[0]

    def _draw(self, moves: Sequence[Move]) -> Move:
        if self.due and not self.wrong_draw:
            line = self.due.popleft()
            try:
                return self._named_draw(line.outcome.text, moves)
            except MissingItem as missing:
                message = f"`{line.outcome.text}` cannot be taken here; {missing.hint}"
                self.wrong_draw = Difference(line.span, message)
        return moves[0]


def check_example(ruleset: Ruleset, example: tree.Example) -> Difference | None:
    try:
        return play_example(ruleset, example).difference
    except CardproofError as problem:
        # An example that a variant has made impossible, say by changing the pack, is not a mistake in it.
        first, home = problem.diagnostics[0], example.span.source
        if home is ruleset.files[-1].source or first.code not in (Code.CARD, Code.REFUSED, Code.OPTION):
            with blaming(ruleset):
                raise
        return Difference(
            first.span if first.span and first.span.source is home else example.span, first.title
        )


def play_example(ruleset: Ruleset, example: tree.Example) -> Playthrough:
    lowered = lower_example(configure(ruleset, options=example_settings(ruleset, example)), example)
    game, turns = _ScriptedGame(lowered, example.script), []
    difference = _breakdown(game, example.name.span)
    for place, line in enumerate(example.script, 1):
        if difference:
            break
        if isinstance(line, tree.ScriptedDraw | tree.ScriptedDeal):
            continue
        turn = Turn(line, game.player)
        match line:
            case tree.ScriptedMove():
                game.read_ahead(example.script[place:])
                difference = _make_move(game, line)
            case tree.ExpectMoves():
                difference = _compare_moves(game, line)
            case tree.Expect():
                found = (_test(game.machine, condition) for condition in lowered.conditions[line])
                difference = next(filter(None, found), None)
            case _:
                assert_never(line)
        if not difference:
            turns.append(turn)
    if difference and _undoes_given(game, example):
        hint = "the steps gather the given cards; to fix a deal, write `dealt hand[0] = …` before the moves"
        difference = Difference(difference.span, f"{difference.message} ({hint})")
    return Playthrough(tuple(turns), game, difference)


def _undoes_given(game: Game, example: tree.Example) -> bool:
    """Whether, before any move, the rules took all the given cards back to where the pack starts."""
    program, start = game.program, game.program.start_zone
    opening = takewhile(lambda event: not isinstance(event, Chose | Sealed), game.machine.events or ())
    given: set[int] = set()
    gathered: set[int] = set()
    for event in (event for event in opening if isinstance(event, Moved)):
        if not is_within(program.nodes[event.node].span, example.span):
            gathered.update(event.cards if event.target == start else ())
        elif event.target != start and program.zones[event.target].name != OUT_OF_PLAY:
            given.update(event.cards)
    return bool(given) and given <= gathered


def _breakdown(game: _ScriptedGame, at: Span) -> Difference | None:
    if game.wrong_draw:
        return game.wrong_draw
    if game.failure:
        return Difference(at, f"the rules cannot go on: {game.failure.reason} ({game.failure.span})")
    if game.status in ("loops", "stopped"):
        return Difference(at, "play runs on without ever coming to a choice or an end")
    if game.due:
        return Difference(game.due[0].span, "nothing more is taken at random here")
    if game.deals:
        return Difference(game.deals[0].span, "these cards are not shuffled before the next move")
    return None


def _make_move(game: _ScriptedGame, line: tree.ScriptedMove) -> Difference | None:
    text = line.move.text
    if game.player is None:
        return Difference(line.span, f"play is over before `{text}`")
    if game.player != line.seat:
        return Difference(
            line.span, f"it is seat {game.player}'s turn, not seat {line.seat}'s{_on_offer(game)}"
        )
    if game.find(text) is None:
        return Difference(line.span, _refusal(game, text) + _on_offer(game))
    game.play(text)
    return _breakdown(game, line.span)


def _compare_moves(game: Game, line: tree.ExpectMoves) -> Difference | None:
    for move in () if line.legal else line.moves:
        _check_action(game.program.setup.ruleset, move)
    if game.player is None:
        return Difference(line.span, "play is over, and nobody has a move")
    found = {move.text: game.find(move.text) for move in line.moves}
    meant = {text: move and game.machine.write(move) for text, move in found.items()}
    if line.legal:
        problems = [_refusal(game, text) for text, move in meant.items() if move is None]
        others = (move for move in map(game.machine.write, game.moves) if move not in meant.values())
        problems += [f"`{move}` is legal too" for move in islice(others, _MOVES_NAMED)]
    else:
        problems = [f"`{move}` is legal" for move in meant.values() if move]
    return Difference(line.span, "; ".join(problems)) if problems else None


def _check_action(ruleset: Ruleset, move: tree.MoveText) -> None:
    """A misspelt move would be illegal whatever the rules say."""
    action = move.text.split()[0]
    known = [DECLINE, *(name for name, step in ruleset.steps.items() if isinstance(step, tree.Action))]
    if action not in known and not ruleset.dropped_step(action):
        raise error(
            Code.UNKNOWN_NAME, f"no action is called `{action}`", move.span, did_you_mean(action, known)
        )


def _refusal(game: Game, text: str) -> str:
    duty = duty_against(game.machine, text)
    return f"`{text}` is forbidden by `{duty}`" if duty else f"`{text}` is not on offer"


def _on_offer(game: Game) -> str:
    if len(game.moves) > _MOVES_NAMED:
        return f"; the legal moves are {'; '.join(described(game.machine))}"
    return f"; the legal moves are {', '.join(game.legal_moves)}"


def _test(machine: Machine, condition: Condition) -> Difference | None:
    at = condition.node.span
    for (_, reason), is_fault in condition.faults.items():
        if machine.evaluate(is_fault)[0]:
            return Difference(at, f"`{at.text}` has no value: {reason}")
    if machine.evaluate(condition.holds)[0]:
        return None
    found = " and ".join(f"{side.text} is {_write(machine, side)}" for side in condition.operands)
    return Difference(at, f"expected `{at.text}`, but {found or 'it is not so'}")


def _write(machine: Machine, operand: Operand) -> str:
    setup = machine.program.setup
    items = (machine.evaluate(*item) for item in operand.items)
    values = [value for is_there, value in items if is_there]
    if isinstance(operand.type, types.ZoneType):
        return " ".join(setup.pack.names[card] for card in machine.cards_in(values[0])) or "empty"
    item = types.item_type(operand.type)
    scalar = item or operand.type
    written = ", ".join(
        setup.write(value, scalar) if isinstance(scalar, types.Scalar) else machine.program.zones[value].name
        for value in values
    )
    return f"[{written}]" if item else written
