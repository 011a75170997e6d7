"""Turns the point at which an invariant or a ranking failed into a record for the ruleset's author."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cardproof.ir import build as b
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import FOLDS, INFINITY, Expr, Op, subexpressions
from cardproof.prove.claims import ABOUT_FAULTS
from cardproof.prove.kernel.abstraction.model import Visit
from cardproof.prove.kernel.invariants_and_rankings import within
from cardproof.prove.kernel.paths import START
from cardproof.prove.kernel.properties import Property
from cardproof.prove.results import Obstacle
from cardproof.prove.search.context import Context, read
from cardproof.prove.search.deciding_parts import DecidingParts
from cardproof.prove.search.invariants.cegis import Breach, Cegis, Counterexample
from cardproof.prove.search.random_play import Step
from cardproof.prove.search.vectorized import evaluate, leaves
from cardproof.wording.english import listed

# More than a few facts hide the one that matters.
_MOST_FACTS, _MOST_MISSING = 4, 2
# A bound that fewer games than this have met is a record or a guess, which another game may well break.
_MEETING_A_BOUND = 3


def note_failure(context: Context, cegis: Cegis, prop: Property, step: Counterexample | None) -> None:
    """Call it while the solver is still at `step`; or with None, when `cegis` has given up."""
    if cegis.focus is None or prop.form == "ends":
        return
    source, at = cegis.focus
    loop = None if source == START else source
    needed = cegis.support(source, at)
    missing = worth_telling(context, at, needed, context.samples.steps_to(source))
    obstacle = Obstacle(at, loop)
    if step is not None:
        obstacle = _with_example(context, cegis, prop, step, missing)
    # Where the claim is its own invariant, or a fact fails in another loop, the step that broke it says more.
    for fact in missing or [test for test in needed if is_the_claim(context, at, test)]:
        breach = _first_breach(cegis, source, fact)
        if breach is None or (missing and breach.source in (source, START)):
            continue
        if (broken := _broken_by(context, breach, fact, at)).outcome:
            obstacle, missing = broken, [fact] if missing else []
            break
    note(context, prop, obstacle, missing)


def note(context: Context, prop: Property, obstacle: Obstacle, missing: Sequence[Expr]) -> None:
    """What an earlier obstacle missed is first tried against the games that have been played since."""
    earlier, gauge = context.obstacles.get(prop.gauge), prop.gauge
    if earlier and earlier.loop is not None and earlier.missing and gauge in context.missing:
        steps = context.samples.steps_to(earlier.loop)
        left = [fact for fact in context.missing[gauge] if _is_credible(context, fact, steps)]
        earlier = context.obstacles[gauge] = replace(earlier, missing=context.wording.facts(left))
        context.missing[gauge] = left
    is_vague = not missing and obstacle.outcome == (_plainly(prop),)
    if earlier and earlier.position and earlier.outcome != obstacle.outcome and is_vague:
        return
    obstacle = replace(obstacle, missing=context.wording.facts(missing))
    context.note(gauge, obstacle)
    if context.obstacles[gauge] is obstacle:
        context.missing[gauge] = [*missing]


def worth_telling(context: Context, at: int, facts: Iterable[Expr], steps: Sequence[Step]) -> list[Expr]:
    """Of the facts that the goal at this node lacks, the first few that are news, and likely to be true."""
    news = [fact for fact in facts if context.wording.fact(fact) and not is_the_claim(context, at, fact)]
    return [fact for fact in news[: 2 * _MOST_MISSING] if _is_credible(context, fact, steps)][:_MOST_MISSING]


def is_the_claim(context: Context, at: int, fact: Expr) -> bool:
    """Or a part of it. Their words are compared too, since those do not show how a test was written."""
    probe, wording = context.program.nodes[at], context.wording
    if not isinstance(probe, ir.Probe) or not probe.value.is_truth:
        return False
    parts = [probe.value, *b.conjuncts(probe.value)]
    parts += [b.implies(probe.when, part) for part in parts]
    return fact in parts or wording.fact(fact) in wording.facts(parts)


def _is_credible(context: Context, fact: Expr, steps: Sequence[Step]) -> bool:
    """It holds in all the samples. If it ends in a bound, that is no mere record or guess."""
    *cases, last = fact.args if fact.op is Op.OR else (fact,)
    is_bound = last.op is Op.LE and not last.args[0].is_truth
    tighter = b.or_(*cases, b.less(*last.args)) if is_bound else fact
    rows = read([step.after for step in steps], [fact, tighter])
    if not (is_bound and rows[:, 0].all()):
        return bool(rows[:, 0].all())
    meeting = {step.game for step, has_room in zip(steps, rows[:, 1], strict=True) if not has_room}
    # Sample games are cut off at one length, so all that are may end on the same count.
    numbers = (side.data for side in last.args if side.is_const)
    is_odd = last.args[0].high == INFINITY and not set(context.features.constants()).issuperset(numbers)
    return len(meeting) >= min(_MEETING_A_BOUND, len({step.game for step in steps})) and not is_odd


def _with_example(
    context: Context, cegis: Cegis, prop: Property, step: Counterexample, missing: list[Expr]
) -> Obstacle:
    source, at = step.source, step.at
    program, wording, parts = context.program, context.wording, DecidingParts(context.program)
    probe, stretch, loop = (
        program.nodes[at],
        context.model.stretch(source),
        None if source == START else source,
    )
    assert isinstance(probe, ir.Probe)
    # The goal as the solver had it: a rough model does not tie a test of a card to its denial.
    claim = [] if prop.is_extreme else [within(prop.limit(int(not prop.upward)), probe)]
    visit = stretch.visits[at]
    known = [] if loop is None else leaves([feature.expr for feature in cegis.features_at(source)])
    known = [e for e in known if wording.has_words(e)]
    # Of what the claim reads, all but the step's own locals was there before it too.
    lasting = [
        e
        for e in (parts.every_part(claim) if loop is not None else ())
        if parts.is_atom(e) and wording.has_words(e) and _lasts(program, e)
    ]
    earlier, later = [*dict.fromkeys([*parts.every_part(missing), *lasting, *known])], parts.every_part(claim)
    values = cegis.example(source, [*map(stretch.before.value, earlier), *map(visit.state.value, later)])
    if values is None:
        return Obstacle(at, loop)
    before = dict(zip(earlier, values, strict=False))
    after = dict(zip(later, values[len(earlier) :], strict=True))
    deciding = parts.atoms(claim, lambda e: after.get(e, e.data))
    # What the missing facts speak of matters most, then what the claim reads, then the way there.
    relevant = parts.atoms(missing, lambda e: before.get(e, e.data)) or [e for e in deciding if e in lasting]
    looked_into = {e.args[0] for e in subexpressions(deciding) if e.op in FOLDS}
    relevant = relevant or [e for e in known if e.op is Op.SIZE and e.args[0] in looked_into]
    in_model = {stretch.before.value(e): e for e in known}
    for terms in ([*map(visit.state.value, deciding or leaves([probe.value]))], *_way_back(visit)):
        relevant = relevant or [in_model[term] for term in subexpressions(terms) if term in in_model]
    position = _in_words(context, {e: before[e] for e in relevant})
    changed = {e: after[e] for e in deciding if e not in relevant or after[e] != before[e]}
    then = _in_words(context, changed)
    if prop.is_extreme:
        then = (f"it is {step.after[0]}",)
    elif not then or len(then) < len(deciding):
        then += (_plainly(prop),)
    fault = fault_at(program, at) if prop.form in ABOUT_FAULTS else ()
    return Obstacle(at, loop, position, fault or then)


def _lasts(program: ir.Program, e: Expr) -> bool:
    slots = (program.slots[slot] for slot in graph.slots_read([e]))
    return all(slot.role == "variable" for slot in slots)


def _way_back(visit: Visit) -> list[list[Expr]]:
    """The conditions on the way, from the last, which is the likeliest to matter."""
    return [[turn.condition] for turn in reversed(visit.path)]


def _plainly(prop: Property) -> str:
    return "it happens" if prop.upward else "the claim is false"


def _first_breach(cegis: Cegis, head: int, fact: Expr) -> Breach | None:
    """The step that broke the fact, after all those that only carried the damage from head to head."""
    breach, passed = cegis.breaches.get((head, fact)), {head}
    while breach and breach.source not in passed and (breach.source, fact) in cegis.breaches:
        passed.add(breach.source)
        breach = cegis.breaches[breach.source, fact]
    return breach


def _broken_by(context: Context, breach: Breach, fact: Expr, at: int) -> Obstacle:
    known = {leaf: np.array([value]) for leaf, value in breach.after.items()}
    if not known.keys() >= {*leaves([fact])}:
        return Obstacle(at)
    parts = DecidingParts(context.program).atoms([fact], lambda e: int(evaluate(e, known)[0]))
    read = leaves(parts)
    position = _in_words(context, {e: breach.before[e] for e in read if e in breach.before})
    outcome = _in_words(
        context, {e: breach.after[e] for e in read if breach.before.get(e) != breach.after[e]}
    )
    return Obstacle(at, None if breach.source == START else breach.source, position, outcome)


def _in_words(context: Context, values: Mapping[Expr, int]) -> tuple[str, ...]:
    """The first few. What is said of one seat is said of all those that matter."""
    program, is_card = context.program, DecidingParts(context.program).is_card
    by_family: dict[object, dict[Expr, int]] = {}
    for e, value in values.items():
        if context.wording.has_words(e) and not is_card(e):
            by_family.setdefault(_family(program, e), {})[e] = value
    facts: list[str] = []
    for members in by_family.values():
        facts += context.wording.values(members) if len(facts) < _MOST_FACTS else ()
    return tuple(dict.fromkeys(facts))


def _family(program: ir.Program, e: Expr) -> object:
    places: Sequence[ir.Slot | ir.Zone] = program.slots if e.op is Op.LOAD else program.zones
    is_placed = e.op in (Op.LOAD, Op.SIZE, Op.SUM) and e.args[0].is_const and e.args[0].data >= 0
    if is_placed and (place := places[e.args[0].data]).owner is not None:
        return e.op, place.family, e.args[1:]
    return e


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
    wording, earlier = context.wording, context.obstacles.get(gauge)
    if earlier and not head <= earlier.at <= context.exact.shape.loop_ends[head]:
        # That was about a loop around this one or beside it, and has been got past.
        del context.obstacles[gauge]
    elif earlier and earlier.at != head and not rank:
        return
    changes = [_change(context, term) for term in rank if not term.is_const]
    named = list(dict.fromkeys(filter(None, changes)))
    if not named or None in changes:
        context.note(gauge, Obstacle(head, head))
        return
    order = ", and that none of these is undone unless one named before it happens" if len(named) > 1 else ""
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
