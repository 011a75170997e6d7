"""The words for cards, zones and values, and for what happens to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from cardproof.check.types import Scalar
from cardproof.engine.events import Chose
from cardproof.engine.visibility import UNSEEN, offer_of
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.wording import english, nouns
from cardproof.wording.english import counted, spaced
from cardproof.wording.expressions import Wording
from cardproof.wording.lexicon import Lexicon
from cardproof.wording.moves import worded_move
from cardproof.wording.nouns import Noun
from cardproof.wording.scope import Scope

_SIGNS = {("clubs", "C"): "♣", ("diamonds", "D"): "♦", ("hearts", "H"): "♥", ("spades", "S"): "♠"}


@dataclass(frozen=True)
class CardName:
    """`name` is as typed, `10H`; `symbol` as printed on the card, `10♥`."""

    name: str
    symbol: str

    @property
    def is_red(self) -> bool:
        return self.symbol.endswith(("♦", "♥"))

    def __str__(self) -> str:
        return self.name


Phrase = tuple[str | CardName, ...]


def card_name(setup: Setup, card: int) -> CardName:
    name, suit = setup.pack.names[card], setup.pack.faces[card].suit
    sign = None if suit is None else _SIGNS.get((setup.ruleset.kinds["suit"].members[suit], name[-1]))
    return CardName(name, name[:-1] + sign if sign else name)


def rank_symbol(setup: Setup, rank: int) -> str:
    name = setup.ruleset.kinds["rank"].members[rank]
    return setup.ruleset.members[name][1].symbol or name


def joined(separator: str, phrases: Iterable[Phrase]) -> Phrase:
    return tuple(piece for phrase in phrases for piece in (separator, *phrase))[1:]


def capitalised(phrase: Phrase) -> Phrase:
    first, *rest = phrase
    return (english.capitalised(first) if isinstance(first, str) else first, *rest)


def without_subject(phrase: Phrase, seat: int) -> Phrase:
    first = phrase[0] if phrase else None
    return (first.removeprefix(f"seat {seat} "), *phrase[1:]) if isinstance(first, str) else phrase


def drawn(setup: Setup, marked: str) -> Phrase:
    """Words from the `wording` package, with their cards as pieces of their own."""
    pieces: list[str | CardName] = []
    for place_, piece in enumerate(marked.split(nouns.CARD_MARK)):
        copies = setup.pack.copies_of(piece) if place_ % 2 else []
        pieces.append(card_name(setup, copies[0]) if copies else piece)
    return tuple(filter(None, pieces))


def pieces(setup: Setup, condition: tree.Expression) -> Phrase:
    return drawn(setup, Wording(setup.ruleset).said(condition, Scope()).text)


def numbered(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun if len(numbers) == 1 else english.plural(noun)} {english.listed(numbers)}"


def seats(numbers: Sequence[int]) -> str:
    return numbered("seat", numbers)


def outcome(winners: Sequence[int]) -> str:
    if not winners:
        return "Nobody wins."
    return f"{seats(winners).capitalize()} {'wins' if len(winners) == 1 else 'win'}."


def cards(setup: Setup, numbers: Sequence[int]) -> Phrase:
    seen = joined(" ", ((card_name(setup, card),) for card in numbers if card != UNSEEN))
    unseen = numbers.count(UNSEEN)
    if not unseen:
        return seen or ("nothing",)
    return (*seen, f" and {counted(unseen, 'unseen card')}") if seen else (_some_cards(unseen),)


def by_suit(setup: Setup, numbers: Iterable[int]) -> list[int]:
    """As a player sorts a hand: by suit, then by rank, with the cards of no suit last."""
    faces = setup.pack.faces
    return sorted(numbers, key=lambda card: (faces[card].suit is None, faces[card].suit, card))


def _some_cards(number: int) -> str:
    return "a card" if number == 1 else f"{number} cards"


def value(setup: Setup, number: int, type_: Scalar) -> Phrase:
    if number == UNSEEN:
        return ("a card" if type_.name == "card" else "in secret",)
    if type_.name == "card" and number != NONE:
        return (card_name(setup, number),)
    return (Lexicon(setup.ruleset).value(setup, number, type_).text,)


def move(program: ir.Program, chose: Chose) -> Phrase:
    """Such as "give 9C"."""
    action = offer_of(program, chose).action
    arguments = list(zip(chose.arguments, chose.about, strict=True))
    worded = worded_move(program.setup.ruleset, action, len(arguments))
    if worded is None:
        return joined(" ", [(spaced(action),), *_arguments(program.setup, arguments)])
    said: list[str | CardName] = []
    for part in worded:
        if isinstance(part, str):
            said.append(part)
        else:
            words = _arguments(program.setup, [arguments[place] for place in part.places])
            said += joined(" ", words) or ("nothing",)
    return tuple(said)


def _arguments(setup: Setup, arguments: Sequence[tuple[int, ir.Argument]]) -> list[Phrase]:
    words: list[Phrase] = []
    for are_cards, run in groupby(arguments, key=lambda argument: argument[1].type.name == "card"):
        if are_cards:
            words.append(cards(setup, [number for number, _ in run]))
        else:
            words += [value(setup, number, about.type) for number, about in run]
    return words


def _noun(program: ir.Program, what: ir.Zone | ir.Slot) -> Noun:
    lexicon = Lexicon(program.setup.ruleset)
    declared = lexicon.indexed(what.name)
    return lexicon.noun(*declared) if declared else Noun(f"the {spaced(what.family)}")


def name_of(program: ir.Program, what: ir.Zone | ir.Slot, subject: int | None = None) -> str:
    """A zone or variable, in a sentence about the seat `subject`."""
    return _about(nouns.plain(_noun(program, what).text), subject)


def _about(text: str, subject: int | None) -> str:
    return text.replace(f"seat {subject}'s ", "their ")


def _into(program: ir.Program, zone: ir.Zone, subject: int | None) -> str:
    noun = _noun(program, zone)
    if noun.text == "the cards set aside":
        return "aside"
    is_a_heap = noun.is_plural and not noun.text.endswith(" cards")
    return _about(nouns.plain(f"in {noun}" if is_a_heap else noun.inside), subject)


def state(program: ir.Program, slot: ir.Slot, number: int) -> Phrase:
    """That the variable has this value: "seat 1 has passed", "contract: 100"."""
    setup, noun = program.setup, _noun(program, slot)
    lexicon = Lexicon(setup.ruleset)
    declared = lexicon.indexed(slot.name)
    if declared and slot.type.name == "bool" and number != UNSEEN:
        if lexicon.reads_as_a_clause(declared[0]):
            return drawn(setup, lexicon.clause(*declared, bool(number)))
        noun = Noun(spaced(slot.family))
    if noun.deed and number != UNSEEN:
        return drawn(setup, f"{lexicon.value(setup, number, slot.type)} {noun.deed}")
    label = noun.text.removeprefix("the ").removeprefix("number of ")
    if noun.count and not noun.count.thing and number != UNSEEN:
        return drawn(setup, noun.count.of(str(number)))
    return (*drawn(setup, f"{label}: "), *value(setup, number, slot.type))


def transfer(
    program: ir.Program, moved: Sequence[int], sources: Sequence[int], target: int, is_face_up: bool
) -> Phrase:
    origins, to = [program.zones[source] for source in dict.fromkeys(sources)], program.zones[target]
    origin = origins[0] if len(origins) == 1 else None
    if len(moved) == program.cards > 1 and not origin:
        return (f"the pack is gathered in {name_of(program, to)}",)
    what = cards(program.setup, moved)
    face_up = " face up" if is_face_up and to.sight != "public" else ""
    if origin and origin.owner is not None and to.owner in (None, origin.owner):
        out_of = "" if _is_hand(origin) else f" from {name_of(program, origin, origin.owner)}"
        return (f"seat {origin.owner} puts ", *what, f"{out_of}{face_up} {_into(program, to, origin.owner)}")
    out_of = f" from {name_of(program, origin)}" if origin else ""
    if to.owner is not None:
        into = "" if _is_hand(to) or to.sight == "hidden" else f" into {name_of(program, to, to.owner)}"
        return (f"seat {to.owner} takes ", *what, f"{face_up}{out_of}{into}")
    return (*what, f" {_go(moved)}{face_up}{out_of} to {name_of(program, to)}")


def dealt(program: ir.Program, moved: Sequence[int], target: int) -> Phrase:
    to = program.zones[target]
    is_sorted = not to.ordered and UNSEEN not in moved
    what = cards(program.setup, by_suit(program.setup, moved) if is_sorted else moved)
    return (
        (f"seat {to.owner} is dealt ", *what)
        if _is_hand(to)
        else (*what, f" {_go(moved)} to {name_of(program, to)}")
    )


def shuffled(program: ir.Program, zone: int, size: int, gathered: Sequence[int]) -> Phrase:
    """`gathered` has the source of each card that was put in just before."""
    pile = name_of(program, program.zones[zone])
    if size == program.cards:
        return ("the pack is shuffled",)
    if not gathered:
        return (f"{pile} is shuffled",)
    origin = f" from {name_of(program, program.zones[gathered[0]])}" if len(set(gathered)) == 1 else ""
    return (
        f"{_some_cards(len(gathered))}{origin} {'is' if len(gathered) == 1 else 'are'} shuffled into {pile}",
    )


def shown(setup: Setup, numbers: Sequence[int], viewer: int) -> Phrase:
    return ("everyone sees " if viewer == NONE else f"seat {viewer} sees ", *cards(setup, numbers))


def _is_hand(zone: ir.Zone) -> bool:
    return zone.family == "hand" and zone.owner is not None


def _go(moved: Sequence[int]) -> str:
    return "goes" if len(moved) == 1 else "go"
