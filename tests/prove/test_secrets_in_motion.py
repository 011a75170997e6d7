"""`keeps_secrets` where cards lie face up, are drawn by chance, or are moved one by one."""

from textwrap import indent

import pytest

from cardproof.check.loader import load
from cardproof.engine.record import Record
from cardproof.engine.simulation.requests import Request
from cardproof.engine.simulation.summary import summary
from cardproof.ir.configure import configure
from cardproof.ir.flow.analysis import suspects_at
from cardproof.ir.lower import lower
from cardproof.ir.program import RANDOM
from cardproof.prove.kernel.twins import Twins, are_twins, give_a_secret_away, replayed
from cardproof.prove.leak_exhibit import leak_of
from cardproof.prove.search.leaks import LeakSearch
from support.rulesets import write_rules

TABLE = """
zone aside: pile, hidden
zone bag: set, hidden
var n: number = 0
var kept: number = 0, hidden
var note[player]: number = 0, private
var asker: player = 0
def aces(p: player) = count(c for c in hand[p] where c.rank == ace)
def is_a(c: card, r: rank) = c.rank == r
def held(p: player) = count(hand[p])
wording held(p) "the size of {p}'s hand"
action play(p, card in hand[p]):
    move card to table
action flash(p, card in hand[p]):
    show card
action lay(p, cs in 1 to 2 of hand[p]):
    move all of cs to table
action take(p, blind card in bag):
    move card to hand[p]
action ask(p, q in seats):
    asker = q
action bid(p, k in 0 to 1):
    kept = k
    if aces(left(p)) > k:
        stop bidding
action point(p, card in hand[p]):
    kept = 1
action mix(p):
    move all of hand[left(p)] to stock
    shuffle stock
    deal 3 from stock to table
step bidding:
    together p in seats: p chooses bid
step first_of_hand:
    for c in hand[1]:
        n = aces(1)
        move c to table
        stop first_of_hand
main:
"""
DEAL = "shuffle stock\ndeal 2 from stock to hand[p] for p in seats\n"
BAG = "move all of stock to bag\n"
UP = f"{DEAL}move top of stock to hand[1] face up\n"
THROW = "kept = random k in 0 to 1"
LAID = f"{DEAL}deal 3 from stock to table\n"


def setup_with(folder, lines):
    rules = TABLE + indent(f"{lines}\n0 may play\nwin 0\n", "    ")
    return configure(load(write_rules(folder, rules)))


def twins_in(program):
    return LeakSearch(program, lambda: None).find(0.02)


