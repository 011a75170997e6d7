"""Durak's promise to the defender."""

from cardproof.check.loader import load
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from support.rulesets import write_rules


def test_one_card_too_many_after_giving_up_breaks_it(tmp_path):
    path = write_rules(tmp_path, 'variant "One more" of durak\nafter take:\n    attacks_left += 1\n', "more")
    (job,) = plan_jobs(load(path), 3, {}, ["defender_has_cards"], False)
    assert [result.verdict for result in decide(job).results] == ["refuted"]
