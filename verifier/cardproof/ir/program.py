"""A game at one table size and one choice of options, as a control-flow graph over flat state.

The state is an integer per slot, and the cards in each zone. A node's successors are indices into
`Program.nodes`; each is later in the list, except for the way back to a loop's `Head`.
A node evaluates all its expressions before it changes anything.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Literal

from cardproof.check.types import CARD, WORD, Scalar
from cardproof.ir import build as b
from cardproof.ir.expr import WORD_BITS, Bound, Expr
from cardproof.ir.setup import Setup
from cardproof.syntax.diagnostics import Span

# What is seen by "rule" has `seers`: for each seat, whether it sees. They read only what is public.
Sight = Literal["public", "private", "hidden", "rule"]
# The action of the moves that chance makes. No ruleset can give a name like it.
RANDOM = "(random)"


@dataclass(frozen=True)
class Zone:
    """`name` is as written in a ruleset, such as `hand[2]`; `owner` is the seat in its index."""

    name: str
    family: str
    ordered: bool
    sight: Sight
    owner: int | None
    seers: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Slot:
    """A `ghost` serves claims alone (a count of steps, a tally, an `old`): it never changes play."""

    name: str
    family: str
    role: Literal["variable", "local", "ghost"]
    type: Scalar
    low: Bound
    high: Bound
    initial: int
    sight: Sight = "hidden"
    owner: int | None = None
    # The index, for a variable whose only index is a card.
    card: int | None = None
    seers: tuple[Expr, ...] = ()


def seer(place: Zone | Slot, seat: int) -> Expr:
    """Whether that seat sees it."""
    if place.sight == "rule":
        return place.seers[seat]
    return b.const(place.sight == "public" or (place.sight == "private" and place.owner == seat))


def is_sight_changing(place: Zone | Slot) -> bool:
    return not all(seer.is_const for seer in place.seers)


@dataclass(frozen=True)
class Binder:
    """`item` takes each value of `source` in turn. expr.py lists the sources."""

    item: Expr
    source: Expr


@dataclass(frozen=True)
class Cards:
    """The cards of a zone, or of the deck, that meet `condition`. The source is never a group."""

    binder: Binder
    condition: Expr


@dataclass(frozen=True)
class Demand:
    """One line of a duty or of advice, by the name of that rule."""

    rule: str
    condition: Expr
    if_able: bool


@dataclass(frozen=True)
class Argument:
    """One that `is_spoken` is told to every player. Any other is seen only as a card can be.

    A group of cards takes one argument for each of its words.
    """

    value: Expr
    type: Scalar
    slot: int
    is_spoken: bool


@dataclass(frozen=True)
class Offer:
    """The moves of one action: the values of its `binders` that meet `condition`.

    `duties` narrow them in order, every must before any if-able; an if-able that would leave none
    is skipped. Moves whose `arguments` read the same (copies of a card) are one move, the first.
    `advice` narrows further for the default bot: a line is skipped if it would leave this offer
    no move (if-able), or would leave no move in any offer (must).
    The chosen move's arguments are stored in their slots, and play goes on at `next`.
    A move with a `seal` is kept from the other players until play reaches the `Mark` with the same one.
    """

    action: str
    binders: tuple[Binder, ...]
    condition: Expr
    duties: tuple[Demand, ...]
    advice: tuple[Demand, ...]
    arguments: tuple[Argument, ...]
    next: int
    seal: int | None = None

    @property
    def is_chance(self) -> bool:
        return self.action == RANDOM

    def spelled(self, values: Sequence[int], cards: int) -> Iterator[tuple[int, Argument]]:
        """A move's arguments as a player names them: a group card by card, in a pack of `cards`."""
        words = 0
        for value, argument in zip(values, self.arguments, strict=True):
            if argument.type != WORD:
                yield value, argument
                continue
            first, card = words % ceil(cards / WORD_BITS) * WORD_BITS, replace(argument, type=CARD)
            words += 1
            yield from ((first + bit, card) for bit in range(value.bit_length()) if value >> bit & 1)


@dataclass(frozen=True, eq=False)
class _Located:
    span: Span


@dataclass(frozen=True, eq=False)
class Effect(_Located):
    """A node with one successor."""

    next: int


@dataclass(frozen=True, eq=False)
class Assign(Effect):
    """Pairs of slot and value."""

    changes: tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True, eq=False)
