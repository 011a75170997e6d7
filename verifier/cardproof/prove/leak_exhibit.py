"""Sets two games side by side, and finds the line of the rules that tells them apart."""

from collections.abc import Iterator
from itertools import zip_longest

from cardproof.engine.events import Changed, Event, Moved
from cardproof.engine.machine import Machine
from cardproof.engine.narration import phrases
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.record import Record
from cardproof.engine.views import in_sight, log_entry
from cardproof.engine.visibility import UNSEEN, as_seen
from cardproof.ir import program as ir
from cardproof.ir.flow.branches import region
from cardproof.prove.kernel.twins import Played, Twins, counterparts, replayed, swapped_by_draws
from cardproof.prove.results import Leak, Row
from cardproof.syntax.diagnostics import Span

# How many lines of each game to show from where they part, and how many moves that only one of them has.
_LINES, _MOVES = 4, 4
_PAUSES = ir.Head, ir.Choose, ir.Shuffle, ir.End, ir.Fail

# A node that was run, and what the seat saw of it.
Stride = tuple[int, list[str]]


def leak_of(program: ir.Program, twins: Twins) -> Leak:
    seat, first, second = twins.seat, replayed(program, twins.first), replayed(program, twins.second)
    assert first is not None
    assert second is not None
    stories = [
        [line.text for line in narrate(program, game.events, seat) if line.kind != "step"]
        for game in (first, second)
    ]
    same = next((n for n, (x, y) in enumerate(zip_longest(*stories)) if x != y), len(stories[0]))
    parted = list(zip_longest(*(story[same : same + _LINES] for story in stories), fillvalue=""))
    at = _parting(
        program, *(_trace(program, r, seat, g) for r, g in ((twins.first, first), (twins.second, second)))
    )
    seen = [Row(f"seat {seat} sees" if n == 0 else "", *pair) for n, pair in enumerate(parted)]
    seen = seen or [*_logged(seat, first, second)]
    if first.mover != second.mover:
        movers = (
            "nobody: the game is over" if g.mover is None else f"seat {g.mover}" for g in (first, second)
        )
        seen.append(Row("to move", *movers))
    elif not seen and (own := first.moves_of(seat)) != (other := second.moves_of(seat)):
        seen.append(Row(f"seat {seat} may", _some(own - other), _some(other - own)))
        at = _offered_by(first.machine, own - other, second.machine, other - own)
    elif not seen and (lying := _lying(seat, first, second)):
        seen, at = [lying[0]], lying[1]
    rows = (*_swapped(seat, first, second), *seen)
    return Leak(seat, (twins.first, twins.second), at, tuple(stories[0][:same]), rows)


def _some(moves: set[str]) -> str:
    listed = sorted(moves)
    return ", ".join([*listed[:_MOVES], *(["…"] if len(listed) > _MOVES else [])]) or "(not so)"


def _logged(seat: int, first: Played, second: Played) -> Iterator[Row]:
    """Narration leaves out routine changes, but the seat can see those too."""
    program = first.machine.program
    logs = (
        [event for _, event in as_seen(program, game.events, seat) if log_entry(program, event)]
        for game in (first, second)
    )
    for pair in zip_longest(*logs):
        one, other = (event and log_entry(program, event) for event in pair)
        if one != other:
            yield Row(f"seat {seat} sees", *(_in_words(program, event) for event in pair))
            return


def _in_words(program: ir.Program, event: Event | None) -> str:
    if event is None:
        return "nothing more"
    if isinstance(event, Changed) and event.slot not in program.sides:
        return "".join(map(str, phrases.state(program, program.slots[event.slot], event.value)))
    return log_entry(program, event)


