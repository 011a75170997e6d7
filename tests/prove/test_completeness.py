"""What a ruleset's own guards say is proved, when it is put as a claim."""

import pytest

from cardproof.ir.configure import table_sizes
from support.command import LONG
from support.deciding import results_for
from support.restating import restated
from support.shipped import GAMES, VARIANTS

QUICK = ["durak", "leduc-poker", "barrel"]


@pytest.mark.parametrize("name", GAMES + VARIANTS if LONG else QUICK)
def test_every_guard_restated_as_a_claim_is_proved(tmp_path, name):
    ruleset, claims = restated(name, tmp_path)
    assert claims or name not in GAMES + QUICK
    results = results_for(ruleset, *claims, players=min(table_sizes(ruleset)), timeout=600) if claims else []
    assert [(r.claim, r.verdict, r.words) for r in results if r.verdict != "proved"] == []