# Each with the start of the line that is to blame.
LEAKS = {
    "the place of a card that is face up": (f"{UP}move all of hand[1] to aside", "move all"),
    "drawn from a bag": (f"{BAG}move (random c in bag) to hand[1]\nn = aces(1)", "n ="),
    "taken blind from a bag": (f"{BAG}1 chooses take\nn = aces(1)", "n ="),
    "a draw in one game alone": (f"{DEAL}if aces(1) > 0:\n    move (random c in stock) to bag", "if"),
    "told to someone else": (
        f'{DEAL}1 chooses ask\nif aces(1) > 0:\n    tell "yes" to asker\n    n = 1',
        "if",
    ),
    "told to another by then": (
        f'{DEAL}1 chooses ask\nif aces(1) > 0:\n    asker = 1\n    tell "yes" to asker',
        "if",
    ),
    "told alike either way": (
        f'{DEAL}if aces(1) > 0:\n    asker = left(asker)\n    tell "{{asker}} leads"'
        '\nelse:\n    tell "{left(asker)} leads"',
        "if",
    ),
    "told alike by either of two": (
        f'{DEAL}let p = seat(aces(1))\ntell "{{p}} with {{left(p)}}" to p'
        '\ntell "{left(p)} with {p}" to left(p)\nasker = p',
        "tell",
    ),
    "a sealed move that is never announced": (f"{DEAL}bidding", "if"),
    "a sealed card that is shuffled": (f"{DEAL}together p in seats: p chooses mix or point", "together"),
    "two draws in one game alone": (
        f"{DEAL}if aces(1) > 0:\n    repeat 2:\n        kept = random k in 1 to 3\n    n = kept",
        "if",
    ),
    "a draw in place of something seen": (
        f"{DEAL}if aces(1) > 0:\n    kept = random k in 1 to 3\nelse:\n    n = 1",
        "if",
    ),
    "a draw in one game, and then a word": (
        f'{DEAL}if aces(1) > 0:\n    kept = random k in 1 to 3\nelse:\n    n = 1\ntell "go"',
        "if",
    ),
    "piled in order": (
        f"{DEAL}for c in hand[1]:\n    move c to aside\nmove top of aside to table",
        "move top",
    ),
    "face up in its turn": (f"{UP}for c in hand[1]:\n    move c to bag", "move c"),
    "held up in its turn": (f"{DEAL}1 chooses flash\nfor c in hand[1]:\n    move c to bag", "move c"),
    "counted face down": (f"{DEAL}for c in hand[1]:\n    n += c.order\n    move c to bag", "n +="),
    "a loop that stops": (f"{DEAL}first_of_hand", "n ="),
    "a loop that skips": (
        f"{DEAL}for c in hand[1]:\n    n = aces(1)\n    if c.rank == jack:\n        move c to table",
        "n =",
    ),
    "a secret key": (f"{LAID}for c in table by number(c.order > aces(1) + 1):\n    move c to bag", "move c"),
    "shuffled while waiting": (
        f"{LAID}for c in table:\n    move all of table to stock\n    shuffle stock\n    move c to bag"
        "\n    show top of stock",
        "show",
    ),
}
FAIR = {
    "face up, then shuffled": f"{UP}move all of hand[1] to stock\nshuffle stock",
    "put away face down": f"{DEAL}move top of stock to table face up\nmove all of hand[1] to aside face down",
    "a hand turned up": f"{DEAL}turn hand[1] face up\nn = aces(1)",
    "a hand moved face up": f"{DEAL}move all of hand[1] to bag face up\nn = sum(c.order for c in bag)",
    "the top cards face up": f"{DEAL}move top 2 of stock to bag face up",
    "a bag": f"{BAG}1 chooses take\n1 chooses take\n1 chooses play\nn = (top of table).order",
    "told to a variable": (
        f'{DEAL}1 chooses ask\nif aces(1) > 0:\n    tell "yes" to asker\nelse:\n    tell "no" to asker'
    ),
    "told to each in turn": (
        f"{DEAL}1 chooses ask\nfor p in seats from asker:\n    note[p] = aces(1)\n    tell aces(1) to p"
    ),
    "a sealed card": f"{DEAL}together p in seats: p may point or play",
    "any card but the table's": f"{LAID}move (random c in deck - table) to bag",
    "several after the best": f"{DEAL}move (best c in hand[1] by c.order) to bag\n1 chooses lay",
    "gathered one by one": (
        f"{DEAL}for p in seats:\n    for c in hand[p]:\n        move c to stock\nshuffle stock"
    ),
    "counted as they are laid": f"{DEAL}for c in hand[1]:\n    n += c.order\n    move c to table",
    "a pile one by one": f"{DEAL}for c in stock:\n    move c to aside\nmove top of aside to table",
    "some of the table": f"{LAID}for c in table where c.rank == ace:\n    move c to hand[1]",
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_suspected_and_shown(tmp_path, name):
    lines, blamed = LEAKS[name]
    setup = setup_with(tmp_path, lines)
    program = lower(setup)
    twins = twins_in(program)
    assert suspects_at(setup)
    assert give_a_secret_away(program, twins)
    leak = leak_of(program, twins)
    assert leak.at.source.lines[leak.at.line - 1].strip().startswith(blamed)
    assert leak.rows[-1].label.startswith("seat") or not leak.rows[-1].label


@pytest.mark.parametrize("name", FAIR)
def test_fair_rules_are_proved(tmp_path, name):
    assert suspects_at(setup_with(tmp_path, FAIR[name])) == []


@pytest.mark.parametrize("draw", ["move (random c in deck) to hand[1]", "let g = random x in 2 of stock"])
def test_no_way_to_draw_unshuffled_cards_is_taken_on_trust(tmp_path, draw):
    lines = f"{draw}\nmove all of g to hand[1]" if draw.startswith("let") else draw
    assert suspects_at(setup_with(tmp_path, f"{lines}\nn = aces(1)"))


@pytest.mark.parametrize("use", ["n = number(x in hand[1])", "move x to bag"])
def test_where_a_random_ace_lies_is_a_secret(tmp_path, use):
    assert suspects_at(
        setup_with(tmp_path, f"{DEAL}let x = random c in deck - table where c.rank == ace\n{use}")
    )


@pytest.mark.parametrize(
    "branch",
    [
        "kept = random k in 0 to 1\nn = random k in 1 to 6",
        "n = random k in 1 to 6\nelse:\n    n = random k in 1 to 6",
    ],
)
def test_other_luck_is_no_leak(tmp_path, branch):
    assert twins_in(lower(setup_with(tmp_path, f"{DEAL}if aces(1) > 0:\n    {branch}"))) is None


def test_a_draw_from_above_a_card_that_is_face_up_is_noticed(tmp_path):
    setup = setup_with(tmp_path, "turn stock[2] face up\nmove (random c in stock) to bag")
    assert suspects_at(setup)
    assert twins_in(lower(setup))


@pytest.mark.parametrize(
    "use",
    [
        "n = kept",
        "deal kept from stock to aside\nshow top of stock",
        "deal kept from stock to aside\ntell (top of stock).order",
    ],
)
def test_a_coin_that_is_thrown_again_in_secret_is_no_leak(tmp_path, use):
    lines = f"{DEAL}{THROW}\nif aces(1) > 0:\n    {THROW}\n{use}"
    assert twins_in(lower(setup_with(tmp_path, lines))) is None


def test_other_luck_is_followed_until_the_card_that_was_read_is_shown(tmp_path):
    lines = (
        "shuffle stock\ndeal 1 from stock to hand[1]\ndeal 2 from stock to aside\ndeal 2 from stock to bag\n"
        f"{THROW}\nif aces(1) > 0:\n    {THROW}\n"
        "let x = (best c in aside by c.order) if kept == 0 else (best c in bag by c.order)\n"
        f"n = x.order\n{THROW}\nshow x"
    )
    program = lower(setup_with(tmp_path, lines))
    deals = {(6, 1, 2, 3, 4, 7, 0, 5): (1, 0, 0), (4, 1, 2, 3, 0, 7, 6, 5): (1, 0)}
    games = [Record((deal,), tuple(f"{RANDOM} {k}" for k in coins)) for deal, coins in deals.items()]
    assert are_twins(0, *(replayed(program, game) for game in games))
    assert not give_a_secret_away(program, Twins(0, *games))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('"I have {0}"', '"I have {false}"'),
        ("held(0)", "held(1)"),
        ("is_a(c, queen) for c in hand[1]", "is_a(c, king) for c in hand[1]"),
    ],
)
def test_different_things_told_are_no_leak_though_their_numbers_are_equal(tmp_path, one, other):
    lines = f"{DEAL}if aces(1) > 0:\n    tell {one}\nelse:\n    tell {other}"
    assert twins_in(lower(setup_with(tmp_path, lines))) is None


