"""`random` and blind cards: in play, in saved games, in examples, in native code and for the verifier."""

import json
import pickle
from collections import Counter
from fractions import Fraction

import pytest

import cardproof as api
from cardproof.check.loader import load
from cardproof.compare.lockstep import search
from cardproof.engine.examples import check_example
from cardproof.engine.session import program_for
from cardproof.engine.stepping.lazy import LazyState
from cardproof.engine.stepping.state import Draw
from cardproof.ir import program as ir
from cardproof.ir.wellformed import violations
from cardproof.prove.results import Method
from support.command import cardproof
from support.deciding import UNEXHAUSTIVE, tiny_results, tiny_verdicts
from support.engines import compare
from support.rulesets import tiny_program, write_rules

SCORES = "var score[player]: number\nvar held: card?\nvar marked[card]: bool\n"
TWO_PACKS = "replace pack 2 of tiny in stock\n"
STEALING = """
var score[player]: number
action steal(p, blind card in hand[left(p)]):
    move card to hand[p]
action cut(p, blind card in stock):
    move card to table
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    score[0] = random n in 1 to 6
    for p in seats:
        p chooses steal
        p chooses cut
    score[1] = count(c for c in hand[1] where c.suit == hearts)
    win 0
"""


def game_of(lines, extra=""):
    return SCORES + extra + "main:\n" + "".join(f"    {line}\n" for line in [*lines.split("; "), "win 0"])


def odds(state):
    """Of each value of `score[0]`, where nobody has a choice."""
    node = state.advance()
    if isinstance(node, ir.Head):
        return odds(state)
    if isinstance(node, ir.End | ir.Fail):
        return Counter({state.machine.scores[0] if isinstance(node, ir.End) else "fault": Fraction(1)})
    ways = (
        [(o, o.weight) for o in node.outcomes] if isinstance(node, Draw) else [(m, 1) for m in state.moves()]
    )
    found = Counter()
    for way, weight in ways:
        twin = state.copy()
        (twin.draw if isinstance(node, Draw) else twin.choose)(way)
        for score, chance in odds(twin).items():
            found[score] += chance * weight / sum(weight for _, weight in ways)
    return found


