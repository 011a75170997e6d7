"""The words for what is told, turned over or laid open."""

from collections.abc import Sequence

from cardproof.check.types import BOOL
from cardproof.engine.events import Opened, Told
from cardproof.engine.narration import phrases
from cardproof.engine.narration.phrases import Phrase
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE


def told(program: ir.Program, event: Told) -> Phrase:
    node = program.nodes[event.node]
    assert isinstance(node, ir.Tell)
    what = _in_words(program, node, event) if event.zone == NONE else _of_each_card(program, node, event)
    return what if event.listener == NONE else (f"seat {event.listener} is told: ", *what)


def _in_words(program: ir.Program, node: ir.Tell, event: Told) -> Phrase:
    pieces: Phrase = (node.words[0],)
    for said, value, words in zip(node.said, event.values, node.words[1:], strict=True):
        for piece in phrases.value(program.setup, value, said.type):
            pieces += (phrases.spaced(piece) if isinstance(piece, str) else piece,)
        pieces += (words,)
    return tuple(piece for piece in pieces if piece) or ("",)


def _of_each_card(program: ir.Program, node: ir.Tell, event: Told) -> Phrase:
    zone, type_ = program.zones[event.zone], node.said[0].type
    if type_ != BOOL:
        answers = phrases.joined(", ", (phrases.value(program.setup, value, type_) for value in event.values))
        return (f"{node.words[0]} in {phrases.name_of(program, zone)}: ", *(answers or ("no cards",)))
    places = [place for place, holds in enumerate(event.values, 1) if holds]
    which = (
        phrases.numbered("card", places) if zone.ordered and places else phrases.counted(len(places), "card")
    )
    return (f"{node.words[0]}: {which} of {phrases.name_of(program, zone)}",)


def turned(program: ir.Program, cards: Sequence[int], is_up: bool) -> Phrase:
    verb = "is" if len(cards) == 1 else "are"
    return (*phrases.cards(program.setup, cards), f" {verb} turned face {'up' if is_up else 'down'}")


def opened(program: ir.Program, event: Opened) -> Phrase:
    if len(event.seats) == program.players:
        who = "everyone"
    else:
        who = phrases.seats(event.seats) if event.seats else "nobody"
    return (f"{who} can now see {phrases.name_of(program, event.place(program))}",)
