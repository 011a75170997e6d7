from cardproof.ir.expr import Op
from cardproof.prove.kernel.abstraction.facts import Detail
from support.deciding import DRAWING
from support.inference import sampled


def features(folder, claim, rules=DRAWING):
    context, head = sampled(folder, claim, rules)
    return {context.names.term(f.expr): f for f in context.features.at(head, 0, Detail.COUNTS)}


def test_sizes_and_live_variables_are_features(tmp_path):
    found = features(tmp_path, "n <= 8", "var idle: number = 0\n" + DRAWING)
    assert {"n", "count(stock)", "count(hand[0])"} <= found.keys()
    assert not {"idle", "count(table)"} & found.keys()
    assert found["count(hand[0])"].seats == (0,)


def test_a_sum_that_the_claim_reads_is_a_feature(tmp_path):
    def sums(claim):
        return [name for name, f in features(tmp_path, claim).items() if f.expr.op is Op.SUM]

    assert sums("n <= 8") == []
    (aces,) = sums("count(c for c in stock where c.rank == ace) <= n + 4")
    assert "in stock" in aces


def test_numbers_of_the_claim_are_thresholds_for_widening(tmp_path):
    context, _ = sampled(tmp_path, "n <= 77")
    assert context.widen(50, 1) == 76
    assert context.widen(78, 1) > 78
