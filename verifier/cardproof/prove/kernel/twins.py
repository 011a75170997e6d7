"""Judges `keeps_secrets`: runs the flow analysis, and checks two games that are said to show a leak.

`ir/flow/__init__.py` has the exact claim.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from cardproof.check import types
from cardproof.engine import events
from cardproof.engine.game import MAX_STEPS
from cardproof.engine.machine import Machine, Move
from cardproof.engine.per_program import per_program
from cardproof.engine.pointing import moves_by_place
from cardproof.engine.record import Misfit, Record, Replay, record_of
from cardproof.engine.views import log_entry, view_of
from cardproof.engine.visibility import UNSEEN, as_seen
from cardproof.ir import program as ir
from cardproof.ir.expr import NONE, WORD_BITS, Op
from cardproof.ir.flow.analysis import suspects_at
from cardproof.ir.flow.foresight import chosen, is_pause
from cardproof.ir.flow.picking import is_picked
from cardproof.ir.flow.suspects import Suspect
from cardproof.syntax.diagnostics import CardproofError

# A card as it is between two shuffles: the index of the first of them, and its place in that one's result.
Spot = tuple[int, int]
# The index for a card that has not been shuffled yet. Its place is that in the pack.
UNSHUFFLED = -1
# A move, with the index of its `Choose` and the number of shuffles before it.
Made = tuple[int, Move, int]
# What a seat sees of each event, with that event's index.
Sights = list[tuple[int, events.Event]]
# How many other results are tried for the draws that only one of two games has.
_MOST_LUCK = 200


@dataclass(frozen=True)
class Twins:
    """Two games that `seat` is said to tell apart, though they differ in nothing that it may know."""

    seat: int
    first: Record
    second: Record


@per_program
def suspects_of(program: ir.Program) -> tuple[Suspect, ...]:
    """For every deal, whatever claims the program is watched by."""
    return tuple(suspects_at(program.setup))


@dataclass
class Played:
    """A game up to a pause, with its events."""

    machine: Machine
    shuffles: Sequence[tuple[int, ...]]
    made: list[Made] = field(default_factory=list)
    _seen: dict[int, Sights] = field(default_factory=dict)

    @property
    def events(self) -> list[events.Event]:
        assert self.machine.events is not None
        return self.machine.events

    @property
    def mover(self) -> int | None:
        return self.machine.mover() if ir.asks_a_player(self.machine.program.nodes[self.machine.at]) else None

    def seen_by(self, seat: int) -> Sights:
        if seat not in self._seen:
            self._seen[seat] = list(as_seen(self.machine.program, self.events, seat))
        return self._seen[seat]

    def moves_of(self, seat: int) -> set[str]:
        return set(map(self.machine.write, self.machine.moves())) if self.mover == seat else set()


def replayed(program: ir.Program, record: Record) -> Played | None:
    """None unless the record leads to a pause."""
    replay, shuffled, last = Replay(program, record, record_events=True), [], None
    try:
        for last in replay:
            if isinstance(last, ir.Choose):
                shuffled.append(replay.shuffles_used)
            elif replay.steps > MAX_STEPS + len(record.moves):
                return None
    except (Misfit, CardproofError):
        return None
    if last is None or not is_pause(last) or last is not program.nodes[replay.machine.at]:
        return None
    made = [(at, move, count) for (at, move), count in zip(replay.state.made, shuffled, strict=False)]
    return Played(replay.machine, replay.state.shuffles, made)


def give_a_secret_away(program: ir.Program, twins: Twins) -> bool:
    first, second = replayed(program, twins.first), replayed(program, twins.second)
    return first is not None and second is not None and is_leak(twins.seat, first, second)


def is_leak(seat: int, first: Played, second: Played) -> bool:
    return (
        are_twins(seat, first, second)
        and _differ(seat, first, second)
        and not _may_be_luck(seat, first, second)
    )


def _differ(seat: int, first: Played, second: Played) -> bool:
    if first.mover != second.mover or view_of(first.machine, seat) != view_of(second.machine, seat):
        return True
    try:
        return first.moves_of(seat) != second.moves_of(seat)
    except CardproofError:
        return False


def _may_be_luck(seat: int, first: Played, second: Played) -> bool:
    """If one game has more draws: whether other results, from the first of those on, might look the same."""
    shorter, longer = sorted((first, second), key=lambda game: len(game.made))
    if len(shorter.made) == len(longer.made):
        return False
    parted = (n for n, made in enumerate(shorter.made) if made[0] != longer.made[n][0])
    shared = longer.made[: next(parted, len(shorter.made))]
    program, log = longer.machine.program, _happenings(seat, shorter)
    start = record_of(program, longer.shuffles, ((at, move) for at, move, _ in shared))
    is_last_turn = len(start.decisions) == len(_movers(shorter))
    pending, tried = [start], 0
    while pending and tried + len(pending) <= _MOST_LUCK:
        record, tried = pending.pop(), tried + 1
        game, draws, is_paused = _as_far_as_it_goes(program, record)
        # Only a pause can tell: what differs before it may be of a card that is still to be shown.
        if draws:
            pending += [Record(record.shuffles, (*record.moves, draw)) for draw in draws]
            continue
        # Else what tells it from the shorter game may be something that the rules mean to show or tell.
        if not (is_paused and _know_the_same(seat, shorter, game)):
            return True
        so_far = _happenings(seat, game)
        if so_far == log[: len(so_far)] and not (is_last_turn and _differ(seat, shorter, game)):
            return True
    return bool(pending)


def _as_far_as_it_goes(program: ir.Program, record: Record) -> tuple[Played, list[str], bool]:
    """The game, the draws that chance may make next, and whether it is at a pause."""
    replay, draws, is_paused = Replay(program, record, record_events=True), list[str](), False
    with suppress(Misfit, CardproofError):
        for _ in replay:
            if replay.steps > MAX_STEPS:
                break
        else:
            node = program.nodes[replay.machine.at]
            is_paused = is_pause(node)
            if isinstance(node, ir.Choose) and node.is_chance:
                draws = [*map(replay.machine.write, replay.state.moves())]
    return Played(replay.machine, replay.state.shuffles), draws, is_paused


def _happenings(seat: int, game: Played) -> list[str]:
    """Its log without the moves, whose entries may be filled in later."""
    seen = (event for _, event in game.seen_by(seat) if not isinstance(event, events.Chose))
    return [entry for event in seen if (entry := log_entry(game.machine.program, event))]


def are_twins(seat: int, first: Played, second: Played) -> bool:
    """Whether they meet the four conditions of the claim."""
    return _know_the_same(seat, first, second) and swapped_by_draws(seat, first, second) is not None


def _know_the_same(seat: int, first: Played, second: Played) -> bool:
    """Conditions 2 to 4: the cards that count as seen lie alike, and the seat is told the same."""
    program = first.machine.program
    common = {(turn, event.node) for turn, event in _by_turn(first.events)}

    def is_shared(turn: int, event: events.Event) -> bool:
        node = program.nodes[event.node]
        if isinstance(node, ir.Show):
            is_by_the_rule = chosen(node.cards, program.cards).op is not Op.AT
        else:
            is_by_the_rule = isinstance(node, ir.MoveCard) and event.node not in moves_by_place(program)
        return isinstance(event, events.Changed) or (is_by_the_rule and (turn, event.node) in common)

    fixed = {spot for _, _, spot in sightings(seat, first)}
    fixed |= {spot for turn, event, spot in sightings(seat, second) if is_shared(turn, event)}
    shuffles = min(len(first.shuffles), len(second.shuffles))
    for index, place in (spot for spot in fixed if UNSHUFFLED < spot[0] < shuffles):
        if first.shuffles[index][place : place + 1] != second.shuffles[index][place : place + 1]:
            return False
    return _told(seat, first) == _told(seat, second)


def sightings(seat: int, game: Played) -> Iterator[tuple[int, events.Event, Spot]]:
    """Each time that the seat sees a card: after how many players' moves, and by which event."""
    parts: dict[int, list[events.Event]] = {}
    for index, part in game.seen_by(seat):
        parts.setdefault(index, []).append(part)
    spots = {card: (UNSHUFFLED, card) for card in range(game.machine.program.cards)}
    shuffles = 0
    for index, (turn, event) in enumerate(_by_turn(game.events)):
        if isinstance(event, events.Shuffled):
            spots.update((card, (shuffles, place)) for place, card in enumerate(event.cards))
            shuffles += 1
        for part in parts.get(index, ()):
            if isinstance(part, events.Moved | events.Shuffled | events.Spotted):
                yield from ((turn, event, spots[card]) for card in part.cards if card != UNSEEN)


