"""The pack as rows of cards, and legends of the values that the rules give to cards and suits."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cardproof.check import types
from cardproof.engine.narration import phrases
from cardproof.ir import build as b
from cardproof.ir.configure import constants
from cardproof.ir.setup import Setup
from cardproof.publish.content import wording
from cardproof.publish.content.rulebook import Face, Legend, PackPicture, Rule
from cardproof.publish.content.tables import ALWAYS, Tables
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError
from cardproof.wording import english

Columns = tuple[tuple[tuple[Face | str, ...], int], ...]

_USUAL_RANKS = {"A": "ace", "K": "king", "Q": "queen", "J": "jack", "JK": "joker"}
_USUAL_SUITS = {"♣": "clubs", "♦": "diamonds", "♥": "hearts", "♠": "spades"}


def faces(setup: Setup) -> tuple[Face, ...]:
    """The face of each card."""
    return tuple(face_of(setup, card) for card in range(len(setup.pack)))


def face_of(setup: Setup, card: int) -> Face:
    ruleset, face = setup.ruleset, setup.pack.faces[card]
    rank = ruleset.kinds["rank"].members[face.rank]
    symbol = phrases.rank_symbol(setup, face.rank)
    name = rank if face.suit is None else f"{rank} of {ruleset.kinds['suit'].members[face.suit]}"
    return Face(symbol, phrases.card_name(setup, card).symbol.removeprefix(symbol), english.spaced(name))


def drawn(setup: Setup, phrase: phrases.Phrase) -> tuple[str | Face, ...]:
    """A phrase of the narration, with faces for its cards."""
    names = setup.pack.names
    return tuple(part if isinstance(part, str) else face_of(setup, names.index(part.name)) for part in phrase)


def with_faces(setup: Setup, text: str) -> tuple[str | Face, ...]:
    """A sentence of the verifier, with faces for the cards that it names. "A" and "7" stay words."""
    names = {name: card for card, name in enumerate(setup.pack.names) if name.isupper() and len(name) > 1}
    pieces = re.split(f"\\b({'|'.join(map(re.escape, names))})\\b", text) if names else [text]
    return tuple(face_of(setup, names[piece]) if piece in names else piece for piece in pieces if piece)


def _when(sizes: list[int], cases: int) -> str:
    return f"With {wording.players(sizes)}" if cases > 1 else ""


def picture(setup: Setup, rule: Rule, is_ranked: bool) -> PackPicture:
    rows: dict[int | None, Counter[Face]] = {}
    for face, card in reversed(list(zip(setup.pack.faces, faces(setup), strict=True))):
        rows.setdefault(face.suit, Counter())[card] += 1
    names = setup.ruleset.kinds["rank"].members
    ranks = dict.fromkeys(english.spaced(names[face.rank]) for face in reversed(setup.pack.faces))
    in_order = sorted(rows, key=lambda suit: (suit is None, suit))
    drawn_rows = tuple(tuple(rows[suit].items()) for suit in in_order)
    return PackPicture(rule, len(setup.pack), tuple(ranks) if is_ranked else (), drawn_rows, _key(setup))


def _key(setup: Setup) -> str:
    """Says what the letters on the cards stand for, unless the pack is a usual one."""
    kinds, cards = setup.ruleset.kinds, list(zip(setup.pack.faces, faces(setup), strict=True))
    ranks = {shown.rank: kinds["rank"].members[face.rank] for face, shown in reversed(cards)}
    suits = {shown.suit: kinds["suit"].members[face.suit] for face, shown in cards if face.suit is not None}
    keys = []
    for names, usual in ((ranks, _USUAL_RANKS), (suits, _USUAL_SUITS)):
        letters = {symbol: name for symbol, name in names.items() if symbol != name and not symbol.isdigit()}
        if any(usual.get(symbol) != name for symbol, name in letters.items()):
            keys.append(
                english.listed(f"{symbol} for {english.spaced(name)}" for symbol, name in letters.items())
            )
    return f"The cards are marked {'; and '.join(keys)}. " if keys else ""


def legends(definition: tree.Def, setups: Sequence[Setup]) -> tuple[Legend, ...]:
    """Empty unless the def gives each card, or each member of a kind, a number that never changes."""
    known = setups[0].ruleset.types
    if len(definition.parameters) != 1 or known[definition] != types.NUMBER:
        return ()
    domain = known[definition.parameters[0].name]
    if not isinstance(domain, types.Scalar) or not (domain.name == "card" or domain.members):
        return ()
    try:
        found = wording.cases(setups, lambda setup: _columns(definition, domain, setup))
    except CardproofError:
        return ()
    return tuple(Legend(_when(sizes, len(found)), columns) for columns, sizes in found.items())


def at_every_table(rule: Rule, definition: tree.Def, tables: Tables) -> Rule:
    """The def's rule, with the tables of each of its legends, and with the legends of all other tables."""

    def columns(setup: Setup) -> Columns:
        return _columns(definition, setup.ruleset.scalar_type(definition.parameters[0].name), setup)

    found = tables.of_value(definition, columns)
    usual = tuple(replace(legend, at=found.pop(legend.columns, ALWAYS)) for legend in rule.legends)
    return replace(rule, legends=usual, other_legends=tuple(Legend("", *case) for case in found.items()))


def _columns(definition: tree.Def, domain: types.Scalar, setup: Setup) -> Columns:
    lowering, parameter = constants(setup), definition.parameters[0].name
    size = len(domain.members) or len(setup.pack)
    values = [lowering.constant(definition.value, {parameter: b.const(item)}) for item in range(size)]
    columns = []
    for value in sorted(set(values), reverse=True):
        items = [item for item in reversed(range(size)) if values[item] == value]
        if not domain.members:
            columns.append((_summary(items, setup), value))
        elif named := tuple(filter(None, (_member(domain, item, setup) for item in items))):
            columns.append((named, value))
    return tuple(columns)


def _member(kind: types.Scalar, member: int, setup: Setup) -> Face | str | None:
    """A suit or a rank is drawn as a card that shows only that; None if the pack has no such card."""
    name = english.spaced(kind.members[member])
    if kind.name not in ("suit", "rank"):
        return name
    card = next((c for c, face in enumerate(setup.pack.faces) if getattr(face, kind.name) == member), None)
    if card is None:
        return None
    face = face_of(setup, card)
    return Face("", face.suit, name) if kind.name == "suit" else Face(face.rank, "", name)


def _summary(cards: list[int], setup: Setup) -> tuple[Face | str, ...]:
    """Whole suits and whole ranks are drawn once."""
    pack = setup.pack.faces
    if len(pack) / 2 < len(cards) < len(pack):
        return ("any other card",)
    left, found = set(cards), []
    for kind in ("suit", "rank"):
        keys = [getattr(face, kind) for face in pack]
        for key in dict.fromkeys(keys[card] for card in cards):
            alike = {card for card in range(len(pack)) if keys[card] == key}
            if key is not None and alike <= left:
                found.append(_member(setup.ruleset.kinds[kind], key, setup))
                left -= alike
    return (*filter(None, found), *dict.fromkeys(face_of(setup, card) for card in cards if card in left))
