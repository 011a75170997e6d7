"""An unknown says where its proof fails and what it lacks, and no search takes all of a claim's time."""

import time

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.cli.reports.verdict_json import result_json
from cardproof.cli.verify_files import Files
from cardproof.compare.bases import Entry
from cardproof.ir.configure import configure
from cardproof.ir.program import Probe
from cardproof.prove import decide
from cardproof.prove.results import Method
from cardproof.prove.search.portfolio import Portfolio
from cardproof.wording.terms import Terms
from support.deciding import DRAWING, program_with, results_for, tiny_results
from support.rulesets import write_rules

# Both grow without end, so no search can visit every position, and their relation fits no template.
SQUARES = """
var side: number = 0
var area: number = 0
action grow(p):
    area += 2 * side + 1
    side += 1
action quit(p):
    win p
main:
    while true:
        0 chooses grow or quit
"""
COLLATZ = """
var n: number = 1
action raise(p):
    n += 1
action begin(p):
    while n > 1:
        n = n / 2 if n mod 2 == 0 else 3 * n + 1
    win p
main:
    while true:
        0 chooses raise or begin
"""
PROVERS = frozenset([Method.RANDOM_PLAY, Method.CEGIS])
NO_SQUARE = "at end: area != 1000001"


def line_of(path, text):
    return 1 + [line.strip() for line in path.read_text().splitlines()].index(text)


def test_an_unknown_names_the_statement_the_loop_and_the_position(tmp_path):
    path = write_rules(tmp_path, SQUARES)
    (result,) = results_for(load(path), NO_SQUARE, methods=PROVERS)
    assert result.verdict == "unknown"
    assert result.lack.at.line == line_of(path, "win p")
    assert result.lack.loop.line == line_of(path, "while true:")
    assert result.lack.outcome == ("the area is 1000001",) and "the area is" in result.lack.position[0]
    assert f"The proof fails at tiny.cards:{result.lack.at.line} (`win p`)." in result.reason
    assert "area is 1000001" in result.reason and not result.lack.is_out_of_time


def test_an_unknown_end_names_the_loop_that_is_to_blame(tmp_path):
    path = write_rules(tmp_path, COLLATZ)
    (result,) = results_for(load(path), "ends begin", methods=PROVERS)
    assert result.verdict == "unknown"
    assert f"each pass of the loop at tiny.cards:{line_of(path, 'while n > 1:')} " in result.reason


def test_a_cached_run_says_the_same_of_todays_lines(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDPROOF_CACHE", str(tmp_path / "cache"))
    (first,) = tiny_results(tmp_path, SQUARES, NO_SQUARE, cache=True, methods=PROVERS)
    monkeypatch.delattr(Portfolio, "easy_searches")
    edited = SQUARES.replace("action grow", "# A remark\naction grow")
    (again,) = tiny_results(tmp_path, edited, NO_SQUARE, cache=True, methods=PROVERS)
    assert (again.lack.at.line, again.lack.position) == (first.lack.at.line + 1, first.lack.position)


def test_the_json_of_an_unknown(tmp_path):
    path = write_rules(tmp_path, COLLATZ)
    ruleset = load(path)
    results = results_for(ruleset, "ends begin", "possible n == 2", methods=PROVERS)
    entries = (Entry(claim_from_text(ruleset, r.claim), configure(ruleset), r) for r in results)
    unknown, proved = (result_json(entry, Files(None, None)) for entry in entries)
    assert unknown["fails_at"].startswith(f"{path}:{line_of(path, 'while n > 1:')}:")
    assert "random play" in unknown["tried"] and unknown["timed_out"] is False
    assert "tried" not in proved


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("count(stock) == 0", "the stock has no cards"),
        ("count(stock) > 0", "the stock has at least 1 card"),
        ("count(stock) < n", "the number of cards in the stock is less than n"),
        ("n + count(stock) == 8", "n plus the number of cards in the stock is 8"),
        (
            "n < 3 or count(hand[0]) != 2",
            "the number of cards in seat 0's hand is not 2 whenever n is at least 3",
        ),
        (
            "count(c for c in hand[0] where c.suit == hearts) >= 2",
            "seat 0's hand has at least 2 cards of hearts",
        ),
        ("count(c for c in stock where c.rank == ace) == 1", "the stock has 1 card of rank ace"),
        (
            "sum(2 if c.rank == jack else 0 for c in stock) == 4",
            "2 times the number of cards of rank jack in the stock is 4",
        ),
        ("AS in hand[1]", "AS is in seat 1's hand"),
        (
            "sum(c.order for c in stock where c.suit == hearts) == 9",
            "what the cards of hearts in the stock add up to is 9",
        ),
        ("count(c for c in hand[1] where c == AS) == 1", "AS is in seat 1's hand"),
        ("sum(c.order * n for c in stock) == 2", None),
    ],
)
def test_facts_in_words(tmp_path, claim, words):
    program = program_with(tmp_path, DRAWING, f"at end: {claim}")
    probe = next(node for node in program.nodes if isinstance(node, Probe))
    assert Terms(program).fact(probe.value) == words


