"""The public API, which `cardproof/__init__.py` offers. The manual's page on Python describes it."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cardproof import arguments
from cardproof.check import loader
from cardproof.check.ruleset import Ruleset
from cardproof.engine import pickling, session
from cardproof.engine.game import MAX_STEPS, Status
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.saved import read_saved
from cardproof.engine.stepping.bots import BotName
from cardproof.engine.views import View
from cardproof.ir.setup import OptionValue
from cardproof.syntax.diagnostics import Code, error

if TYPE_CHECKING:
    from cardproof.prove.results import Result


def load(game: str | Path, variants: Sequence[str | Path] = ()) -> Ruleset:
    """Reads and checks a game, by path or bundled name, with `variants` stacked on it in order."""
    names = [arguments.file_name("variants", variant) for variant in arguments.several("variants", variants)]
    ruleset = loader.load(arguments.file_name("game", game), names)
    for warning in ruleset.warnings:
        warnings.warn(str(warning), stacklevel=2)
    return ruleset


def verify(
    ruleset: Ruleset | str | Path,
    *,
    players: int | None = None,
    options: Mapping[str, OptionValue] | None = None,
    claims: Sequence[str] | None = None,
    timeout: float = 60,
    deal: str | None = None,
    recheck: bool = False,
) -> list[Result]:
    """Decides the ruleset's claims, or those given by name or text, for one table size or for all."""
    from cardproof.prove.verify import verify as decide

    listed = [] if claims is None else arguments.several("claims", claims)
    report = decide(
        _loaded(ruleset),
        players=arguments.whole_or_none("players", players),
        options=arguments.options(options),
        claims=[arguments.text("claims", claim) for claim in listed],
        timeout=arguments.amount("timeout", timeout),
        deal=None if deal is None else arguments.text("deal", deal),
        recheck=bool(recheck),
    )
    return list(report.results)


