from cardproof.ir import build as b
from cardproof.prove.search.invariants.candidate_set import CandidateSet, Doubt
from cardproof.prove.search.invariants.strategies import QUICK
from support.inference import sampled


def with_a_bound(folder):
    """A set that holds `n <= 7`, and a way to make positions with any `n`."""
    context, head = sampled(folder, "n <= 8")
    held = CandidateSet(context, head, 0, QUICK)
    generator = held.generator
    column = [context.names.term(f.expr) for f in generator.features].index("n")

    def position(n):
        row = generator._known.rows[-1].copy()
        row[column] = n
        return row

    def bounds():
        return [c.value for c in held.standing if c.subject == ((), ((column, 1),)) and c.is_a_bound]

    n = context.model.stretch(head).before.value(generator.features[column].expr)
    assert held.rule_out(position(9), n, Doubt(b.TRUE), True)
    assert bounds() == [7]
    return held, position, bounds


def test_a_bound_follows_then_widens_then_goes(tmp_path):
    held, position, bounds = with_a_bound(tmp_path)
    leads = []
    while bounds() and len(leads) < 20:
        reached = bounds()[0] + 1
        assert held.admit(position(reached), [*held.standing], is_a_lap=True)
        leads += [bound - reached for bound in bounds()]
    assert leads[: QUICK.exact_steps] == [0] * QUICK.exact_steps
    assert 0 < leads[QUICK.exact_steps] < leads[-1]
    assert bounds() == []


def test_a_bound_that_nothing_needs_is_dropped_at_once(tmp_path):
    held, position, bounds = with_a_bound(tmp_path)
    held.admit(position(9), [], is_a_lap=True)
    assert bounds() == []