def never_seen_unshuffled(seat: int, game: Played) -> set[int]:
    program = game.machine.program
    if Machine(program).sees(seat, program.zones[program.start_zone]):
        return set()
    seen = {card for _, _, (index, card) in sightings(seat, game) if index == UNSHUFFLED}
    return set(range(program.cards)) - seen


def _by_turn(happened: Sequence[events.Event]) -> Iterator[tuple[int, events.Event]]:
    """With the number of players' moves so far. A sealed move counts when it is made."""
    turn, sealed = 0, set()
    for event in happened:
        if isinstance(event, events.Sealed):
            sealed.add(id(event.move))
        if isinstance(event, events.Sealed | events.Chose) and id(event) not in sealed:
            turn += 1
        yield turn, event


def _told(seat: int, game: Played) -> list[object]:
    """Equal numbers may stand for different things, and one def may put different questions."""
    program, heard = game.machine.program, list[object]()
    turns = [turn for turn, _ in _by_turn(game.events)]
    for index, event in game.seen_by(seat):
        if isinstance(event, events.Told):
            node = program.nodes[event.node]
            assert isinstance(node, ir.Tell)
            as_said = log_entry(program, replace(event, listener=NONE))
            heard.append((turns[index], node.words, as_said, event.zone, event.values, event.key))
    return heard


