"""Turns the point at which an invariant or a ranking failed into a record for the ruleset's author."""

from collections.abc import Mapping, Sequence

from cardproof.ir import build as b
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr, Op, subexpressions
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Obstacle
from cardproof.prove.search.context import Context
from cardproof.prove.search.invariants.cegis import Cegis, Counterexample
from cardproof.prove.search.vectorized import leaves
from cardproof.wording.english import listed

# More than a few facts hide the one that matters.
_MOST_FACTS, _MOST_MISSING = 4, 2


def note_failure(context: Context, cegis: Cegis, prop: Property, step: Counterexample | None) -> None:
    """Call it while the solver is still at `step`; or with None, when `cegis` has given up."""
    if cegis.focus is None or prop.form == "ends":
        return
    program, wording, (source, at) = context.program, context.wording, cegis.focus
    needed = cegis.support(source, at)
    missing = wording.facts(needed)[:_MOST_MISSING]
    loop = None if source == START else source
    if step is None:
        context.note(prop.gauge, Obstacle(at, loop, missing=missing))
        return
    probe, stretch = program.nodes[at], context.model.stretch(source)
    assert isinstance(probe, ir.Probe)
    visit, read = stretch.visits[at], leaves([probe.value, probe.when])
    known = [] if loop is None else leaves([feature.expr for feature in cegis.features_at(source)])
    # What the missing facts speak of matters most, then what the claim reads, then the way there.
    relevant = leaves([test for test in needed if wording.fact(test) in missing])
    for terms in ([*map(visit.state.value, read)], [visit.condition]):
        inside = set(subexpressions(terms))
        relevant = relevant or [e for e in known if stretch.before.value(e) in inside]
    before = {e: stretch.before.value(e) for e in relevant if wording.has_words(e)}
    after = {e: visit.state.value(e) for e in read if wording.has_words(e) and not prop.is_extreme}
    values = cegis.example(source, [*before.values(), *after.values()])
    if values is None:
        return
    position = wording.values(dict(zip(before, values, strict=False)))
    position = position[:_MOST_FACTS]
    later = wording.values(dict(zip(after, values[len(before) :], strict=True)))
    then = tuple(fact for fact in later if fact not in position)[:_MOST_FACTS]
    plainly = "it happens" if prop.upward else "the claim is false"
    fault = fault_at(program, at) if prop.form in ABOUT_FAULTS else ()
    outcome = fault or then or (f"it is {step.after[0]}" if prop.is_extreme else plainly,)
    context.note(prop.gauge, Obstacle(at, loop, position, outcome, missing))


def fault_at(program: ir.Program, probe: int) -> tuple[str, ...]:
    """What has gone wrong, if this probe is at a fault of the rules."""
    node = program.nodes[probe]
    while isinstance(node, ir.Probe):
        node = program.nodes[node.next]
    if not isinstance(node, ir.Fail):
        return ()
    return ("a player has no legal move" if node.stuck else node.reason,)


def note_endless(
    context: Context,
    gauge: int,
    head: int,
    rank: Sequence[Expr] = (),
    step: Mapping[Expr, tuple[int, int]] | None = None,
) -> None:
    """`rank` fell at this head in every game tried. `step` has terms before and after a step against it."""
    wording = context.wording
    changes = [_change(context, term) for term in rank if not term.is_const]
    named = list(dict.fromkeys(filter(None, changes)))
    if not named or None in changes:
        context.note(gauge, Obstacle(head, head))
        return
    order = ", none of them going back unless an earlier one moves" if len(named) > 1 else ""
    missing = f"on each pass {listed(named, 'or')}{order}"
    read = [e for e in leaves(list(rank)) if step and e in step][:_MOST_FACTS]
    before, after = (wording.values({e: step[e][end] for e in read} if step else {}) for end in (0, 1))
    outcome = ("that is still so",) if before == after else after
    context.note(gauge, Obstacle(head, head, before, outcome if before else (), (missing,)))


def _change(context: Context, term: Expr) -> str | None:
    """How a rank falls. Its constant only tells one head from another."""
    if term.op is Op.LINEAR:
        term = b.subtract(term, b.const(term.data[0]))
    is_rising = term.op is Op.LINEAR and all(factor < 0 for factor in term.data[1])
    term = b.negate(term) if is_rising else term
    if term.is_truth:
        fact = context.wording.fact(term, is_rising)
        return fact and f"it comes about that {fact}"
    name = context.wording.quantity(term)
    if is_rising:
        return name and f"{name} rises{'' if term.op is Op.SIZE else ' towards a limit'}"
    return name and f"{name} falls{'' if term.low >= 0 else ' towards a limit'}"
