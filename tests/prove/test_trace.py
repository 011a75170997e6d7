"""The trace says why a proof failed, in the ruleset's own names."""

import logging
import re

import pytest

from cardproof.prove.search.invariants import abstract_reachability
from cardproof.prove.search.names import Names
from support.command import cardproof_process
from support.deciding import DRAWING, tiny_verdicts
from support.rulesets import write_rules

# Too far off for any game that is tried, so each bound on `n` falls to the solver.
CREEPING = DRAWING.replace("while count(stock) > 0", "while true").replace("chooses draw", "chooses wait")
CREEPING = CREEPING.replace("n += 0", "n += 1")


@pytest.fixture(autouse=True)
def short_walk(monkeypatch):
    monkeypatch.setattr(abstract_reachability, "_MOST_POSITIONS", 10)


def test_it_says_what_fell_and_where(tmp_path, caplog):
    with caplog.at_level(logging.DEBUG, "cardproof.prove"):
        assert tiny_verdicts(tmp_path, CREEPING, "n < 900000000") == ["unknown"]
    for line in (
        r"still open after [\d.]+ s of guessed invariants",
        r"the loop at \S+cards:\d+\S* is reached with .*n is \d+",
        r"which refutes: n <= \d+",
        r"the goal fails at --claim:1",
        r"gave up: ",
    ):
        assert re.search(line, caplog.text), line


def test_nothing_is_worded_while_it_is_off(tmp_path, monkeypatch):
    monkeypatch.delattr(Names, "term")
    assert tiny_verdicts(tmp_path, CREEPING, "n < 900000000") == ["unknown"]


@pytest.mark.parametrize(
    ("level", "status", "text"), [("info", 0, "trying exhaust"), ("loud", 2, "or debug")]
)
def test_it_reaches_the_user_from_a_worker(tmp_path, level, status, text):
    arguments = "verify", write_rules(tmp_path, DRAWING), "--claim", "n >= 0", "--no-cache"
    done = cardproof_process(*arguments, env={"CARDPROOF_LOG": level})
    assert done.status == status
    assert text in done.stderr
    assert text not in done.stdout
