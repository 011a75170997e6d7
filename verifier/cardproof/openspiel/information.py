"""What a seat knows, as text. Two texts are equal just when the seat cannot tell the games apart."""

from collections import deque
from collections.abc import Iterator, Sequence

from cardproof.engine.events import Changed, Event, Moved, Spotted, goes_under
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Machine
from cardproof.engine.record import redo
from cardproof.engine.stepping.state import GameState
from cardproof.engine.views import in_sight, log_entry, variables_in_sight
from cardproof.engine.visibility import UNSEEN, as_seen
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
    lines = filter(None, (_line(machine.program, event) for event in _seen(machine, seat)))
    return "\n".join([f"seat {seat}", *lines, *(f"offered: {moves}" for moves in offers)])


def observation(machine: Machine, seat: int) -> str:
    """What the seat sees now, without what it remembers."""
    program, lines = machine.program, [f"seat {seat}"]
    for number, zone in enumerate(program.zones):
        lines.append(f"{zone.name}: {_cards(program, in_sight(machine, seat, number))}".rstrip())
    for slot, value in variables_in_sight(machine, seat):
        lines.append(f"{slot.name} = {program.setup.write(value, slot.type)}")
    return "\n".join(lines)


def _seen(machine: Machine, seat: int) -> Iterator[Event]:
    """After each move, also where the face-up cards lie in the piles that it changed."""
    program, events, done = machine.program, machine.events, 0
    assert events is not None
    table = Machine(program)
    for index, event in as_seen(program, events, seat):
        yield event
        if not (program.sides and isinstance(event, Moved)):
            continue
        for earlier in events[done : index + 1]:
            redo(table, earlier)
        done = index + 1
        for zone in (event.sources[0], event.target):
            shown = {
                card: place for place, card in enumerate(table.piles[zone] or ()) if table.is_face_up(card)
            }
            yield Spotted(event.node, zone, tuple(shown), tuple(shown.values()))


def _line(program: ir.Program, event: Event) -> str:
    """The log's entry, with what a view keeps elsewhere: where cards lie, and which copy is noted."""
    text, pack = log_entry(program, event), program.setup.pack
    match event:
        case Spotted() if event.cards:
            zone = program.zones[event.zone].name
            return f"see {_cards(program, event.cards)} in {zone}{_places(event.places)}"
        case Moved():
            is_under = program.zones[event.target].ordered and goes_under(program, event)
            return f"{text}{', underneath' if is_under else ''}{_places(event.places)}"
        case Changed() if event.slot not in program.sides:
            card = program.slots[event.slot].card
            if card is None or pack.exact_names[card] == pack.names[card]:
                return text
            return f"{text} ({pack.exact_names[card]})"
        case _:
            return text


def _places(places: Sequence[int]) -> str:
    words = ["?" if place == UNSEEN else str(place + 1) for place in places]
    return f" (place {' '.join(words)})" if set(words) - {"?"} else ""


def _cards(program: ir.Program, cards: Sequence[int]) -> str:
    return " ".join("?" if card == UNSEEN else program.setup.pack.names[card] for card in cards)
