"""Write a card game's rules once: play it, prove things about it, publish its rulebook.

The names in `__all__` are the public API. Every module of the package is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "CardproofError",
    "Game",
    "Result",
    "Ruleset",
    "View",
    "load",
    "simulate",
    "to_openspiel",
    "verify",
]

if TYPE_CHECKING:
    from cardproof.api import Game, load, simulate, to_openspiel, verify
    from cardproof.check.ruleset import Ruleset
    from cardproof.engine.views import View
    from cardproof.prove.results import Result
    from cardproof.syntax.diagnostics import CardproofError
else:
    # Every command passes through this file, so nothing is imported until it is asked for.
    _HOMES = {"CardproofError": "syntax.diagnostics", "Result": "prove.results"}

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'cardproof' has no attribute '{name}'")
        return getattr(import_module(f"cardproof.{_HOMES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return __all__