class Clock:
    """Stands still, but for searches that use up all the time that they are given."""

    def __init__(self, monkeypatch):
        self.now, self.shares = 0.0, []
        monkeypatch.setattr(time, "monotonic", lambda: self.now)

    def hog(self, portfolio):
        def search(_prop):
            self.shares.append(round(portfolio.context.deadline - self.now))
            self.now = portfolio.context.deadline + 0.001

        return Method.BMC, "a slow search", search


def test_no_search_takes_all_of_a_claims_time(tmp_path, monkeypatch):
    clock, usual = Clock(monkeypatch), Portfolio.easy_searches
    monkeypatch.setattr(Portfolio, "easy_searches", lambda p, *rest: [clock.hog(p)] * 2 + usual(p, *rest))
    (result,) = tiny_results(tmp_path, DRAWING, "n <= 8", timeout=80)
    assert (result.verdict, clock.shares) == ("proved", [40, 20])


def test_the_last_search_has_what_is_left_and_the_limit_is_reported(tmp_path, monkeypatch):
    clock = Clock(monkeypatch)
    monkeypatch.setattr(Portfolio, "easy_searches", lambda p, *_: [clock.hog(p)])
    monkeypatch.setattr(Portfolio, "hard_searches", lambda p, *_: [clock.hog(p)] * 2)
    (result,) = tiny_results(tmp_path, DRAWING, "n <= 8", timeout=80)
    assert (result.reason, clock.shares) == ("The time limit was reached.", [40, 20, 20])
    assert result.lack.is_out_of_time


def test_what_was_not_asked_gets_little_time_and_costs_no_verdict(tmp_path, monkeypatch):
    clock = Clock(monkeypatch)
    monkeypatch.setattr(Portfolio, "brief_searches", lambda p, *_: [clock.hog(p)] * 3)
    monkeypatch.setattr(Portfolio, "finish", lambda p, prop: clock.hog(p)[-1](prop))
    (result,) = tiny_results(tmp_path, DRAWING, "n <= 8", timeout=600, methods=PROVERS | {Method.BMC})
    assert (result.verdict, len(result.gaps)) == ("proved", 2)
    assert sum(clock.shares) == 2 * decide._LEAST_TIME_ASIDE


def test_a_bound_that_is_proved_lacks_only_its_game(tmp_path):
    (result,) = tiny_results(tmp_path, DRAWING, "at end: max n == 8", methods=frozenset([Method.CEGIS]))
    assert (result.verdict, result.high, result.lack.at) == ("unknown", 8, None)
    assert result.reason.startswith(
        "It is proved never to go above 8, but no game was found that gets there."
    )


def test_that_bound_covers_a_game_only_until_it_breaks_off(tmp_path):
    rules = DRAWING.replace("    win 0", "    move top of stock to table\n    win 0")
    (result,) = tiny_results(tmp_path, rules, "max count(hand[0]) == 8", methods=frozenset([Method.CEGIS]))
    assert (result.verdict, [gap.form for gap in result.gaps]) == ("unknown", ["no_errors"])