def test_a_card_that_is_drawn_twice_has_one_counterpart(tmp_path):
    lines = "let x = random c in stock\nlet y = random c in stock\nn = number(x == y)"
    games = [Record((), (f"{RANDOM} JS", f"{RANDOM} {card}")) for card in ("JS", "AS")]
    assert not give_a_secret_away(lower(setup_with(tmp_path, lines)), Twins(0, *games))


def test_chance_swaps_only_cards_that_the_seat_never_saw(tmp_path):
    games = [Record((), (f"{RANDOM} {card}",)) for card in ("JS", "AS")]

    def is_refuted(before, seat):
        program = lower(setup_with(tmp_path, f"{before}move (random c in stock) to hand[1]\nn = aces(1)"))
        return give_a_secret_away(program, Twins(seat, *games))

    assert [is_refuted("", 0), is_refuted("", 1), is_refuted("show stock to 0\n", 0)] == [True, False, False]


def test_native_code_counts_what_is_seen(tmp_path):
    lines = (
        f"{DEAL}show top of stock to 0\nmove top of stock to aside\n"
        "move top of stock to bag face up\nturn bag face down\n"
        "move top of stock to table\nmove all of table to stock\nshuffle stock\nmove all of hand[1] to bag"
    )
    rules = setup_with(tmp_path, lines).ruleset
    counts = [(f"at end: count(c for c in deck where seen({seat}, c))", None) for seat in (0, 1)]
    asked = [*counts, ("at end: sum(c.order for c in deck where seen(0, c))", None)]
    runs = [
        Request(rules, None, {}, None, asked).play(60, 1, "advised", 100, None, e)
        for e in ("native", "interpreter")
    ]
    assert runs[0].statistics.engine == "native"
    native, interpreted = (summary(run)["measures"] for run in runs)
    assert native == interpreted
    # Seat 0: its hand, the card shown and the one turned. Seat 1: its hand, that one, and any card played.
    assert [(each["min"], each["max"]) for each in native[:2]] == [(4, 4), (3, 4)]
