"""Arranges the first shuffle so that the first deal gives the hands asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from cardproof.engine.chance import Chance
from cardproof.engine.events import Chose, Event, Moved, Sealed, Shuffled
from cardproof.engine.machine import Move
from cardproof.engine.narration import phrases
from cardproof.engine.narration.happenings import is_deal
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import program as ir
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import CardproofError, Code, Diagnostic, Span, error
from cardproof.syntax.files import source_of
from cardproof.wording import english

# A game deals long before it has been round its loops this often.
_PATIENCE = 1_000


@dataclass
class Share:
    """The places in the shuffled pile that end up together."""

    receiver: str
    places: list[int]


@dataclass(frozen=True)
class Stack:
    """A deal as it was written, and one shuffle that gives it."""

    at: Span
    shares: list[Share]
    # For each place in the pile that is named: the cards that would do there. Bare ranks come last.
    wanted: dict[int, tuple[int, ...]]
    order: tuple[int, ...]


def stack_deal(program: ir.Program, text: str, seed: int = 0) -> tuple[int, ...]:
    """The first shuffle's result, for `Game(stacked=[…])`."""
    return read_deal(program, text, seed).order


def read_deal(program: ir.Program, text: str, seed: int = 0) -> Stack:
    """`text` has a group for each zone dealt to, in the order dealt, then one for what is left.

    There is a `/` between groups. Cards that it does not name lie as `seed` has it.
    """
    source = source_of("--deal", text)
    whole = Span(source, 0, len(source.text))
    pile, shares = _first_deal(program, seed, whole)
    wanted: dict[int, Span] = {}
    start = 0
    for index, group in enumerate(source.text.split("/")):
        words = [Span(source, start + m.start(), start + m.end()) for m in re.finditer(r"[^\s,]+", group)]
        start += len(group) + 1
        if words and index >= len(shares):
            hint = f"the groups are for {', '.join(share.receiver for share in shares)}"
            raise error(
                Code.CARD, f"this deal has only {english.counted(len(shares), 'group')}", words[0], hint
            )
        for position, word in enumerate(words):
            share = shares[index]
            if position == len(share.places):
                title = f"there is room for {english.counted(position, 'card')} in {share.receiver}"
                raise error(Code.CARD, title, word, f"this group has {len(words)}; `/` starts the next")
            wanted[share.places[position]] = word
    named: dict[int, Span] = {}
    placed: dict[int, int] = {}
    fitting: dict[int, tuple[int, ...]] = {}
    # A bare rank takes what the cards named in full have left.
    for place, word in sorted(
        wanted.items(), key=lambda item: not program.setup.pack.copies_of(item[1].text)
    ):
        placed[place] = _card(program, word, pile, named)
        named[placed[place]] = word
        fitting[place] = tuple(card for card in _meant(program.setup, word.text) if card in pile)
    rest = (card for card in pile if card not in named)
    order = tuple(placed[place] if place in placed else next(rest) for place in range(len(pile)))
    if _first_deal(program, seed, whole, order)[1] != shares:
        raise error(Code.CARD, "this game's deal depends on the cards, and cannot be set", whole)
    return Stack(whole, shares, fitting, order)


def _card(program: ir.Program, word: Span, pile: tuple[int, ...], named: dict[int, Span]) -> int:
    pack = program.setup.pack
    copies = _meant(program.setup, word.text)
    if not copies:
        hint = f"its cards go from {pack.names[0]} to {pack.names[-1]}"
        raise error(Code.CARD, f"`{word.text}` is not a card of this pack", word, hint)
    for card in copies:
        if card in pile and card not in named:
            return card
    earlier = tuple((named[card], "it is already here") for card in copies if card in named)
    if not earlier:
        raise error(Code.CARD, f"`{word.text}` is not among the cards that are shuffled", word)
    title = f"`{word.text}` is dealt {'twice' if len(earlier) == 1 else f'{len(earlier) + 1} times'}"
    raise CardproofError(Diagnostic(Code.CARD, title, word, f"the pack has {len(copies)}", earlier))


def _meant(setup: Setup, text: str) -> list[int]:
    """The copies of a card, or else the cards of a rank."""
    ranks = (phrases.rank_symbol(setup, face.rank).upper() for face in setup.pack.faces)
    return setup.pack.copies_of(text) or [card for card, rank in enumerate(ranks) if rank == text.upper()]


def _first_deal(
    program: ir.Program, seed: int, at: Span, order: tuple[int, ...] | None = None
) -> tuple[tuple[int, ...], list[Share]]:
    return shares_in(program, _opening(program, seed, order), at)


def shares_in(program: ir.Program, events: list[Event], at: Span) -> tuple[tuple[int, ...], list[Share]]:
    """The result of the first shuffle among these events, and where the first deal takes its cards."""
    first = next((index for index, event in enumerate(events) if isinstance(event, Shuffled)), None)
    if first is None:
        raise error(Code.CARD, "this game does not start with a shuffle, so its deal cannot be set", at)
    shuffle, statement = events[first], None
    assert isinstance(shuffle, Shuffled)
    if len(shuffle.cards) < program.cards and any(
        isinstance(event, Chose | Sealed) for event in events[:first]
    ):
        raise error(Code.CARD, "the players choose what is shuffled, so the deal cannot be set", at)
    left = {card: place for place, card in enumerate(shuffle.cards)}
    hands: dict[int, list[int]] = {}
    for event in events[first + 1 :]:
        node = program.nodes[event.node]
        if isinstance(event, Shuffled) or (statement and isinstance(event, Chose | Sealed)):
            break
        if isinstance(event, Moved):
            if statement and node.span != statement:
                break
            places = [left.pop(card) for card in event.cards if card in left]
            if is_deal(node) and places:
                statement = node.span
                hands.setdefault(event.target, []).extend(places)
    shares = [Share(phrases.name_of(program, program.zones[zone]), places) for zone, places in hands.items()]
    if not shares:
        return shuffle.cards, [Share("the shuffled pile", list(range(len(shuffle.cards))))]
    return shuffle.cards, [*shares, Share("what is left", list(left.values()))]


def _opening(program: ir.Program, seed: int, order: tuple[int, ...] | None) -> list[Event]:
    chance, orders = Chance(seed), [order] if order else []

    def shuffler(pile: list[int]) -> list[int]:
        chance.shuffle(pile)
        return list(orders.pop()) if orders else pile

    def chooser(state: GameState, moves: Sequence[Move]) -> Move:
        return moves[chance.below(len(moves))] if state.machine.choice.is_chance else moves[0]

    state, seen = GameState(program, record_events=True), 0
    events = state.machine.events
    assert events is not None
    for node in islice(play(state, shuffler, chooser), _PATIENCE):
        if ir.asks_a_player(node) and any(is_deal(program.nodes[event.node]) for event in events[seen:]):
            break
        seen = len(events)
    return events
