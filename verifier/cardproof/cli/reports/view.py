"""Shows a person the table and their moves."""

from collections.abc import Iterator
from itertools import groupby

from cardproof.cli.reports.game import say_ending, say_title
from cardproof.cli.statuses import AS_EXPECTED, OTHERWISE
from cardproof.cli.terminal import Styled, say, say_json, tell
from cardproof.engine.game import Game
from cardproof.engine.machine import Machine
from cardproof.engine.memory import Memory
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.narration.phrases import Phrase
from cardproof.engine.narration.recollections import recalled
from cardproof.engine.views import in_sight, memory_of, plain_fields, seen_so_far, variables_in_sight
from cardproof.engine.visibility import UNSEEN
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE
from cardproof.wording import english

# Of a longer face-up pile, only this many cards from the top are written out.
_PILE_SHOWN = 8
# A family of zones that needs more characters gets a line for each.
_LONGEST_ROW = 64


def report_view(game: Game, seat: int, as_json: bool) -> int:
    """The game as one seat saw it. Returns the exit status."""
    if as_json:
        say_json(plain_fields(game.view(seat)))
    else:
        assert game.machine.events is not None
        say_title(game.program.setup, f"as seat {seat} saw it")
        tell(narrate(game.program, game.machine.events, seat, game.player))
        show_table(game.machine, seat)
        say_ending(game)
    return OTHERWISE if game.failure else AS_EXPECTED


def show_table(machine: Machine, seat: int) -> None:
    """Only what `seat` can see or remember, with its own cards last."""
    zones, memory = machine.program.zones, memory_of(machine, seen_so_far(machine, seat))
    filled = {n: _contents(machine, memory, n, seat) for n in range(len(zones)) if machine.masks[n]}
    own = [n for n in filled if zones[n].sight in ("private", "rule") and zones[n].owner == seat]
    rows: list[tuple[str, Phrase]] = []
    for family, members in groupby((n for n in filled if n not in own), lambda n: zones[n].family):
        entries = [(_index(zones[number], seat), *filled[number]) for number in members]
        line = phrases.joined(", ", entries)
        if len("".join(map(str, line))) > _LONGEST_ROW:
            rows += zip([family, *[""] * len(entries)], entries, strict=False)
        else:
            rows.append((family, line))
    rows += _variables(machine, seat)
    rows += [(f"your {zones[n].name.replace(f'[{seat}]', '')}", filled[n]) for n in own]
    width = max((len(label) for label, _ in rows), default=0)
    for label, phrase in rows:
        say(Styled(f"{english.spaced(label):{width}}  ", "dim"), *phrase, indent=2)


def _index(place: ir.Zone | ir.Slot, seat: int) -> str:
    index = place.name.removeprefix(place.family)[1:-1]
    if place.owner is not None and index == str(place.owner):
        return "you: " if place.owner == seat else f"seat {place.owner}: "
    return f"{index}: " if index else ""


def _contents(machine: Machine, memory: Memory, number: int, seat: int) -> Phrase:
    setup, zone, cards = machine.program.setup, machine.program.zones[number], machine.cards_in(number)
    if UNSEEN in in_sight(machine, seat, number):
        return recalled(machine.program, memory, number)
    if not zone.ordered:
        return phrases.cards(setup, phrases.by_suit(setup, cards))
    if zone.sight == "rule":
        return phrases.cards(setup, cards)
    shown = cards[:_PILE_SHOWN] if zone.sight == "public" else cards
    top, *under = shown
    more = f" and {len(cards) - len(shown)} more" if len(shown) < len(cards) else ""
    return (*phrases.cards(setup, [top]), *((" on ", *phrases.cards(setup, under), more) if under else ()))


def _variables(machine: Machine, seat: int) -> Iterator[tuple[str, Phrase]]:
    """Those that say something: not `none`, and not `false`."""
    program = machine.program
    told = (
        (slot, value)
        for slot, value in variables_in_sight(machine, seat)
        if slot.type.name == "number" or value != (0 if slot.type.name == "bool" else NONE)
    )
    for family, members in groupby(told, lambda pair: pair[0].family):
        values = ((_index(s, seat), *phrases.value(program.setup, value, s.type)) for s, value in members)
        yield family, phrases.joined(", ", values)
