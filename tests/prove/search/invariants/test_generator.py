from cardproof.ir import build as b
from cardproof.prove.search.invariants.candidate import NEVER_HERE, Candidate
from cardproof.prove.search.invariants.features import Feature, Use
from cardproof.prove.search.invariants.generator import Generator
from support.inference import number, rows


def knowing(features, known):
    generator = Generator(features, 2, [], set())
    if known:
        generator.add(rows(known), range(len(known)))
    return generator


def against(generator, stray, reach=1, banned=()):
    return [c for _, c in generator.against(rows(stray), generator.plainness, reach, 0.01, {*banned}, 5)]


def test_a_head_without_samples_is_taken_to_be_unreachable():
    assert against(knowing([number(0)], []), [3]) == [NEVER_HERE]


def test_a_banned_subject_is_not_proposed_again():
    generator = knowing([number(0)], [[0], [1], [2]])
    (bound,) = against(generator, [7])
    assert bound == Candidate((), ((0, 1),), "<=", 2)
    assert against(generator, [7], banned=[bound.subject]) == []


def test_a_bound_may_hold_only_in_one_case():
    flag = Feature(b.load(b.const(1), 0, 1), "flag", use=Use.CASE_ONLY)
    generator = knowing([number(0), flag], [(x, 0) for x in range(9)] + [(x, 1) for x in range(3)] * 3)
    assert against(generator, [5, 1], reach=0) == []
    assert against(generator, [5, 1]) == [Candidate(((1, 1),), ((0, 1),), "<=", 2)]


def test_a_candidate_is_said_of_other_seats_while_it_fits_them():
    generator = knowing([number(0, "hand", (0,)), number(1, "hand", (1,))], [(2, 1), (1, 2)])
    own, twin = (Candidate((), ((column, 1),), "<=", 2) for column in (0, 1))
    assert generator.for_other_seats(own) == [twin]
    generator.add(rows([(0, 3)]), [2])
    assert generator.for_other_seats(own) == []