class MoveCard(Effect):
    """Takes a card out of its zone, then puts it on top of `target`, or under it."""

    card: Expr
    target: Expr
    under: bool


@dataclass(frozen=True, eq=False)
class MoveAll(Effect):
    """The same for several cards. Those of a pile keep their order; others go lowest card first."""

    cards: Cards
    target: Expr
    under: bool


@dataclass(frozen=True, eq=False)
class Deal(Effect):
    """`count` times round the `targets` whose condition holds: the top card goes under the target.

    Lowering has checked that there are enough cards, and that no target is the source.
    """

    source: Expr
    count: Expr
    targets: tuple[tuple[Expr, Expr], ...]


@dataclass(frozen=True, eq=False)
class Shuffle(Effect):
    zone: Expr


@dataclass(frozen=True, eq=False)
class Show(Effect):
    """Changes nothing. `viewer` is NONE for everyone."""

    cards: Cards
    viewer: Expr


@dataclass(frozen=True)
class Said:
    value: Expr
    type: Scalar


@dataclass(frozen=True, eq=False)
class Tell(Effect):
    """Changes nothing: the rules give `said` away on purpose. `listener` is NONE for everyone.

    The values stand between the `words`. With a `zone`, the one word is a question, `said` has its answer
    for each card of the pack, and only the answers for that zone's cards are told.
    """

    words: tuple[str, ...]
    said: tuple[Said, ...]
    zone: Expr | None
    listener: Expr


@dataclass(frozen=True, eq=False)
class Mark(Effect):
    """Changes nothing: a step or action starts, or completes."""

    step: str
    starts: bool
    seal: int | None = None


@dataclass(frozen=True, eq=False)
class Head(Effect):
    """The start of a loop's body, inside `steps`. Passing it counts as one step of `--max-steps`."""

    steps: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Probe(Effect):
    """Changes nothing: if `when` holds, `Program.gauges[gauge]` reads `value`."""

    gauge: int
    value: Expr
    when: Expr


@dataclass(frozen=True, eq=False)
class Branch(_Located):
    condition: Expr
    then: int
    otherwise: int


@dataclass(frozen=True, eq=False)
class Choose(_Located):
    """`player` picks one of the offers' moves. With none, play goes on at `stuck`.

    If it `is_chance`, nobody picks or sees the move, and `player` means nothing. Each value of an offer's
    binders is then a move of its own, even if it reads like another, and all are equally likely.
    """

    player: Expr
    offers: tuple[Offer, ...]
    stuck: int

    @property
    def is_chance(self) -> bool:
        return bool(self.offers) and self.offers[0].is_chance


@dataclass(frozen=True, eq=False)
class End(_Located):
    """For each seat, whether it has won."""

    winners: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Fail(_Located):
    """The rules cannot go on: a player is stuck, or a rule asks for something that is not there."""

    reason: str
    stuck: bool = False


# Closed unions: a `match` over one ends in `assert_never`, so no analysis can overlook a new kind.
AnyEffect = Assign | MoveCard | MoveAll | Deal | Shuffle | Show | Tell | Mark | Head | Probe
Node = AnyEffect | Branch | Choose | End | Fail


def asks_a_player(node: Node) -> bool:
    return isinstance(node, Choose) and not node.is_chance


@dataclass(frozen=True)
class Gauge:
    """What probes report to. A claim's gauge reads its value, with 1 for true; a rule's reads 1."""

    name: str
    span: Span
    # Whether only its first reading matters, for the odds of it.
    is_chance: bool = False


@dataclass(frozen=True, eq=False)
class Program:
    """Play starts at node 0, with every card in `start_zone`, lowest card on top."""

    setup: Setup
    zones: tuple[Zone, ...]
    slots: tuple[Slot, ...]
    nodes: tuple[Node, ...]
    start_zone: int
    # The slot that counts the starts of each step and action.
    counters: dict[str, int]
    # Each seat's `score`, if the ruleset has a variable or def of that name.
    scores: tuple[Expr, ...] | None
    gauges: tuple[Gauge, ...]
    # For each card, the slot that says whether it is face up. Empty if no rule turns one.
    sides: range = range(0)

    @property
    def players(self) -> int:
        return self.setup.players

    @property
    def cards(self) -> int:
        return len(self.setup.pack)

    def read(self, slot: int) -> Expr:
        return b.load(b.const(slot), self.slots[slot].low, self.slots[slot].high)
