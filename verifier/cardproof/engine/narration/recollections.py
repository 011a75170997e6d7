"""The words for what a seat remembers of a zone that it cannot see."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from cardproof.engine.memory import Memory
from cardproof.engine.narration import phrases
from cardproof.engine.narration.phrases import Phrase
from cardproof.ir import program as ir
from cardproof.ir.setup import Setup
from cardproof.wording import english

# A card that may be more faces than this is described by suit and rank, or not at all.
_MOST_ALTERNATIVES = 3
_UNKNOWN: Phrase = ("?",)


def recalled(program: ir.Program, memory: Memory, zone: int) -> Phrase:
    setup, doubts, sure = program.setup, memory.possible(zone), memory.sure(zone)
    size = english.counted(len(doubts), "card")
    if len(sure) == program.cards:
        return (size,)
    words = [_described(setup, cards) for cards in doubts]
    if program.zones[zone].ordered:
        placed = Counter(cards[0] for cards in doubts if cards and len(cards) == 1)
        sure, details = list((Counter(sure) - placed).elements()), _by_place(words, placed.total())
    elif len(sure) == len(doubts):
        return phrases.cards(setup, phrases.by_suit(setup, sure))
    else:
        vague = (
            word for word, cards in zip(words, doubts, strict=True) if cards and not set(cards) <= set(sure)
        )
        counts = Counter(word for word in vague if word != _UNKNOWN)
        listed = phrases.joined(", ", ((f"{count} × ", *word) for word, count in counts.items()))
        details = (f"{size} (", *listed, ")") if listed else (size,)
    return (*details, " with ", *phrases.cards(setup, phrases.by_suit(setup, sure))) if sure else details


def _by_place(words: Sequence[Phrase], known: int) -> Phrase:
    """From the top, where `known` of the cards are known outright."""
    is_card = [isinstance(word[0], phrases.CardName) and len(word) == 1 for word in words]
    if all(is_card[:known]) and set(words[known:]) <= {_UNKNOWN}:
        rest = [(english.counted(len(words) - known, "card"),)] if known < len(words) else []
        return phrases.joined(" on ", filter(None, [phrases.joined(" ", words[:known]), *rest]))
    entries, place = [], 1
    for word, run in groupby(words):
        last = place + len(list(run)) - 1
        entries.append((f"({place}) " if last == place else f"({place}-{last}) ", *word))
        place = last + 1
    return phrases.joined("  ", entries)


def _described(setup: Setup, cards: Sequence[int] | None) -> Phrase:
    if cards is None:
        return _UNKNOWN
    pack, faces = set(setup.pack.faces), {setup.pack.faces[card] for card in cards}
    suits, ranks = {face.suit for face in faces}, {face.rank for face in faces}
    is_by_parts = faces == {face for face in pack if face.suit in suits and face.rank in ranks}
    if len(cards) == 1 or (not is_by_parts and len(cards) <= _MOST_ALTERNATIVES):
        return phrases.joined("/", ((phrases.card_name(setup, card),) for card in cards))
    if not is_by_parts:
        return _UNKNOWN
    suit_names = setup.ruleset.kinds["suit"].members
    suit_words = {
        f.suit: "no suit" if f.suit is None else english.spaced(suit_names[f.suit]) for f in setup.pack.faces
    }
    rank_words = {face.rank: phrases.rank_symbol(setup, face.rank) for face in setup.pack.faces}
    parts = (
        _one_of([word for part, word in words.items() if part in allowed], list(words.values()))
        for words, allowed in ((suit_words, suits), (rank_words, ranks))
    )
    return (", ".join(filter(None, parts)),)


def _one_of(allowed: list[str], every: list[str]) -> str:
    """Whichever is shorter: those that it may be, or those that it is not."""
    others = [word for word in every if word not in allowed]
    if not others:
        return ""
    return f"not {'/'.join(others)}" if len(others) < len(allowed) else "/".join(allowed)
