"""What a seat knows, as text. Two texts are equal just when the seat cannot tell the games apart."""

from collections import deque
from collections.abc import Sequence

from cardproof.engine.events import Event, Moved, Spotted
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Machine
from cardproof.engine.stepping.state import GameState
from cardproof.engine.views import in_sight, log_entry, seen_so_far, variables_in_sight
from cardproof.engine.visibility import UNSEEN
from cardproof.ir import program as ir


def replayed(lazy: GameState, is_settled: bool) -> Machine:
    """The game again, with its events. Until its draws are settled, only up to the last move of a player."""
    program = lazy.machine.program
    state, orders, moves = GameState(program, record_events=True), iter(lazy.shuffles), deque(lazy.made)
    while moves and not is_settled and not ir.asks_a_player(program.nodes[moves[-1][0]]):
        moves.pop()
    while (moves or is_settled) and state.steps <= MAX_STEPS:
        node = state.advance()
        if isinstance(node, ir.Shuffle):
            state.arrange(next(orders))
        elif isinstance(node, ir.Choose) and moves:
            state.choose(moves.popleft()[1])
        elif not isinstance(node, ir.Head):
            break
    return state.machine


def information_state(machine: Machine, seat: int, offers: Sequence[str]) -> str:
    """All that the seat has seen happen, and the moves it was offered at each of its choices."""
    lines = filter(None, (_line(machine.program, event) for event in seen_so_far(machine, seat)))
    return "\n".join([f"seat {seat}", *lines, *(f"offered: {moves}" for moves in offers)])


def observation(machine: Machine, seat: int) -> str:
    """What the seat sees now, without what it remembers."""
    program, lines = machine.program, [f"seat {seat}"]
    for number, zone in enumerate(program.zones):
        lines.append(f"{zone.name}: {_cards(program, in_sight(machine, seat, number))}".rstrip())
    for slot, value in variables_in_sight(machine, seat):
        lines.append(f"{slot.name} = {program.setup.write(value, slot.type)}")
    return "\n".join(lines)


def _line(program: ir.Program, event: Event) -> str:
    """The log's entry, and where cards were seen to lie, which a view keeps elsewhere."""
    if isinstance(event, Spotted):
        text = (
            f"see {_cards(program, event.cards)} in {program.zones[event.zone].name}" if event.cards else ""
        )
    else:
        text = log_entry(program, event)
    if isinstance(event, Moved | Spotted) and any(place != UNSEEN for place in event.places):
        return f"{text} (place {' '.join('?' if p == UNSEEN else str(p + 1) for p in event.places)})"
    return text


def _cards(program: ir.Program, cards: Sequence[int]) -> str:
    return " ".join("?" if card == UNSEEN else program.setup.pack.names[card] for card in cards)
