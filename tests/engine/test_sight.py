"""`seen by`, face up and down, and `tell`."""

import pytest

from cardproof.engine.game import Game
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.peeking import peeks
from cardproof.engine.views import in_sight
from cardproof.syntax.diagnostics import CardproofError
from support.engines import compare
from support.rulesets import tiny_program

WAIT = "action wait(p):\n    win p\n"


def started(folder, body, declared="", players=2):
    """The stock starts as JH JS QH QS KH KS AH AS, from the top."""
    lines = "".join(f"    {line}\n" for line in body.split("; "))
    text = (
        f"replace players {players}\n{declared}\n{WAIT}main:\n    shuffle stock\n{lines}    0 chooses wait\n"
    )
    program = tiny_program(folder, text)
    return Game(program, 0, [tuple(range(program.cards))])


def story(game, seat=None):
    return [line.text for line in narrate(game.program, game.machine.events, seat)]


def seers(game, zone):
    return [seat for seat in range(game.program.players) if None not in game.view(seat).zones[zone]]


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        ("(q for q in seats where q != p)", [0, 2], [0, 2]),
        ("[p, left(p)]", [1, 2], [1, 2]),
        ("partner", [], [2]),
        ("[p, partner]", [1], [1, 2]),
        ("left(partner)", [], [0]),
        ("seats if count(table) > 0 else [p]", [1], [0, 1, 2]),
        ("(q for q in seats where count(table) == 0)", [0, 1, 2], []),
    ],
)
def test_who_sees_a_zone(tmp_path, rule, before, after):
    declared = f"var partner: player?\nzone own[p: player]: set, seen by {rule}"
    dealing = "deal 2 from stock to own[1]"
    assert seers(started(tmp_path, dealing, declared, 3), "own[1]") == before
    game = started(tmp_path, f"{dealing}; partner = 2; move top of stock to table", declared, 3)
    assert seers(game, "own[1]") == after
    for seat in range(3):
        view = game.view(seat)
        assert ("JS" in "".join(view.log)) == ("JS" in "".join(story(game, seat))) == (seat in before + after)
        assert view.remembered.get("own[1]") == (("JH", "JS") if seat in set(before) - set(after) else None)


def test_who_sees_a_variable(tmp_path):
    declared = "kind side: odd | even\nvar open: bool\n"
    declared += "var plan[s: side]: number, seen by (q for q in seats where open or number(q) == number(s))"
    game = started(tmp_path, "plan[odd] = 4; plan[odd] = 5", declared)
    assert [game.view(seat).variables.get("plan[odd]") for seat in (0, 1)] == [5, None]
    game = started(tmp_path, "plan[odd] = 4; plan[odd] = 5; open = true", declared)
    assert [entry for entry in game.view(1).log if entry.startswith("plan[odd] =")] == ["plan[odd] = 5"]


@pytest.mark.parametrize(
    ("body", "face_up"),
    [
        ("turn top of stock face up", "JH"),
        ("turn (c for c in deck where c.rank == ace) face up; turn AH face down", "AS"),
        ("move top of stock to hand[0] face up", "JH"),
        ("move top 2 of stock under stock face up", "JH JS"),
        (
            "turn JH face up; move all of (c for c in stock where not c.face_up) to hand[0] face up",
            "JH JS QH QS KH KS AH AS",
        ),
        ("turn JH face up; move top 2 of stock to hand[0]", "JH"),
        (
            "turn stock face up; move all of [QS, JS] to table face down; move JH to hand[0]; shuffle stock",
            "JH",
        ),
        ("turn stock face down; move AS to table face down", ""),
    ],
)
def test_which_cards_are_face_up(tmp_path, body, face_up):
    view = started(tmp_path, body).view(1)
    assert view.face_up == tuple(face_up.split())
    hidden = (card for zone in ("stock", "hand[0]") for card in view.zones[zone])
    assert sorted(filter(None, hidden)) == sorted(view.face_up)
    assert not view.variables


def test_a_card_face_up_in_a_set_says_nothing_of_the_others(tmp_path):
    views = [
        started(tmp_path, f"move {card} to hand[0]; move QS to hand[0] face up").view(1)
        for card in ("JS", "AS")
    ]
    assert views[0] == views[1]
    assert views[0].zones["hand[0]"] == ("QS", None)


@pytest.mark.parametrize(
    ("line", "words", "hearers"),
    [
        ('tell "go fish"', "Go fish", [0, 1]),
        (
            'tell "{seat(1)} holds {count(hand[1])}, with {JH}" to 0',
            "Seat 0 is told: seat 1 holds 2, with JH",
            [0],
        ),
        (
            "tell count(hand[1]) > 1 to left(0)",
            "Seat 1 is told: whether seat 1's hand has more than 1 card: yes",
            [1],
        ),
        ("tell JH in hand[1] to 0", "Seat 0 is told: whether JH is in seat 1's hand: yes", [0]),
        (
            "tell (count(stock) in 1 to 3) == false",
            "Whether the number of cards in the stock is not between 1 and 3: yes",
            [0, 1],
        ),
        ("tell hand_size(1)", "Hand size: 2", [0, 1]),
        ("tell is_ace(c) for c in stock", "Is ace: cards 5 and 6 of the stock", [0, 1]),
        ("tell is_ace(c) for c in hand[1] to 0", "Seat 0 is told: is ace: 0 cards of seat 1's hand", [0]),
        ("tell c.suit for c in hand[1]", "The suit of each card in seat 1's hand: hearts, spades", [0, 1]),
    ],
)
def test_what_is_told(tmp_path, line, words, hearers):
    declared = "def hand_size(p: player) = count(hand[p])\ndef is_ace(c: card) = c.rank == ace"
    game = started(tmp_path, f"deal 2 from stock to hand[1]; {line}", declared)
    assert story(game)[-1] == words
    assert [seat for seat in (0, 1) if words in story(game, seat)] == hearers
    assert [seat for seat in (0, 1) if game.view(seat).log[-1].startswith("tell")] == hearers