def _lying(seat: int, first: Played, second: Played) -> tuple[Row, Span] | None:
    """A pile in which cards lie face up at different places, and the rule that last put cards there."""
    program = first.machine.program
    names = program.setup.pack.names
    for number, zone in enumerate(program.zones):
        one, other = (
            " ".join("?" if card == UNSEEN else names[card] for card in in_sight(game.machine, seat, number))
            for game in (first, second)
        )
        arrivals = [event for event in first.events if isinstance(event, Moved) and event.target == number]
        if one != other and arrivals:
            several = [event for event in arrivals if len(event.cards) > 1] or arrivals
            label = f"seat {seat} sees in {phrases.name_of(program, zone)}"
            return Row(label, one, other), program.nodes[several[-1].node].span
    return None


def _swapped(seat: int, first: Played, second: Played) -> Iterator[Row]:
    """Where the cards that differ lie now; or else, where a shuffle put them."""
    program = first.machine.program
    names = program.setup.pack.names
    pairs = {**(swapped_by_draws(seat, first, second) or {}), **counterparts(first.shuffles, second.shuffles)}
    differing = {a: b for a, b in pairs.items() if names[a] != names[b]}
    for number, zone in enumerate(program.zones):
        if cards := [card for card in first.machine.cards_in(number) if card in differing]:
            yield Row(
                f"in {phrases.name_of(program, zone)}",
                *(" ".join(names[c] for c in side) for side in (cards, map(differing.__getitem__, cards))),
            )
    for index, orders in enumerate(
        zip(first.shuffles, second.shuffles, strict=False) if not differing else (), 1
    ):
        for place, (a, b) in enumerate(zip(*orders, strict=False), 1):
            if names[a] != names[b]:
                yield Row(f"shuffle {index}, card {place}", names[a], names[b])


def _trace(program: ir.Program, record: Record, seat: int, game: Played) -> list[Stride]:
    """The game node by node."""
    machine, shuffles, moves = Machine(program, record_events=True), iter(record.shuffles), iter(game.made)
    assert machine.events is not None
    strides: list[Stride] = []
    owners: list[int] = []
    while True:
        node = program.nodes[machine.next]
        strides.append((machine.next, []))
        if isinstance(node, _PAUSES):
            machine.run()
        else:
            machine.step()
        if isinstance(node, ir.Shuffle):
            machine.arrange(next(shuffles))
        elif isinstance(node, ir.Choose) and (made := next(moves, None)):
            machine.choose(made[1])
        elif isinstance(node, ir.Choose | ir.End | ir.Fail):
            break
        owners += [len(strides) - 1] * (len(machine.events) - len(owners))
    for index, event in as_seen(program, machine.events, seat):
        strides[owners[index]][1].extend(filter(None, [log_entry(program, event)]))
    return strides


def _parting(program: ir.Program, first: list[Stride], second: list[Stride]) -> Span:
    """The first node that shows different things, or the branch whose ways do."""
    nodes, i, j = program.nodes, 0, 0
    while i < len(first) - 1 and j < len(second) - 1:
        node = nodes[first[i][0]]
        if first[i] != second[j]:
            return node.span
        i, j = i + 1, j + 1
        if isinstance(node, ir.Branch) and first[i][0] != second[j][0]:
            apart = region(nodes, node)
            (i, one), (j, other) = _past(apart, first, i), _past(apart, second, j)
            if one != other or i == len(first) or j == len(second) or first[i][0] != second[j][0]:
                return node.span
    return nodes[first[i][0]].span


def _past(apart: set[int], strides: list[Stride], start: int) -> tuple[int, list[str]]:
    end = next((n for n in range(start, len(strides)) if strides[n][0] not in apart), len(strides))
    return end, [text for _, seen in strides[start:end] for text in seen]


def _offered_by(first: Machine, only_first: set[str], second: Machine, only_second: set[str]) -> Span:
    """The duty that forbids a move in one game alone, or else that move's action."""
    text, machine = (min(only_first), second) if only_first else (min(only_second), first)
    ruleset = machine.program.setup.ruleset
    duties = [duty for move, duty in machine.forbidden().items() if machine.write(move) == text]
    rule = ruleset.duties[duties[0]] if duties else ruleset.steps.get(text.split()[0])
    return rule.name.span if rule else machine.choice.span
