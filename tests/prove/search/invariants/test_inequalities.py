import numpy as np

from cardproof.prove.search.invariants.candidate import Candidate
from cardproof.prove.search.invariants.inequalities import Cases, Positions, Sums, as_bits, sums_of
from support.inference import number, rows

# More rows than one word of a bit set holds.
TRIANGLE = rows((x, y) for x in range(13) for y in range(13 - x))


def bounds(stray, width, games=None):
    known = Positions(2)
    known.add(TRIANGLE, games or range(len(TRIANGLE)))
    everywhere = np.ones((1, len(TRIANGLE)), bool)
    cases = Cases([()], everywhere, as_bits(everywhere), everywhere @ known.weights, np.ones(1))
    sums = Sums(sums_of([number(0), number(1)], [0, 1], width, 2), width, [12], TRIANGLE[:0])
    return {c: score for score, c in sums.passed_by(rows(stray), known, cases, np.ones(2))}


def test_each_bound_is_the_tightest_that_fits():
    assert [*bounds((20, 0), 1)] == [Candidate((), ((0, 1),), "<=", 12)]
    assert [*bounds((0, -3), 1)] == [Candidate((), ((1, -1),), "<=", 0)]


def test_a_sum_excludes_what_no_interval_can():
    assert bounds((8, 8), 1) == {}
    assert [*bounds((8, 8), 2)] == [Candidate((), ((0, 1), (1, 1)), "<=", 12)]


def test_a_known_position_is_never_excluded():
    assert bounds((12, 0), 1) == bounds((12, 0), 2) == {}


def test_evidence_from_one_game_counts_for_less():
    (many,), (one,) = bounds((8, 8), 2).values(), bounds((8, 8), 2, [1] * len(TRIANGLE)).values()
    assert one < many
