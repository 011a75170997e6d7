"""Plays a tiny ruleset, and reads the table by the names that the rules use.

At TINY_TABLE the stock starts as JH JS QH QS KH KS AH AS, from the top.
"""

import pytest

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.ir.validate import validate
from cardproof.syntax.diagnostics import CardproofError
from support.rulesets import write_rules


class Table:
    def __init__(self, ruleset, players=None, **options):
        self.claims = list(ruleset.claims.values())
        self.program = lower(configure(ruleset, players, options), self.claims)
        self.game = Game(self.program)

    def __getitem__(self, name):
        """A zone's cards, a pile's from the top; or a variable's value."""
        setup, machine = self.program.setup, self.game.machine
        for number, zone in enumerate(self.program.zones):
            if zone.name == name:
                return " ".join(setup.pack.names[card] for card in machine.cards_in(number))
        pairs = zip(self.program.slots, machine.values, strict=True)
        slot, value = next((slot, value) for slot, value in pairs if slot.name == name)
        return int(value) if slot.type.name in ("number", "player") else setup.write(value, slot.type)

    def play(self, *moves):
        for move in moves:
            self.game.play(move)
        return self

    @property
    def legal(self):
        return sorted(self.game.legal_moves)

    @property
    def failure(self):
        return self.game.failure and self.game.failure.reason

    def readings(self, claim):
        """The least and greatest value that a claim has read, with 1 for true; None if never looked at."""
        gauge = [c.name.text for c in self.claims].index(claim)
        low, high = self.game.machine.lows[gauge], self.game.machine.highs[gauge]
        return (low, high) if low <= high else None


def table(folder, text, players=None, **options):
    return Table(load(write_rules(folder, text)), players, **options)


def refusal(game, *variants):
    """The first thing that `check` says against a ruleset."""
    with pytest.raises(CardproofError) as caught:
        validate(load(game, variants))
    return caught.value.diagnostics[0]
