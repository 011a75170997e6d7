"""Each verdict on a generated game is compared with a search of all its games by the interpreter."""

from collections import Counter

import pytest

from cardproof.prove.kernel import judge
from support import trials
from support.command import long_test


def test_a_few_generated_games(tmp_path):
    totals = sum((trials.trial(seed, tmp_path, timeout=4) for seed in range(12)), Counter())
    assert min(totals["proved"], totals["refuted"]) > totals["rulesets"] > 4


def test_a_lying_kernel_is_found_out(tmp_path, monkeypatch):
    monkeypatch.setattr(judge.Property, "verdict", lambda *_: "proved")
    with pytest.raises(AssertionError, match="verdict='proved'"):
        for seed in range(12):
            trials.trial(seed, tmp_path)


@long_test
def test_ten_thousand_claims():
    assert trials.main(0, 10_000) == 0