def simulate(
    ruleset: Ruleset | str | Path,
    *,
    games: int = 10_000,
    players: int | None = None,
    options: Mapping[str, OptionValue] | None = None,
    measures: Sequence[str] = (),
    by: str | None = None,
    seed: int | None = None,
    deal: str | None = None,
    bot: BotName = "advised",
    max_steps: int = MAX_STEPS,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Lets bots play many games, and returns what `cardproof simulate --json` prints."""
    from cardproof.engine.simulation.requests import Request
    from cardproof.engine.simulation.summary import summary

    key = None if by is None else arguments.text("by", by)
    asked = [(arguments.text("measures", text), key) for text in arguments.several("measures", measures)]
    if key is not None and not asked:
        raise error(Code.OPTION, "`by` splits `measures`, and there are none")
    games, seed = arguments.positive("games", games), arguments.whole_or_none("seed", seed)
    jobs = None if jobs is None else arguments.positive("jobs", jobs)
    players = arguments.whole_or_none("players", players)
    deal = None if deal is None else arguments.text("deal", deal)
    request = Request(_loaded(ruleset), players, arguments.options(options), deal, asked)
    run = request.play(games, seed, _bot(bot), int(arguments.amount("max_steps", max_steps)), jobs, "native")
    if run.statistics.notice:
        warnings.warn(run.statistics.notice, stacklevel=2)
    return summary(run)


def to_openspiel(
    ruleset: Ruleset | str | Path,
    *,
    players: int | None = None,
    options: Mapping[str, OptionValue] | None = None,
    returns: Literal["scores", "winners"] | None = None,
    max_moves: int | None = None,
    timeout: float = 60,
) -> Any:
    """The game as a `pyspiel.Game`. `timeout` is for proving that a large game ends."""
    if find_spec("pyspiel") is None:
        raise error(Code.MISSING, "OpenSpiel is not installed", hint="pip install 'cardproof[openspiel]'")
    from cardproof.openspiel.game import registered
    from cardproof.openspiel.tree import Tree

    if returns is not None and arguments.text("returns", returns) not in ("scores", "winners"):
        raise arguments.wrong("returns", '"scores" or "winners"', returns)
    max_moves = None if max_moves is None else arguments.positive("max_moves", max_moves)
    players, timeout = arguments.whole_or_none("players", players), arguments.amount("timeout", timeout)
    program = session.program_for(_loaded(ruleset), players, arguments.options(options))
    return registered(Tree(program, returns, max_moves, timeout))


class Game:
    """One game. It runs by itself up to each choice, and waits there."""

    def __init__(
        self,
        ruleset: Ruleset | str | Path,
        *,
        players: int | None = None,
        options: Mapping[str, OptionValue] | None = None,
        seed: int | None = None,
        deal: str | None = None,
        max_steps: int = MAX_STEPS,
    ) -> None:
        players, seed = arguments.whole_or_none("players", players), arguments.whole_or_none("seed", seed)
        deal = None if deal is None else arguments.text("deal", deal)
        max_steps = int(arguments.amount("max_steps", max_steps))
        program = session.program_for(_loaded(ruleset), players, arguments.options(options))
        self._game = session.start(program, seed, deal, max_steps)

    @classmethod
    def open(cls, path: str | Path) -> Game:
        """A saved game, at the point where it was saved. Warns if its rules have changed since."""
        game = cls.__new__(cls)
        game._game = session.resume(read_saved(arguments.path(path)), warn=_warn_caller)
        return game

    def save(self, path: str | Path) -> None:
        session.save(self._game, arguments.path(path))

    @property
    def options(self) -> dict[str, OptionValue]:
        """`players`, and the value of every option."""
        return dict(self._game.program.setup.options)

    @property
    def status(self) -> Status:
        return self._game.status

    @property
    def player(self) -> int | None:
        """The seat that must move, or None when the game is over."""
        return self._game.player

    @property
    def legal_moves(self) -> list[str]:
        return self._game.legal_moves

    @property
    def winners(self) -> list[int]:
        return self._game.winners

    @property
    def scores(self) -> list[int] | None:
        """Each seat's `score`, if the rules keep one."""
        return self._game.scores

    @property
    def times(self) -> dict[str, int]:
        """How often each step and action has started."""
        return self._game.times

    @property
    def failure(self) -> str | None:
        """When the status is "failed": where the rules could not go on, and why."""
        failure = self._game.failure
        return f"{failure.span}: {failure.reason}" if failure else None

    def play(self, move: str) -> None:
        """Makes one of `legal_moves`. Any other raises an error, and changes nothing."""
        self._game.play(arguments.text("move", move, "give one of `legal_moves`"))

    def play_bot(self, bot: BotName = "advised") -> str:
        """Lets a bot make one move, and returns it."""
        return self._game.play_bot(_bot(bot))

    def view(self, seat: int) -> View:
        return self._game.view(self._seat(seat))

    def story(self, seat: int | None = None) -> str:
        """The game so far in words: all of it, or what one seat has seen."""
        viewer = None if seat is None else self._seat(seat)
        lines = narrate(self._game.program, self._game.machine.events or [], viewer)
        return "\n".join("  " * line.depth + line.text for line in lines)

    def copy(self) -> Game:
        """An independent game, with the same luck to come."""
        twin = object.__new__(type(self))
        twin._game = self._game.copy()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Game:
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_game": pickling.pack(self._game)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _game=state["_game"].unpack())

    def __eq__(self, other: object) -> bool:
        """Whether both are at the same position under the same rules, however they got there."""
        return self._game == other._game if isinstance(other, Game) else NotImplemented

    def __repr__(self) -> str:
        state = self.status if self.player is None else f"seat {self.player} to move"
        return f"<Game of {self._game.program.setup.ruleset.title}: {state}>"

    def _seat(self, seat: int) -> int:
        return session.checked_seat(self._game.program, arguments.whole("seat", seat))


def _loaded(ruleset: Ruleset | str | Path) -> Ruleset:
    return ruleset if isinstance(ruleset, Ruleset) else load(arguments.file_name("ruleset", ruleset))


def _bot(bot: BotName) -> BotName:
    if arguments.text("bot", bot) not in ("advised", "uniform"):
        raise error(Code.OPTION, f"there is no bot called `{bot}`", hint="they are advised and uniform")
    return bot


def _warn_caller(message: str) -> None:
    # Past this function, `resume` and `Game.open`.
    warnings.warn(message, stacklevel=4)
