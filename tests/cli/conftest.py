import pytest

from support.duel import DUEL
from support.rulesets import write_rules


@pytest.fixture
def duel(tmp_path, monkeypatch):
    """Works in a folder that holds only duel.cards."""
    monkeypatch.chdir(tmp_path)
    return write_rules(tmp_path, DUEL, "duel").name
