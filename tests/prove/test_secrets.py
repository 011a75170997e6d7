"""`keeps_secrets` and `seen`: leaks of each kind, their mended twins, and generated games."""

import json
import random
from collections import Counter
from dataclasses import replace
from textwrap import dedent, indent

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.game import Game
from cardproof.engine.record import Record
from cardproof.ir.configure import configure, option_choices, table_sizes
from cardproof.ir.flow import analysis, branches
from cardproof.ir.flow.analysis import suspects_at
from cardproof.ir.flow.transfer import Transfer
from cardproof.ir.lower import lower
from cardproof.ir.validate import validate
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.kernel.properties import Property
from cardproof.prove.kernel.twins import Twins, give_a_secret_away
from cardproof.prove.search.leaks import LeakSearch
from cardproof.syntax.diagnostics import CardproofError, Code
from support.command import LONG, cardproof
from support.deciding import judge_of, program_with, results_for, tiny_results, tiny_verdicts
from support.leaky_games import leaky_game
from support.reference_secrets import WatchedGame, swaps_noticed
from support.rulebooks import soup, text_of
from support.rulesets import write_rules
from support.shipped import GAMES, VARIANTS, shipped

TABLE = """
zone aside: pile, hidden
var n: number = 0
var kept: number = 0, hidden
var note[player]: number = 0, private
def aces(p: player) = count(c for c in hand[p] where c.rank == ace)
action play(p, card in hand[p]):
    move card to table
action put(p, card in hand[p]):
    move card to aside
action guess(p, k in 0 to 2 where k <= aces(left(p))):
    n = k
action bid(p, k in 0 to 2):
    note[p] = k
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
"""


def rules_with(lines, more=""):
    return dedent(more) + TABLE + indent(lines, "    ") + "\n    0 may play\n    win 0\n"


