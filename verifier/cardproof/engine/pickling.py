"""A game as plain values. They hold its rules whole, so no file is needed to take it up again."""

import pickle
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

from cardproof.check.ruleset import Ruleset
from cardproof.engine.game import Game, History
from cardproof.engine.session import program_for
from cardproof.ir.setup import OptionValue
from cardproof.syntax import limits

_pickled: WeakKeyDictionary[Ruleset, bytes] = WeakKeyDictionary()


@dataclass(frozen=True)
class PackedGame:
    rules: bytes
    options: dict[str, OptionValue]
    history: History

    def unpack(self) -> Game:
        return Game.repeat(program_for(_unpickled(self.rules), options=self.options), self.history)


def pack(game: Game) -> PackedGame:
    setup = game.program.setup
    if setup.ruleset not in _pickled:
        limits.allow_deep_recursion()
        _pickled[setup.ruleset] = pickle.dumps(setup.ruleset)
    return PackedGame(_pickled[setup.ruleset], dict(setup.options), game.history)


@lru_cache(maxsize=16)
def _unpickled(rules: bytes) -> Ruleset:
    """Games that shared their compiled rules go on sharing them."""
    ruleset: Ruleset = pickle.loads(rules)
    _pickled[ruleset] = rules
    return ruleset