@pytest.mark.parametrize(
    "line", ["tell top of table", "tell 1 / (c.order - 1) for c in stock", "turn top of table face up"]
)
def test_faults_are_guarded(tmp_path, line):
    assert started(tmp_path, line).status == "failed"


@pytest.mark.parametrize("word", ["tell", "turn", "face", "seen", "up", "down", "face_up"])
def test_a_new_word_takes_no_name_away(tmp_path, word):
    files = [
        f"step {word}:\n    win 0\nmain:\n    {word}\n",
        f"step {word}(p: player):\n    win p\nmain:\n    {word}(0)\n    {word} (1)\n",
        f"var {word}: player = 0\n{WAIT}main:\n    {word} = left({word})\n"
        f"    {word} may wait\n    {word} chooses wait\n",
        f"var {word}[player]: number\nmain:\n    {word}[0] += 1\n    {word} [1] = 2\n",
        f"zone {word}: pile, public\nmain:\n    move AS to {word}\n    move AH to {word} face up\n",
        f"def {word} = AS\nmain:\n    move {word} to table\n    turn {word} face down\n    tell {word}\n",
        f"kind way: {word} | other\noption pace: {word} | fast = {word}\nmain:\n    win 0\n",
        f"action {word}(p, {word} in hand[p]):\n    show {word}\nmain:\n    0 may {word}\n"
        f'example "It":\n    given hand[0] = AS\n    expect legal: {word} AS, decline\n    0 {word} AS\n',
    ]
    for text in files:
        assert tiny_program(tmp_path, text).nodes


@pytest.mark.parametrize(
    ("declared", "line", "words"),
    [
        ("zone z: set, seen by 1 + 1", "win 0", "a player is needed"),
        ("zone z[player]: set, seen by p", "win 0", "nothing is called `p`"),
        ("var x: player = 0, hidden\nzone z: set, seen by x", "win 0", "depends on `x`, which is not public"),
        ("zone z: set, seen by (p for p in seats where AS in hand[p])", "win 0", "depends on the cards"),
        (
            "zone z: set, seen by (p for p in seats where AS.face_up)",
            "turn AS face up",
            "depends on the cards",
        ),
        ("", "tell hand[0]", "`show` reveals cards"),
        ("", "tell c.suit for c in deck", "all the cards of one zone"),
        ("", "tell c.suit for c in stock where c.rank == ace", "all the cards of one zone"),
        ("", "tell 1 to AS", "a player is needed"),
        ("", "tell(1)", "without brackets"),
        ("", "turn AS face left", "write `face up` or `face down`"),
        ("", "turn 3 face up", "a card is needed"),
        ("", "AS.face_up = true", "turn"),
        ("tally t: number = 0\n    after main:\n        tell 1", "win 0", "a tally cannot change the game"),
    ],
)
def test_misuse_is_explained(tmp_path, declared, line, words):
    with pytest.raises(CardproofError) as refusal:
        tiny_program(tmp_path, f"{declared}\nmain:\n    {line}\n")
    assert words in str(refusal.value)


GUESSING = """
var is_open: bool
zone spare: pile, seen by (q for q in seats where is_open)
action guess(p, s in [hearts, spades]):
    turn stock[number(s) - 2] face up
    is_open = s == hearts
advice by_the_stock on guess(p, s):
    if able: s == stock[1].suit
advice by_the_spare on guess(p, s):
    must: (s == spare[0].suit) == (count(c for c in hand[left(p)] where c.rank > queen) > 0)
main:
    shuffle stock
    deal 2 from stock to spare
    deal 2 from stock to hand[1]
    move top of stock to hand[1] face up
    repeat 6:
        0 chooses guess
    win seat(number(is_open))
"""


def test_bots_guess_only_what_they_cannot_see(tmp_path):
    program = tiny_program(tmp_path, GUESSING)
    game = Game(program, seed=3)
    game.play("guess hearts")
    truth, guess = game.machine, game.machine.guess(peeks(program)[game.machine.at])
    for number in range(len(program.zones)):
        assert in_sight(guess, 0, number) == in_sight(truth, 0, number)
    unseen = [c for n in range(len(program.zones)) for c in guess.cards_in(n) if not guess.is_face_up(c)]
    spare = truth.cards_in(len(program.zones) - 1)
    assert [c for c in unseen if c not in spare] == sorted(set(unseen) - set(spare))
    assert compare(program, 60) == {"FINISHED": 60}
