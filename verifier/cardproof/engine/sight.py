"""Who can see each zone and variable: always, or at the start."""

from collections.abc import Sequence

from cardproof.engine.per_program import per_program
from cardproof.engine.python.program import compiled
from cardproof.ir import build as b
from cardproof.ir import program as ir

Place = ir.Zone | ir.Slot
# Whether it is a zone or else a slot, and its number.
Address = tuple[bool, int]


def can_see(viewer: int, place: Place) -> bool:
    """In every position. For a viewer who is NONE, whether everyone can."""
    if place.sight == "rule":
        return viewer >= 0 and place.seers[viewer] is b.TRUE
    return place.sight == "public" or (place.sight == "private" and place.owner == viewer)


@per_program
def opening_sight(program: ir.Program) -> dict[Address, tuple[int, ...]]:
    """Each place whose sight can change, with the seats that see it at the start."""
    values = [slot.initial for slot in program.slots]
    masks = [0] * len(program.zones)
    masks[program.start_zone] = (1 << program.cards) - 1
    found = {}
    families: dict[bool, Sequence[Place]] = {True: program.zones, False: program.slots}
    for is_zone, places in families.items():
        for number, place in enumerate(places):
            if ir.is_sight_changing(place):
                # A rule of sight asks for no card.
                seers = compiled(program).evaluators[place.seers](values, masks, None, None)
                found[is_zone, number] = tuple(seat for seat, sees in enumerate(seers) if sees)
    return found
