"""A person's legal moves: numbered where they are few, and described where they are many."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, islice

from cardproof.cli.terminal import Styled, say
from cardproof.engine.game import Game
from cardproof.engine.narration import phrases
from cardproof.engine.narration.move_shapes import described
from cardproof.ir.setup import Setup

# So many moves are shown unasked. Of more than _MOST_NUMBERED, none are: nobody would read them.
_SHOWN, _MOST_NUMBERED = 60, 300
# `moves` stops after so many. More than that also stay in the engine's order, since sorting writes them out.
_MOST_ASKED_FOR = 5_000


class Menu:
    def __init__(self, game: Game) -> None:
        self._game, self._machine, self._count = game, game.machine, len(game.moves)
        self.is_listed = self._count <= _MOST_NUMBERED

    def show(self) -> None:
        if self.is_listed:
            self._show(list(enumerate(self._sorted[:_SHOWN], 1)))
        if self._count <= _SHOWN:
            return
        if self.is_listed:
            say(f"and {self._count - _SHOWN:,} more: `moves` lists them all", indent=2)
        for line in described(self._machine):
            say(*self._coloured(line), indent=2)
        example = self._machine.write(self._game.moves[self._count // 2])
        say(f"Type a move, such as `{example}`.", indent=2)

    def show_matching(self, text: str) -> None:
        """The moves that have every word of the text."""
        wanted = self._words(text)
        is_sorted = self._count <= _MOST_ASKED_FOR
        moves = self._sorted if is_sorted else map(self._machine.write, self._game.moves)
        matching = (pair for pair in enumerate(moves, 1) if wanted.issubset(pair[1].lower().split()))
        if shown := list(islice(matching, _MOST_ASKED_FOR)):
            self._show(shown)
        else:
            say(f"No legal move has {text.strip()}.", indent=2)
        if next(matching, None):
            say("There are more. To see fewer, name cards or words after `moves`.", indent=2)

    def numbered(self, text: str) -> str | None:
        """The move with that number. An only move needs none."""
        if not text and self._count == 1:
            return self._sorted[0]
        is_number = text.isascii() and text.isdecimal() and len(text) <= len(str(self._count))
        if not is_number or text.startswith("0") or int(text) > self._count:
            return None
        if self._count <= _MOST_ASKED_FOR:
            return self._sorted[int(text) - 1]
        return self._machine.write(self._game.moves[int(text) - 1])

    @cached_property
    def _sorted(self) -> list[str]:
        return _in_hand_order(self._game.program.setup, self._game.legal_moves)

    def _words(self, text: str) -> set[str]:
        spelling, words = self._game.program.setup.pack.spelling, text.replace(",", " ").split()
        return {(spelling.write(face) if (face := spelling.read(word)) else word).lower() for word in words}

    def _show(self, moves: Sequence[tuple[int, str]]) -> None:
        """In as many columns as fit."""
        digits, widest = len(str(moves[-1][0])), max(len(move) for _, move in moves)
        columns = max(1, (shutil.get_terminal_size().columns - 2) // (digits + widest + 4))
        for start in range(0, len(moves), columns):
            pieces: list[str | Styled | phrases.CardName] = []
            for number, move in moves[start : start + columns]:
                pieces += [Styled(f"{number:{digits}}) ", "cyan"), *self._coloured(move)]
                pieces.append(" " * (widest - len(move) + 2))
            say(*pieces[:-1], indent=2)

    def _coloured(self, text: str) -> phrases.Phrase:
        return phrases.joined(" ", ((self._cards.get(word, word),) for word in text.split()))

    @cached_property
    def _cards(self) -> dict[str, phrases.CardName]:
        setup = self._game.program.setup
        return {name: phrases.card_name(setup, card) for card, name in enumerate(setup.pack.names)}


def _in_hand_order(setup: Setup, moves: Sequence[str]) -> list[str]:
    """Each action's moves with cards, sorted as a hand is shown."""
    places = {
        setup.pack.names[card]: at for at, card in enumerate(phrases.by_suit(setup, range(len(setup.pack))))
    }
    runs = groupby(moves, lambda move: move.split()[0])
    return [
        move
        for _, run in runs
        for move in sorted(run, key=lambda move: [places[word] for word in move.split() if word in places])
    ]