# Each leak, the start of the line that is to blame, and the same with the leak mended or marked.
LEAKS = {
    "variable": ("n = aces(1)", "n =", "n = aces(1)\ntell n"),
    "private variable": ("note[0] = aces(1)", "note", "note[1] = aces(1)"),
    "through a hidden one": ("kept = aces(1)\nn = kept", "n =", "kept = aces(1)\nkept = 2\nn = kept"),
    "branch": ("if aces(1) > 0:\n    n = 1", "if", 'if aces(1) > 0:\n    tell "ace"\n    n = 1'),
    "branch told in vain": (
        'if aces(1) > 0:\n    tell "hm"\n    n = 1\nelse:\n    tell "hm"',
        "if",
        "if aces(1) > 0:\n    kept = 1\n    note[1] = 1",
    ),
    "a variable that no rule reads": (
        "let x = aces(1)\nif count(table) == 0:\n    kept = 1\nn = x",
        "n =",
        "let x = aces(1)\nif count(table) == 0:\n    kept = x",
    ),
    "loop count": ("repeat aces(1):\n    kept += 1\nn = kept", "n =", "repeat aces(1):\n    kept += 1"),
    "size": ("deal aces(1) from stock to aside", "deal", "tell aces(1)\ndeal aces(1) from stock to aside"),
    "who is asked": ("seat(aces(1)) chooses put", "seat", "together p in seats: p may put or bid"),
    "legal moves": ("0 chooses guess", "action guess", "show hand[1] to 0\n0 chooses guess"),
    "told to another": ("tell aces(1) to 1\nn = aces(1)", "n =", "tell aces(1) to 0\nn = aces(1)"),
    "order of a pile": (
        "move all of hand[1] to aside\nmove top of aside to table",
        "move top",
        "move all of hand[1] to aside\nshuffle aside\nmove top of aside to table",
    ),
    "seen, then shuffled": (
        "show top of stock\nshuffle stock\nn = (top of stock).order",
        "n =",
        "shuffle stock\nshow top of stock\nn = (top of stock).order",
    ),
    "a card put face down": (
        "1 chooses put\nn = (top of aside).order",
        "n =",
        "1 chooses put\nn = (top of aside).order\nmove top of aside to table",
    ),
    "what is not laid down": (
        "move all of (c for c in hand[1] where c.rank == ace) to table",
        "move all",
        "show (c for c in hand[1] where c.rank == ace)\nmove (best c in hand[1] by c.order) to table",
    ),
    "an early end": ("if aces(1) > 0:\n    win 1", "if", "1 chooses bid\nn = note[1]\nwin seat(aces(1))"),
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_refuted_at_its_line_and_its_twin_is_proved(tmp_path, name):
    leaky, blamed, mended = LEAKS[name]
    (result,) = tiny_results(tmp_path, rules_with(leaky), "keeps_secrets", effort=0.2)
    assert result.verdict == "refuted"
    at = result.leak.at
    assert at.source.lines[at.line - 1].strip().startswith(blamed)
    assert result.leak.rows[-1].first != result.leak.rows[-1].second
    assert suspects_at(configure(load(write_rules(tmp_path, rules_with(mended))))) == []


def test_advice_cannot_leak_since_it_goes_by_a_guess(tmp_path):
    advice = "advice peek on play(p, card):\n    if able: aces(left(p)) > 0 or card.rank == ace\n"
    assert tiny_verdicts(tmp_path, rules_with("n = 1", advice), "keeps_secrets") == ["proved"]


def test_a_rulebook_sets_the_two_games_side_by_side(tmp_path):
    more = "drop claim never_stuck, no_errors, has_outcome, game_ends\nclaim quiet:\n    keeps_secrets\n"
    cardproof("docs", write_rules(tmp_path, rules_with("n = aces(1)", more)), "-o", tmp_path / "site")
    rows = soup(tmp_path / "site" / "tiny.html").select(".cp-leak table tr")
    assert [text_of(cell) for cell in rows[0].select("th")[1:]] == ["First game", "Second game"]
    assert len({text_of(cell) for cell in rows[-1].select("td")}) == 2
    assert "can tell these two games apart" in text_of(rows[0].find_parent(class_="cp-leak"))
    assert not any("[" in text_of(row) or " = " in text_of(row) for row in rows)


def test_a_secret_that_cancels_out_is_unknown_at_its_line(tmp_path):
    lines = "n = aces(0) + aces(1) + count(c for c in stock where c.rank == ace)"
    (result,) = tiny_results(tmp_path, rules_with(lines), "keeps_secrets")
    assert (result.verdict, result.lack.at.text) == ("unknown", lines)


def test_the_kernel_believes_neither_a_false_proof_nor_false_twins(tmp_path):
    program = program_with(tmp_path, rules_with("n = aces(1)"), "keeps_secrets")

    def verdict(**evidence):
        prop = Property(0, "keeps_secrets")
        finding = judge_of(program, Evidence(**evidence)).examine(prop)
        return prop.verdict(finding.seen, finding.reach)

    def twins(seat, one, other):
        swapped = tuple({one: other, other: one}.get(card, card) for card in range(8))
        return Twins(seat, Record((tuple(range(8)),)), Record((swapped,)))

    # Seat 1 is dealt cards 1 and 3, and card 7 is an ace.
    assert verdict(twins=twins(0, 1, 7)) == "refuted"
    assert verdict(twins=twins(1, 1, 7)) == verdict(twins=twins(0, 1, 5)) == "unknown"
    assert verdict(twins=replace(twins(0, 1, 7), second=Record(((7, 1),)))) == "unknown"
    assert verdict(keeps_secrets=True) == "unknown"


def test_both_games_are_shown_and_saved(tmp_path):
    path = write_rules(tmp_path, rules_with("n = aces(1)"))
    flags = "--claim", "keeps_secrets", "--jobs", "1", "--save", tmp_path / "games"
    outcome = cardproof("verify", path, *flags, "--json")
    (result,) = outcome.json["results"]
    assert (outcome.status, result["verdict"]) == (1, "refuted")
    seat, games = result["leak"]["seat"], result["leak"]["saved_games"]
    one, other = (cardproof("replay", game, "--as", seat, "--json").json for game in games)
    assert one["zones"] == other["zones"]
    assert one["variables"] != other["variables"]
    assert len({json.dumps(row) for row in result["leak"]["differences"]}) >= 2


def test_check_warns_unless_the_leak_is_owned(tmp_path):
    def warnings(more=""):
        ruleset = load(write_rules(tmp_path, rules_with("n = aces(1)", more)))
        validate(ruleset)
        return [(warning.code, warning.span.text) for warning in ruleset.warnings]

    assert warnings() == [(Code.LIKELY_LEAK, "n = aces(1)")]
    assert cardproof("check", tmp_path / "tiny.cards").status == 0
    assert warnings("false claim leaks:\n    keeps_secrets\n") == []


def test_an_inherited_claim_fails_a_variant_only_if_it_is_asked_for(tmp_path):
    rules = 'variant "Leak" of leduc-poker\nafter dealing:\n    raises = only(hand[0]).order\n'
    others = [name for name in shipped("leduc-poker").claims if name != "keeps_secrets"]
    ruleset = load(write_rules(tmp_path, f"{rules}drop claim {', '.join(others)}\n"))
    (inherited,), (asked,) = results_for(ruleset), results_for(ruleset, "keeps_secrets")
    assert (inherited.verdict, inherited.as_expected, asked.as_expected) == ("refuted", True, False)
    assert "does not fail the variant" in inherited.warnings[-1]


def test_a_ruleset_keeps_its_own_names(tmp_path):
    own = (
        "def keeps_secrets = hints < 0\ndef seen(p: player, c: card) = true\nclaim own:\n    keeps_secrets\n"
    )
    ruleset = load(write_rules(tmp_path, f'variant "Own" of hanabi\n{own}'))
    claims = ruleset.claims["own"], claim_from_text(ruleset, "keeps_secrets"), ruleset.claims["keeps_secrets"]
    assert [claim.assertion.form for claim in claims] == ["holds", "holds", "keeps_secrets"]
    asked = ruleset.claims["own_cards_unseen"], claim_from_text(ruleset, "seen(0, top of stock)")
    assert Game(lower(configure(ruleset), asked)).machine.lows == [1, 1]


@pytest.mark.parametrize("name", GAMES + VARIANTS if LONG else ["go-fish", "klondike", "four-nines"])
def test_bundled_rules_keep_their_secrets_with_every_option(name):
    """The usual table of each is in `test_verdicts.py`."""
    ruleset = shipped(name)
    tables = [(players, {}) for players in table_sizes(ruleset)][: None if LONG else 1]
    tables += [(None, {o: v}) for o in ruleset.options for v in option_choices(ruleset, o)[:3] if LONG]
    for players, options in tables:
        try:
            setup = configure(ruleset, players, options)
        except CardproofError:
            continue
        assert suspects_at(setup) == [], setup.options


# ---- Generated games


def generated(folder, seeds):
    for seed in seeds:
        try:
            setup = configure(load(write_rules(folder, leaky_game(random.Random(seed)))))
            yield seed, setup, lower(setup)
        except CardproofError:
            continue


def is_seen_to_leak(seed, setup, program, effort):
    twins = LeakSearch(program, lambda: None).find(effort)
    assert twins is None or give_a_secret_away(program, twins)
    chance = random.Random(seed)
    return twins is not None or any(any(swaps_noticed(setup, chance, 2)) for _ in range(2))


def test_no_swap_is_noticed_in_a_generated_game_that_is_proved(tmp_path):
    verdicts = Counter()
    for seed, setup, program in generated(tmp_path, range(2000 if LONG else 10)):
        is_proved = not suspects_at(setup)
        assert not (is_proved and is_seen_to_leak(seed, setup, program, 0.01)), f"seed {seed}"
        verdicts[is_proved] += 1
    assert min(verdicts[True], verdicts[False]) >= verdicts.total() / 5


FAULTS = {
    "branch": (analysis._Analysis, "_branch", lambda *_: None),
    "branch told in vain": (branches, "_may_sound_alike", lambda *_: False),
    "seen, then shuffled": (Transfer, "shuffle", lambda *_: None),
    "legal moves": (Transfer, "offer", lambda *_: None),
}


@pytest.mark.parametrize("name", FAULTS)
def test_swapping_finds_a_fault_planted_in_the_analysis(tmp_path, monkeypatch, name):
    setup = configure(load(write_rules(tmp_path, rules_with(LEAKS[name][0]))))
    monkeypatch.setattr(*FAULTS[name])
    assert suspects_at(setup) == []
    assert is_seen_to_leak(0, setup, lower(setup), 0.2)


def test_so_does_swapping_in_generated_games_by_the_source_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(Transfer, "need", lambda *_: None)
    proved = ((seed, setup) for seed, setup, _ in generated(tmp_path, range(60)) if not suspects_at(setup))
    assert any(
        any(swaps_noticed(setup, random.Random(seed + n), 3)) for seed, setup in proved for n in range(3)
    )


# ---- What has been seen


def test_seen_agrees_with_the_source(tmp_path):
    compared = 0
    for seed, setup, _ in generated(tmp_path, range(500 if LONG else 4)):
        names = setup.pack.names
        sums = (" + ".join(f"{2**n} * number(seen({p}, {c}))" for n, c in enumerate(names)) for p in (0, 1))
        program = lower(setup, [claim_from_text(setup.ruleset, f"at end: max {each}") for each in sums])
        for game in (Game(program, seed + n) for n in range(4)):
            game.play_out("uniform")
            expected = WatchedGame(setup)
            if game.status == "finished" and expected.follow(game.record.shuffles[0], [*game.record.moves]):
                assert game.machine.highs == [sum(2**c for c in seen) for seen in expected.seen[:2]], seed
                compared += 1
    assert compared >= 4


def test_claims_about_what_is_seen_are_decided(tmp_path):
    rules = rules_with("show top of stock to 0\n1 chooses put\nshuffle stock")
    claims = {
        "before put: seen(0, top of stock)": "proved",
        "after put(p, card): seen(1, card)": "proved",
        "at end: any(seen(0, c) for c in stock)": "refuted",
        "at end: not any(seen(0, c) for c in stock)": "proved",
        "not any(seen(1, c) for c in aside)": "refuted",
    }
    for methods in ({}, {"methods": None}) if LONG else ({"methods": None},):
        assert tiny_verdicts(tmp_path, rules, *claims, effort=0.2, **methods) == [*claims.values()]


def test_only_claims_read_what_is_seen(tmp_path):
    with pytest.raises(CardproofError, match="only claims can read `seen`"):
        load(write_rules(tmp_path, rules_with("n = number(seen(0, AS))")))
