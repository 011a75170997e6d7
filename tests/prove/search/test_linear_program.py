import numpy as np

from cardproof.prove.search.linear_program import least_factors


def factors_for(*steps):
    changes = np.array(steps)
    return least_factors(changes, changes.sum(axis=0), [1] * changes.shape[1])


def test_factors_need_not_be_small():
    # Only 12 to 17 stands the first two steps, which undo each other.
    assert factors_for([17, -12, 0], [-17, 12, 0], [-1, 0, 0]).tolist() == [12, 17, 0]


def test_steps_that_go_round_in_a_circle_have_none():
    assert factors_for([3, -1], [-1, 2], [-2, -1]) is None