def swapped_by_draws(
    seat: int, first: Played, second: Played, so_far: dict[int, int] | None = None
) -> dict[int, int] | None:
    """None unless the moves are the same. Else the unshuffled cards that chance has taken for each other."""
    program, side_by_side = first.machine.program, _side_by_side(first, second)
    if side_by_side is None:
        return None
    movers, swapped = iter(_movers(first)), so_far or {}
    for (at, move, shuffles), (_, other, other_shuffles) in side_by_side:
        node = program.nodes[at]
        assert isinstance(node, ir.Choose)
        is_own = not node.is_chance and next(movers) == seat
        pairs = {**swapped, **counterparts(first.shuffles[:shuffles], second.shuffles[:shuffles])}
        if shuffles != other_shuffles:
            return None
        if twin_move(program, node, move, {} if is_own else pairs) == other:
            continue
        if move[0] != other[0] or not _draws_from_a_zone(node.offers[move[0]]):
            return None
        (one,), (another,) = move[1], other[1]
        free = never_seen_unshuffled(seat, first) & never_seen_unshuffled(seat, second)
        if not {one, another} <= free - pairs.keys():
            return None
        # The earlier moves must fit this swap too, or a card could have two counterparts.
        return swapped_by_draws(seat, first, second, swapped | {one: another, another: one})
    return swapped


def _draws_from_a_zone(offer: ir.Offer) -> bool:
    items = [binder.item for binder in offer.binders if binder.source.is_zone]
    return offer.is_chance and len(offer.binders) == 1 and [a.value for a in offer.arguments] == items


def _side_by_side(first: Played, second: Played) -> list[tuple[Made, Made]] | None:
    """Their moves at the same nodes. Only one game may have more draws, or luck could tell them apart."""
    nodes = first.machine.program.nodes
    shorter, longer = sorted((first, second), key=lambda game: len(game.made))
    matched: list[Made] = []
    for made in longer.made:
        if len(matched) < len(shorter.made) and made[0] == shorter.made[len(matched)][0]:
            matched.append(made)
        elif ir.asks_a_player(nodes[made[0]]):
            return None
    if len(matched) < len(shorter.made):
        return None
    own, other = (matched if game is longer else game.made for game in (first, second))
    return list(zip(own, other, strict=True))


def _movers(game: Played) -> list[int]:
    by_turn: dict[int, int] = {}
    for turn, event in _by_turn(game.events):
        if isinstance(event, events.Sealed | events.Chose):
            by_turn.setdefault(turn, event.player)
    return [*by_turn.values()]


def counterparts(first: Sequence[Sequence[int]], second: Sequence[Sequence[int]]) -> dict[int, int]:
    """After these shuffles: for each card of the first game, the one at its place in the second."""
    return {a: b for orders in zip(first, second, strict=False) for a, b in zip(*orders, strict=False)}


def twin_move(program: ir.Program, node: ir.Choose, move: Move, pairs: dict[int, int]) -> Move:
    """The same move, with the counterparts of the cards that it picks."""
    offer, values = node.offers[move[0]], list(move[1])
    picked = [n for n, argument in enumerate(offer.arguments) if pairs and is_picked(offer, argument)]
    words = [n for n in picked if offer.arguments[n].type == types.WORD]
    for n in set(picked) - set(words):
        values[n] = pairs.get(values[n], values[n])
    length = -(-program.cards // WORD_BITS)
    for group in (words[start : start + length] for start in range(0, len(words), length)):
        mask = sum(values[n] << index * WORD_BITS for index, n in enumerate(group))
        twin = sum({1 << pairs.get(card, card) for card in range(program.cards) if mask >> card & 1})
        for index, n in enumerate(group):
            values[n] = twin >> index * WORD_BITS & (1 << WORD_BITS) - 1
    return move[0], tuple(values)
