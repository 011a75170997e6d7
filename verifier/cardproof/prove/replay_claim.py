"""Finds, in a saved game, the moment that it was saved for."""

from cardproof.check.loader import claim_from_text
from cardproof.engine.record import Record
from cardproof.ir.lower import lower
from cardproof.ir.setup import Setup
from cardproof.prove.claims import property_for
from cardproof.prove.exhibits import exhibit
from cardproof.prove.kernel import games
from cardproof.prove.results import Exhibit


def exhibit_for(setup: Setup, claim_text: str, record: Record) -> Exhibit | None:
    """None if, under these rules, the game has no such moment."""
    claim = claim_from_text(setup.ruleset, claim_text)
    assert claim.assertion is not None
    program, prop = lower(setup, [claim]), property_for(0, claim, setup)
    game: games.Reading | games.Repeat | None
    if prop.is_chance:
        return None
    if prop.form == "ends":
        game = games.find_repeat(program, record, prop.step, with_events=True)
    elif prop.form in ("max", "min"):
        game = games.extreme_reading(program, record, 0, prop.upward, None, with_events=True)
    else:
        game = games.extreme_reading(program, record, 0, prop.upward, prop.target, with_events=True)
        game = game if game and game.value == prop.target else None
    return exhibit(program, claim.assertion, game) if game else None
