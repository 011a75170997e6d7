"""Starts a game, puts it away in a file, and takes it up again."""

import secrets
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cardproof.check.digest import rules_digest
from cardproof.check.ruleset import Ruleset
from cardproof.engine.game import MAX_STEPS, Game, MissingItem
from cardproof.engine.machine import Move
from cardproof.engine.narration import phrases
from cardproof.engine.record import Misfit, Record, dealer_of, read_draw
from cardproof.engine.saved import SavedGame, write_saved
from cardproof.engine.stacking import stack_deal
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.setup import OptionValue, Setup
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span, error


def program_for(
    ruleset: Ruleset, players: int | None = None, options: Mapping[str, OptionValue] | None = None
) -> ir.Program:
    return _lowered(ruleset, players, tuple((name, str(value)) for name, value in (options or {}).items()))


@lru_cache(maxsize=16)
def _lowered(ruleset: Ruleset, players: int | None, options: tuple[tuple[str, str], ...]) -> ir.Program:
    return lower(configure(ruleset, players, dict(options)))


def start(
    program: ir.Program,
    seed: int | None = None,
    deal: str | None = None,
    max_steps: int = MAX_STEPS,
    record_events: bool = True,
) -> Game:
    """Without a seed, one is drawn that is short enough to type."""
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    stacked = [] if deal is None else [stack_deal(program, deal, seed)]
    return Game(program, seed, stacked, max_steps, record_events)


def checked_seat(program: ir.Program, seat: int) -> int:
    if seat not in range(program.players):
        raise error(Code.OPTION, f"there is no seat {seat}", hint=f"seats go from 0 to {program.players - 1}")
    return seat


def save(game: Game, path: Path, seat: int | None = None) -> None:
    max_steps = None if game.max_steps == MAX_STEPS else game.max_steps
    write_saved(path, game.program.setup, game.record, game.seed, max_steps=max_steps, seat=seat)


def resume(saved: SavedGame, record_events: bool = True, warn: Callable[[str], None] | None = None) -> Game:
    """The game after the file's last move. From there on, luck that it does not list follows its seed.

    `warn` hears of changed rules before any move is tried, since they may be why one is refused.
    """
    ruleset = saved.load_rules()
    if warn and saved.rules_digest not in (None, rules_digest(ruleset)):
        warn(f"the rules have changed since {saved.source.name} was saved, so the game may now go otherwise")
    try:
        program = program_for(ruleset, options=saved.options)
    except CardproofError as problem:
        raise placed(problem, saved.place("options")) from None
    record = saved.record(program.setup.pack)
    max_steps = MAX_STEPS if saved.max_steps is None else saved.max_steps
    try:
        game = Game(program, saved.seed, record.shuffles, max_steps, record_events, saved.draws)
        for index, move in enumerate(record.moves):
            if game.shuffles > len(record.shuffles):
                title = f"shuffle {len(record.shuffles) + 1} is missing, and comes before this move"
                raise error(Code.SAVED_GAME, title, saved.place("moves", index))
            if game.draws > len(saved.draws):
                title = f"draw {len(saved.draws) + 1} is missing, and comes before this move"
                raise error(Code.SAVED_GAME, title, saved.place("moves", index))
            if game.status == "stopped":
                # The limit guards against a game without end, and a file with moves left is not one.
                game.go_on(game.steps + MAX_STEPS)
            try:
                game.play(move)
            except CardproofError as problem:
                raise placed(problem, saved.place("moves", index)) from None
    except Misfit as misfit:
        hint = _pile_hint(misfit, record.shuffles[misfit.index])
        title = f"shuffle {misfit.index + 1} does not have the cards of the pile that is shuffled"
        raise error(Code.SAVED_GAME, title, saved.place("shuffles", misfit.index), hint) from None
    except MissingItem as missing:
        title = f"draw {missing.index + 1} is none of the items that could be taken"
        raise error(Code.SAVED_GAME, title, saved.place("draws", missing.index), missing.hint) from None
    lists = ("shuffle", game.shuffles, saved.shuffles), ("draw", game.draws, saved.draws)
    for word, used, listed in lists if game.status in ("finished", "failed", "loops") else ():
        if used < len(listed):
            title = f"the game is over before {word} {used + 1}"
            raise error(Code.SAVED_GAME, title, saved.place(f"{word}s", used))
    return game


def whole_record(saved: SavedGame, setup: Setup) -> Record:
    """With each draw in its place among the moves, as far as the game fits these rules."""
    record = saved.record(setup.pack)
    if not saved.draws:
        return record
    program = program_for(setup.ruleset, options=setup.options)
    moves, draws = deque(record.moves), deque(saved.draws)
    woven: list[str] = []

    def choose(state: GameState, offered: Sequence[Move]) -> Move | None:
        machine = state.machine
        if machine.choice.is_chance:
            drawn = read_draw(machine, draws.popleft(), offered)
            woven.extend([machine.write(drawn)] if drawn else [])
            return drawn
        move = machine.find(moves[0], offered) if moves else None
        woven.extend([moves.popleft()] if move else [])
        return move

    state = GameState(program)
    for _ in play(state, dealer_of(record), choose):
        if not draws or state.steps > (saved.max_steps or MAX_STEPS) + len(record.moves):
            break
    return Record(record.shuffles, (*woven, *moves))


def _pile_hint(misfit: Misfit, order: tuple[int, ...]) -> str:
    setup, pile = misfit.machine.program.setup, set(misfit.pile)
    differences = (("missing", pile - set(order)), ("not in the pile", set(order) - pile))
    return "; ".join(
        f"{label}: {''.join(map(str, phrases.cards(setup, sorted(cards))))}"
        for label, cards in differences
        if cards
    )


def placed(problem: CardproofError, at: Span) -> CardproofError:
    """The same problem, pointing also at the part of a saved game that led to it."""

    def place(diagnostic: Diagnostic) -> Diagnostic:
        if diagnostic.span is None:
            return replace(diagnostic, span=at)
        return replace(diagnostic, related=(*diagnostic.related, (at, "asked for here")))

    return CardproofError(*map(place, problem.diagnostics))
