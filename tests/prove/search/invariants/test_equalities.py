from cardproof.prove.search.invariants.candidate import Candidate
from cardproof.prove.search.invariants.equalities import equalities_of
from support.inference import rows

GRID = [(x, y) for x in range(4) for y in range(4)]


def test_a_conserved_sum_is_found_with_whole_factors():
    found = equalities_of(rows((2 * x, y, 30 - 3 * x - y) for x, y in GRID), [0, 1, 2], 20)
    assert [c for c in found if not c.modulus] == [Candidate((), ((0, 3), (1, 2), (2, 2)), "==", 60)]


def test_independent_columns_have_none():
    assert equalities_of(rows(GRID), [0, 1], 20) == []


def test_a_congruence_takes_three_values():
    assert equalities_of(rows([[1], [4], [10]]), [0], 20) == [Candidate((), ((0, 1),), "==", 1, 3)]
    assert equalities_of(rows([[1], [4]]), [0], 20) == []


def test_what_fits_by_accident_is_left_out():
    assert equalities_of(rows([(0, 0, 0), (1, 0, 1), (0, 1, 1)]), [0, 1, 2], 20) == []
    assert equalities_of(rows([(0, 0), (1, 21)]), [0, 1], 20) == []
