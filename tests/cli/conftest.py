import pytest

from cardproof.prove.decide import decide
from cardproof.prove.pool import Pool
from support.duel import DUEL
from support.rulesets import write_rules


@pytest.fixture
def duel(tmp_path, monkeypatch):
    """Works in a folder that holds only duel.cards."""
    monkeypatch.chdir(tmp_path)
    return write_rules(tmp_path, DUEL, "duel").name


@pytest.fixture
def no_workers(monkeypatch):
    """Claims are decided in this process, which spares starting another. It takes `--jobs 1`."""
    monkeypatch.setattr(Pool, "warm_up", lambda _pool: None)
    monkeypatch.setattr(Pool, "_attempt", lambda _pool, job, notify: decide(job, notify))
