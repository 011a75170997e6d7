"""Implicit flows: whether a branch is told, and what lies between it and where its ways meet."""

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.flow.conditions import Conditions
from cardproof.ir.flow.foresight import is_doomed, is_pause


def listeners(program: ir.Program, branch: ir.Branch) -> list[Expr]:
    """Each seat, and whoever is named in a `tell … to` after the branch."""
    passed = [node for way in graph.successors(branch) for node in _until_told(program.nodes, way, b.NOTHING)]
    named = [node.listener for node in passed if isinstance(node, ir.Tell) and not node.listener.is_const]
    return [*map(b.const, range(program.players)), *dict.fromkeys(named)]


def is_told(sets: Conditions, branch: ir.Branch, seat: Expr) -> bool:
    """Whether the next thing that the seat is told, if anything, is sure to differ between the two ways."""
    ways = [_until_told(sets.program.nodes, way, seat) for way in graph.successors(branch)]
    written = {slot for way in ways for node in way for slot in graph.slots_written(node)}
    one, other = (_heard(way, seat) for way in ways)
    return sets.survives(seat, written, True) and not any(_may_sound_alike(x, y) for x in one for y in other)


def _until_told(nodes: tuple[ir.Node, ...], start: int, seat: Expr) -> list[ir.Node]:
    """The nodes as far as a pause, or a `tell` that the seat is sure to hear."""

    def onward(at: int) -> list[int]:
        node = nodes[at]
        is_last = is_pause(node) or (isinstance(node, ir.Tell) and node.listener in (b.NOTHING, seat))
        return [] if is_last else graph.successors(node)

    return [nodes[at] for at in sorted(graph.reachable([start], onward))]


def _heard(passed: list[ir.Node], seat: Expr) -> list[ir.Tell | None]:
    """None stands for a pause."""
    tells = [node for node in passed if isinstance(node, ir.Tell)]
    heard = [t for t in tells if t.listener is b.NOTHING or b.equal(t.listener, seat) is not b.FALSE]
    return [*heard, None] if any(map(is_pause, passed)) else [*heard]


def _may_sound_alike(one: ir.Tell | None, other: ir.Tell | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.words != other.words:
        return False
    pairs = zip(one.said, other.said, strict=True) if one.zone is None and other.zone is None else ()
    # They are read in different games, so `p` and `left(p)` may be one seat. Only their bounds can say.
    return all(x.value.low <= y.value.high and y.value.low <= x.value.high for x, y in pairs)


def region(nodes: tuple[ir.Node, ...], branch: ir.Branch) -> set[int]:
    """The nodes that a game may pass before the ways meet again, or both games end. It stops at a choice."""
    inside: set[int] = set()
    frontier = {way for way in graph.successors(branch) if not is_doomed(nodes, way)}
    may_end = False
    while len(frontier) > (0 if may_end else 1):
        frontier.remove(at := min(frontier))
        inside.add(at)
        if isinstance(nodes[at], ir.Choose):
            break
        may_end |= isinstance(nodes[at], ir.End)
        frontier |= {
            to for to in graph.successors(nodes[at]) if to not in inside and not is_doomed(nodes, to)
        }
    return inside
