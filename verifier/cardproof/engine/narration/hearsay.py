"""The words for what is told, turned over or laid open."""

from collections.abc import Sequence

from cardproof.check.types import BOOL
from cardproof.engine.events import Opened, Told
from cardproof.engine.narration import phrases
from cardproof.engine.narration.phrases import Phrase
from cardproof.engine.per_program import per_program
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span
from cardproof.wording import english
from cardproof.wording.expressions import Wording
from cardproof.wording.nouns import Noun
from cardproof.wording.scope import Scope


def told(program: ir.Program, event: Told) -> Phrase:
    node = program.nodes[event.node]
    assert isinstance(node, ir.Tell)
    what = _in_words(program, node, event) if event.zone == NONE else _of_each_card(program, node, event)
    return what if event.listener == NONE else (f"seat {event.listener} is told: ", *what)


def _in_words(program: ir.Program, node: ir.Tell, event: Told) -> Phrase:
    topic = _topics(program).get(node.span)
    pieces: Phrase = (f"{topic}: " if topic else node.words[0],)
    for said, value, words in zip(node.said, event.values, node.words[1:], strict=True):
        for piece in phrases.value(program.setup, value, said.type):
            pieces += (english.spaced(piece) if isinstance(piece, str) else piece,)
        pieces += (words,)
    return tuple(piece for piece in pieces if piece) or ("",)


def _of_each_card(program: ir.Program, node: ir.Tell, event: Told) -> Phrase:
    zone, type_ = program.zones[event.zone], node.said[0].type
    topic = _topics(program).get(node.span, node.words[0])
    if type_ != BOOL:
        answers = phrases.joined(", ", (phrases.value(program.setup, value, type_) for value in event.values))
        return (f"{topic} in {phrases.name_of(program, zone)}: ", *(answers or ("no cards",)))
    places = [place for place, holds in enumerate(event.values, 1) if holds]
    which = (
        phrases.numbered("card", places) if zone.ordered and places else english.counted(len(places), "card")
    )
    return (f"{topic}: {which} of {phrases.name_of(program, zone)}",)


@per_program
def _topics(program: ir.Program) -> dict[Span, str]:
    """What each `tell` of a value is about. A plain name speaks for itself, unless it has a wording."""
    ruleset = program.setup.ruleset
    wording, topics = Wording(ruleset), {}
    for node in (
        node for file in ruleset.files for each in file.declarations for node in tree.descendants(each)
    ):
        if not isinstance(node, tree.Tell):
            continue
        told = node.told.element if isinstance(node.told, tree.Selection) else node.told
        name = told.name if isinstance(told, tree.Call) else told
        meaning = ruleset.meanings.get(name) if isinstance(name, tree.Name) else None
        # A rule that a variant has replaced was never checked.
        if (
            isinstance(told, tree.Prose)
            or told not in ruleset.types
            or (meaning and not wording.lexicon.is_worded(meaning))
        ):
            continue
        if not isinstance(node.told, tree.Selection):
            topics[node.span] = wording.noun(told).text
        elif ruleset.types[told] == BOOL:
            topics[node.span] = wording.clause(told, Scope({node.told.bindings[0].name: Noun("the card")}))
        else:
            topics[node.span] = wording.noun(
                told, Scope({node.told.bindings[0].name: Noun("each card")})
            ).text
    return topics


def turned(program: ir.Program, cards: Sequence[int], is_up: bool) -> Phrase:
    verb = "is" if len(cards) == 1 else "are"
    return (*phrases.cards(program.setup, cards), f" {verb} turned face {'up' if is_up else 'down'}")


def opened(program: ir.Program, event: Opened) -> Phrase:
    if len(event.seats) == program.players:
        who = "everyone"
    else:
        who = phrases.seats(event.seats) if event.seats else "nobody"
    return (f"{who} can now see {phrases.name_of(program, event.place(program))}",)