# The lines of `main`, other declarations, and how often each score comes.
CASES = {
    "a die": ("score[0] = random n in 1 to 6 where n != 2", "", {1: 1, 3: 1, 4: 1, 5: 1, 6: 1}),
    "two dice": ("score[0] = random n in 1 to 2; score[0] += random n in 1 to 2", "", {2: 1, 3: 2, 4: 1}),
    "a number listed twice": ("score[0] = random n in [5, 7, 5]", "", {5: 2, 7: 1}),
    "no number": ("score[0] = random n in 1 to score[1]", "", {"fault": 1}),
    "a player": ("let q = random p in seats; score[0] = number(q)", "", {0: 1, 1: 1}),
    "a member": ("let s = random x in suit where x > clubs; score[0] = number(s)", "", {1: 1, 2: 1, 3: 1}),
    "no card": ("held = AH; held = random c in table; score[0] = number(held == none)", "", {1: 1}),
    "no card to move": ("move (random c in hand[0]) to table", "", {"fault": 1}),
    "the ranks of a hand": (
        "deal 3 from stock to hand[0]; score[0] = random n in (c.order for c in hand[0])",
        "",
        {1: 2, 2: 1},
    ),
    "a card of two hands": (
        "deal 1 from stock to hand[0]; deal 3 from stock to hand[1]; "
        "move (random c in (x for p in seats for x in hand[p])) to table; score[0] = count(hand[0])",
        "",
        {0: 1, 1: 3},
    ),
    "copies count": (
        "deal 3 from stock to hand[0]; held = random c in hand[0]; score[0] = number(held == JH)",
        TWO_PACKS,
        {1: 2, 0: 1},
    ),
    "either copy comes": (
        "deal 2 from stock to table; marked[top of table] = true; held = random c in table; "
        "score[0] = number(marked[held])",
        TWO_PACKS,
        {1: 1, 0: 1},
    ),
    "a group": (
        "deal 3 from stock to table; move all of (random g in 1 to 2 of table) to hand[0]; "
        "score[0] = 10 * count(hand[0]) + count(c for c in hand[0] where c == JH)",
        TWO_PACKS,
        {10: 1, 11: 2, 21: 2, 22: 1},
    ),
    "no group": ("let cs = random g in 2 of table; score[0] = count(cs)", "", {0: 1}),
    "two cards taken blind": (
        "deal 4 from stock to hand[1]; 0 chooses rob; "
        "score[0] = count(c for c in hand[0] where c.rank == jack)",
        "action rob(p, blind cs in 2 of hand[1]):\n    move all of cs to hand[p]\n",
        {0: 1, 1: 4, 2: 1},
    ),
    "none is no blind card": (
        "0 chooses rob; score[0] = count(hand[0])",
        "action rob(p, blind c in [held, AS]):\n    move c to hand[p]\n",
        {1: 1},
    ),
    "after a shuffle": (
        "shuffle stock; deal 2 from stock to hand[0]; held = random c in hand[0] where c.rank == ace; "
        "score[0] = number(held == AH)",
        "",
        {1: 13, 0: 43},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_item_is_equally_likely(tmp_path, case):
    lines, extra, ways = CASES[case]
    program = tiny_program(tmp_path, game_of(lines, extra))
    assert not violations(program)
    assert odds(LazyState(program)) == {score: Fraction(n, sum(ways.values())) for score, n in ways.items()}


def test_native_code_takes_the_same_items(tmp_path):
    lines = "; ".join(
        CASES[case][0] for case in ("a number listed twice", "copies count", "a card of two hands")
    )
    assert compare(tiny_program(tmp_path, game_of(lines, TWO_PACKS)), 20) == {"FINISHED": 20}
    assert compare(tiny_program(tmp_path, STEALING), 20) == {"FINISHED": 20}


@pytest.mark.parametrize("methods", [UNEXHAUSTIVE, frozenset({Method.EXHAUSTIVE})])
def test_claims_range_over_every_item(tmp_path, methods):
    rules = game_of(CASES["either copy comes"][0] + "; score[1] = random n in 1 to 6", TWO_PACKS)
    claims = "at end: score[0] == 1", "at end: held in table", "at end: score[1] <= 6", "no_errors"
    verdicts = tiny_verdicts(tmp_path, rules, *claims, methods=methods)
    assert verdicts == ["refuted", "proved", "proved", "proved"]


def test_a_run_of_luck_refutes_ends(tmp_path):
    rules = "var die: number\nmain:\n    while die != 6:\n        die = random n in 1 to 6\n    win 0\n"
    (result,) = tiny_results(tmp_path, rules, "ends")
    assert result.verdict == "refuted"
    assert "if the same is taken at random." in result.exhibit.closing


def test_a_blind_move_names_a_place_or_nothing(tmp_path):
    game = api.Game(write_rules(tmp_path, STEALING), seed=1, deal="JH JS / AH AS / QH KH QS KS")
    assert game.legal_moves == ["steal"]
    game.play("steal")
    assert game.legal_moves == ["cut 1", "cut 2", "cut 3", "cut 4"]
    game.play("cut 2")
    assert game.view(1).zones["table"] == ("KH",)
    assert game.view(0).zones["hand[0]"] in {("JH", "JS", "AH"), ("JH", "JS", "AS")}


def test_a_blind_card_may_be_gone_when_players_choose_together(tmp_path):
    rules = game_of("deal 1 from stock to table; together p in seats: p chooses grab")
    game = api.Game(write_rules(tmp_path, rules + "action grab(p, blind c in table):\n    move c to hand[p]"))
    game.play("grab 1")
    game.play("grab 1")
    assert game.failure.endswith("`table` has too few cards by now")


def test_nobody_sees_the_item(tmp_path):
    rules = write_rules(tmp_path, game_of("move (random c in stock) to hand[0]"))
    games = [api.Game(rules, seed=seed) for seed in range(6)]
    assert len({game.view(0) for game in games}) > 1
    assert len({game.view(1) for game in games}) == len({game.story(1) for game in games}) == 1


def test_a_saved_game_keeps_its_draws(tmp_path):
    path = tmp_path / "game.json"
    played = cardproof("run", write_rules(tmp_path, STEALING), "--seed", 4, "--save", path, "--json").json
    saved = json.loads(path.read_text())
    assert saved["moves"] == [decision["chosen"] for decision in played["decisions"]]
    assert (len(saved["moves"]), len(saved["draws"]), saved["draws"][0]) == (4, 3, str(played["scores"][0]))
    path.write_text(json.dumps(saved | {"seed": 99}))
    assert cardproof("replay", path, "--json").json == played | {"seed": 99}
    game = api.Game.open(path)
    assert pickle.loads(pickle.dumps(game)).story() == game.story()
    for draws, words in (
        (["7"], "it could be 1, 2, 3, 4, 5, 6"),
        (saved["draws"][:1], "draw 2 is missing"),
        ([*saved["draws"], "1"], "the game is over before draw 4"),
    ):
        path.write_text(json.dumps(saved | {"draws": draws}))
        assert words in cardproof("replay", path).stderr
    path.write_text(json.dumps(saved | {"draws": saved["draws"][:1], "moves": ["steal"]}))
    assert "ends here, before a draw at random" in cardproof("replay", path).stdout


def test_a_witness_may_hold_draws(tmp_path):
    saved = {"format": "cardproof-game", "version": 1, "rules": ["tiny.cards"], "options": {"players": 2}}
    draws = {"shuffles": [], "moves": [], "draws": ["77", "12", "5", "60"]}
    (tmp_path / "lucky.json").write_text(json.dumps(saved | draws))
    rules = game_of("repeat 4:;     score[0] = 100 * score[0];     score[0] += random n in 0 to 99")
    rules += 'claim lucky:\n    at end: possible score[0] == 77120560\n    witness "lucky.json"\n'
    (result,) = tiny_results(tmp_path, rules, "lucky")
    assert (result.verdict, result.method) == ("proved", "stored game")


def test_two_spellings_of_one_draw_play_alike(tmp_path):
    first = write_rules(tmp_path, game_of("score[0] = random n in 1 to 3"), "first")
    second = write_rules(tmp_path, game_of("score[0] = random n in [3, 1, 2]"), "second")
    tables = [(program_for(load(first)), program_for(load(second)))]
    assert search(tables, games=8, seed=0).parting is None


def test_the_deal_is_set_after_a_draw(tmp_path):
    lines = "let q = random p in seats; shuffle stock; deal 1 from stock to hand[p] for p in seats from q"
    rules = write_rules(tmp_path, game_of(lines + "; score[0] = number(q)"))
    for seed in range(4):
        game = api.Game(rules, seed=seed, deal="AH / AS")
        first = game.scores[0]
        assert game.view(first).zones[f"hand[{first}]"] == ("AH",)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("expect held == KS; 0 steal; expect hand[0] == [JS]", None),
        ("random JH; expect held == JH; 0 steal; random as; expect hand[0] == [AS]", None),
        ("random AS; expect held == AS", "`AS` cannot be taken here; it could be KS, JH"),
        ("random JH; random JS; 0 steal", "nothing more is taken at random here"),
    ],
)
def test_an_example_takes_the_first_item_unless_it_names_one(tmp_path, script, words):
    rules = game_of("held = random c in table; 0 chooses steal")
    rules += "action steal(p, blind card in hand[1]):\n    move card to hand[p]\n"
    rules += 'example "Luck":\n    given table = KS JH, hand[1] = AS JS\n'
    ruleset = load(write_rules(tmp_path, rules + "".join(f"    {line}\n" for line in script.split("; "))))
    difference = check_example(ruleset, ruleset.examples["Luck"])
    assert (difference and difference.message) == words


@pytest.mark.parametrize("word", ["random", "blind"])
@pytest.mark.parametrize(
    "rules",
    [
        "var W: number\nmain:\n    W = 2\n    W += W mod 3\n    win (0 if W not in [1] and W in [4] else 1)",
        "step W:\n    win 0\nmain:\n    W",
        "def W(p: player) = p\nmain:\n    win W(0)",
        "kind way: W | other\nvar w: way = W\nmain:\n    win (p for p in seats where w == W and p == 0)",
        "option way: W | other = W\nmain:\n    win (0 if way == W else 1)",
        "action W(p, W in stock, n: number):\n    move W to table\n    win 0\nmain:\n    0 chooses W(1)\n"
        'example "E":\n    """Prose."""\n    0 W JH\n    expect table == [JH]',
        "main:\n    for W in seats:\n        let first = first W in seats\n        win W",
    ],
)
def test_the_words_are_still_names(tmp_path, word, rules):
    game = api.Game(write_rules(tmp_path, rules.replace("W", word)))
    while game.status == "playing":
        game.play_bot()
    assert game.winners == [0]
