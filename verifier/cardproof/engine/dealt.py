"""Finds the result of a shuffle with which an example's `dealt` line comes true."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cardproof.engine.events import Event, Moved
from cardproof.engine.machine import Move
from cardproof.engine.stepping.state import GameState
from cardproof.ir import program as ir
from cardproof.ir.lower.examples import Share
from cardproof.syntax.diagnostics import Span
from cardproof.wording.english import counted

# A game deals long before it has paused this often.
_PATIENCE = 2_000

# What chance takes on the way, given the state and how many items it has taken since the shuffle.
Chooser = Callable[[GameState, int], Move]


@dataclass
class Undealable(Exception):
    at: Span
    reason: str


def order_for(state: GameState, shares: Sequence[Share], chooser: Chooser) -> list[int]:
    """For the shuffle at which `state` has paused."""
    names, problems = state.machine.program.setup.pack.names, []
    _need_in_pile(shares, [names[card] for card in state.pile])
    # Where cards are turned up until a jack, it matters which of those named lie on top to begin with.
    for first in range(len(shares)):
        named = [card.name for share in (*shares[first:], *shares[:first]) for card in share.cards]
        order = sorted(state.pile, key=lambda card: [*named, names[card]].index(names[card]))
        try:
            return _mended(state, order, shares, chooser)
        except Undealable as problem:
            problems.append(problem)
    raise problems[0]


def _mended(state: GameState, order: list[int], shares: Sequence[Share], chooser: Chooser) -> list[int]:
    """Tries the deal out, swaps the first card that comes wrong for the right one, and tries again."""
    names = state.machine.program.setup.pack.names
    for _ in range(len(order) + 1):
        due = {share.zone: list(share.cards) for share in shares}
        settled: set[int] = set()
        for zone, card in _arrivals(state, order, chooser):
            if not due.get(zone):
                continue
            wanted = due[zone].pop(0)
            if names[card] != wanted.name:
                spare = [other for other in order if names[other] == wanted.name and other not in settled]
                if card in settled or not spare:
                    raise Undealable(
                        wanted.at, f"`{wanted.at.text}` cannot come here, beside the others named"
                    )
                order = [spare[0] if each == card else card if each == spare[0] else each for each in order]
                break
            settled.add(card)
        else:
            _need_all(shares, {zone: len(left) for zone, left in due.items()})
            return order
    raise Undealable(shares[0].at, "no way was found to deal these cards")


def _need_in_pile(shares: Sequence[Share], pile: list[str]) -> None:
    for wanted in (card for share in shares for card in share.cards):
        if wanted.name not in pile:
            raise Undealable(wanted.at, f"`{wanted.at.text}` is not among the cards that are shuffled")
        pile.remove(wanted.name)


def _need_all(shares: Sequence[Share], lacking: dict[int, int]) -> None:
    for share in shares:
        if lacking[share.zone]:
            got = counted(len(share.cards) - lacking[share.zone], "card")
            raise Undealable(
                share.at, f"`{share.at.text}` gets only {got} from this shuffle before anyone moves"
            )


def _arrivals(start: GameState, order: list[int], chooser: Chooser) -> list[tuple[int, int]]:
    """Each zone that a shuffled card first comes to, in turn; and last the pile, for those left in it."""
    state, pile = start.copy(), start.machine.zone_to_shuffle
    events: list[Event] = []
    state.machine.events = events
    state.arrange(order)
    taken = 0
    for _ in range(_PATIENCE):
        node = state.advance()
        if isinstance(node, ir.Shuffle):
            if state.machine.zone_to_shuffle == pile and any(isinstance(event, Moved) for event in events):
                break
            state.arrange(state.pile)
        elif isinstance(node, ir.Choose) and node.is_chance and state.moves():
            state.choose(chooser(state, taken))
            taken += 1
        elif not isinstance(node, ir.Head):
            break
    moves = (event for event in events if isinstance(event, Moved) and event.target != pile)
    come = dict.fromkeys((event.target, card) for event in moves for card in event.cards if card in order)
    gone = {card for _, card in come}
    return [
        *come,
        *((pile, card) for card in state.machine.cards_in(pile) if card in order and card not in gone),
    ]
