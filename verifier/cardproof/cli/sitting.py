"""A person at the table: shows what they see, and reads what they type."""

import sys
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

from cardproof.cli.menu import Menu
from cardproof.cli.reports.game import say_ending, table_name
from cardproof.cli.reports.view import show_table
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
from cardproof.cli.terminal import MOST_LINES, Styled, quoted, say, tell
from cardproof.engine import session
from cardproof.engine.game import Game
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.narration.refusals import duty_against, why_not
from cardproof.engine.stepping.bots import BotName
from cardproof.syntax.diagnostics import CardproofError

_LINES_ON_RESUMING = 40
_HELP = """\
Type a move, its number, or just its card. If you have only one move, Enter makes it. Also:
  undo         take back your last move
  table        show the table again
  moves        list the legal moves; `moves QS` lists those with that card or word
  save [FILE]  save the game; `cardproof play --resume FILE` goes on with it
  quit         leave
If the game has a move of one of these names, put a slash before the command: /undo."""


class _Leaving(Exception):
    pass


@dataclass
class Sitting:
    """`keep_in` is written after every move. `came_from` is where a bare `save` writes to otherwise."""

    game: Game
    seat: int
    bot: BotName
    keep_in: Path | None = None
    came_from: Path | None = None
    _earlier: list[Game] = field(default_factory=list)
    _told: set[tuple[int, str]] = field(default_factory=set)

    def play(self) -> int:
        """Returns the exit status."""
        if self.keep_in:
            session.save(self.game, self.keep_in, self.seat)
        say(Styled(table_name(self.game.program.setup), "bold"))
        say(f"You are seat {self.seat}. Type `help` for help.")
        try:
            while self._wait_for_turn():
                self._show()
                while not self._obey(self._read()):
                    pass
        except _Leaving:
            return AS_EXPECTED
        except KeyboardInterrupt:
            say()
            raise
        finally:
            # Not before, since the seed gives away every hand.
            say(f"This game was dealt from seed {self.game.seed}.")
        say_ending(self.game, self.game.loop)
        return OTHERWISE if self.game.failure else AS_EXPECTED

    def _wait_for_turn(self) -> bool:
        game = self.game
        while game.player not in (None, self.seat):
            game.play_bot(self.bot)
        lines = narrate(game.program, game.machine.events or [], self.seat, game.player)
        fresh = [line for line in lines if (line.event, line.kind) not in self._told]
        tell(fresh, most=_LINES_ON_RESUMING if self.came_from and not self._told else MOST_LINES)
        self._told = {(line.event, line.kind) for line in lines}
        if self.keep_in:
            self._save(self.keep_in)
        return game.status == "playing"

    def _show(self) -> None:
        say()
        show_table(self.game.machine, self.seat)
        say()
        Menu(self.game).show()

    def _read(self) -> str:
        prompt = f"seat {self.seat}> "
        if sys.stdin is None:
            raise _Leaving
        if sys.stdin.isatty() and sys.stdout.isatty():
            # Importing it gives `input` line editing and a history. Not every Python has it.
            with suppress(ImportError):
                import_module("readline")
            try:
                return input(prompt)
            except EOFError:
                line = ""
        else:
            line = sys.stdin.readline()
            say(prompt, line.strip(), end="\n" if line else "")
        if not line:
            say()
            raise _Leaving
        return line

    def _obey(self, line: str) -> bool:
        """Whether the game has changed."""
        text = line.strip().removeprefix("\ufeff")
        if (move := self._meant(text)) is not None:
            self._earlier.append(self.game.copy())
            self.game.play(move)
            return True
        word, _, rest = text.removeprefix("/").partition(" ")
        match word.lower():
            case "":
                pass
            case "quit" | "exit" | "q":
                raise _Leaving
            case "help" | "?":
                say(_HELP)
            case "table":
                self._show()
            case "moves":
                Menu(self.game).show_matching(rest)
            case "save":
                self._save_as(rest.strip().strip("\"'"))
            case "undo" if self._earlier:
                self.game = self._earlier.pop()
                say("Your last move is taken back.")
                return True
            case "undo":
                say("There is no move of yours to take back.")
            case _:
                say(Styled("Not allowed: ", "bold red"), self._refusal(text))
        return False

    def _meant(self, text: str) -> str | None:
        menu = Menu(self.game)
        numbered = menu.numbered(text)
        if numbered and menu.is_listed:
            return numbered
        found = next(filter(None, map(self.game.find, self._attempts(text))), None)
        return self.game.machine.write(found) if found else numbered

    def _attempts(self, text: str) -> list[str]:
        """The text as typed, then as the arguments of each action on offer."""
        actions = dict.fromkeys(offer.action for offer in self.game.machine.choice.offers)
        return [text, *(f"{action} {text}" for action in actions if text)]

    def _refusal(self, text: str) -> str:
        machine = self.game.machine
        meant = [attempt for attempt in self._attempts(text) if duty_against(machine, attempt)]
        if machine.program.setup.pack.copies_of(text):
            meant += [f"{offer.action} {text}" for offer in machine.choice.offers if offer.binders]
        return why_not(machine, next(iter(meant), text))

    def _save_as(self, name: str) -> None:
        try:
            path = Path(name).expanduser() if name else self.keep_in or self.came_from
        except RuntimeError:
            path = Path(name)
        if path is None:
            say("Say where, as in: save game.json")
        elif self._save(path):
            self.came_from = path
            say(f"Saved. To go on: cardproof play --resume {quoted(path)}")

    def _save(self, path: Path) -> bool:
        try:
            session.save(self.game, path, self.seat)
        except CardproofError as problem:
            say(str(problem), stderr=True)
            return False
        return True
