from cardproof.prove.kernel.abstract_lemmas import is_valid
from cardproof.prove.search.invariants.cegis import Cegis
from cardproof.prove.search.invariants.strategies import QUICK
from cardproof.prove.search.ranking import find_ranking
from support.deciding import DRAWING
from support.inference import sampled


def ranking(folder, rules):
    context, head = sampled(folder, "ends", rules)
    lemma = find_ranking(context, Cegis(context, 0, QUICK), "main", QUICK.rankings)
    if lemma is None:
        return None
    assert is_valid(context.model, [], lemma)
    return [context.names.term(rank) for rank in lemma.goals[0].ranks[head] if not rank.is_const]


def test_what_the_loop_tests_is_tried_first(tmp_path):
    assert ranking(tmp_path, DRAWING) == ["count(stock)"]


def test_a_rank_that_starts_again_comes_second(tmp_path):
    rules = DRAWING.replace("n += 1", "n = 3").replace("wait(p):\n    n += 0", "wait(p):\n    n -= 1")
    rules = rules.replace(
        "0 chooses draw", "if n > 0:\n            0 chooses wait\n        else:\n            0 chooses draw"
    )
    assert ranking(tmp_path, rules) == ["count(stock)", "n"]


def test_a_game_that_can_stand_still_has_none(tmp_path):
    assert ranking(tmp_path, DRAWING.replace("chooses draw", "chooses draw or wait")) is None
