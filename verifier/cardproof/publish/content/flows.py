"""How cards go from zone to zone, as seen in a few games."""

from collections.abc import Iterator

from cardproof.engine import events
from cardproof.engine.game import Game
from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.lower import lower
from cardproof.publish.content import wording
from cardproof.publish.content.order import Outline
from cardproof.publish.content.rulebook import Flow
from cardproof.syntax.diagnostics import CardproofError, Span

# Per table. Play stops sooner once every statement that moves cards has been seen at work.
_GAMES = 8
_STEPS = 120

Pair = tuple[str, str]
# A step, its statement, and the zones that it moved cards from and to.
Movement = tuple[str, Span, list[Pair]]


def flows(outline: Outline) -> tuple[Flow, ...]:
    """In the order of play. Gathering up the whole pack is left out, and so is rearranging one zone."""
    order: list[Pair] = []
    steps: dict[Pair, dict[str, None]] = {}
    for game in _games(outline):
        place = 0
        for step, _, pairs in game:
            for pair in pairs:
                if pair not in steps:
                    order.insert(place, pair)
                steps.setdefault(pair, {})[wording.heading(step)] = None
                place = order.index(pair) + 1
    return tuple(Flow(*pair, tuple(steps[pair])) for pair in order)


def _games(outline: Outline) -> Iterator[list[Movement]]:
    """Another table is played only if it has statements of its own."""
    tried: set[Span] = set()
    for setup, statements in outline.moves.items():
        unseen = {statement.span for statement in statements} - tried
        tried |= unseen
        program = lower(setup) if unseen else None
        for seed in range(_GAMES):
            if program and unseen:
                game = list(_movements(program, seed))
                unseen -= {span for _, span, _ in game}
                yield game


def _movements(program: ir.Program, seed: int) -> Iterator[Movement]:
    try:
        game = Game(program, seed, max_steps=_STEPS)
        game.play_out("uniform" if seed % 2 else "advised")
    except CardproofError:
        return
    running: list[str] = []
    for event in game.machine.events or ():
        if isinstance(event, events.Marked):
            # A step may have been abandoned or restarted without a mark of its end.
            if event.step in running:
                del running[running.index(event.step) :]
            if event.starts:
                running.append(event.step)
        elif isinstance(event, events.Moved):
            node, target = program.nodes[event.node], program.zones[event.target].family
            sources = dict.fromkeys(
                program.zones[zone].family for zone in event.sources if zone != event.target
            )
            yield running[-1], node.span, [] if _gathers(node) else [(source, target) for source in sources]


def _gathers(node: ir.Node) -> bool:
    """Whether it takes cards of the pack from wherever they are, and whatever has happened."""
    if not isinstance(node, ir.MoveAll):
        return False
    return node.cards.binder.source is b.WHOLE_DECK and not b.reads_state(node.cards.condition)
