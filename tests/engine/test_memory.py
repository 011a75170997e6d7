"""Whatever a view says is known is so, and no view tells apart two cards that its seat has not met."""

import pickle
import random
from collections import Counter

import pytest

from cardproof.engine.events import Changed, Moved, Opened, Shown, Told
from cardproof.engine.game import Game
from cardproof.engine.narration.narrator import narrate
from cardproof.engine.narration.recollections import recalled
from cardproof.engine.views import memory_of, seen_so_far
from support.command import LONG
from support.rulesets import tiny_program

GAMES = 2000 if LONG else 20
MOVES = 14
TABLE = """
game "Shuffling about"
use packs
players 2
pack tiny: nine to ace in [hearts, spades]
pack {copies} of tiny in stock
zone stock: pile, hidden
zone spare: pile, hidden
zone heap: set, hidden
zone hand[player]: set, private
zone row[p: player]: pile, seen by left(p)
zone dummy: pile, seen by (q for q in seats where q == peeker)
zone table: pile, public
var peeker: player?
def place(n: number):
    stock if n == 1
    spare if n == 2
    row[0] if n == 3
    dummy if n == 4
    otherwise table
def some = (n for n in 1 to 5 where count(place(n)) > 0)
action top_card(p, n in some, m in 1 to 4):
    move top of place(n) to place(m)
action two_under(p, n in some where count(place(n)) > 1, m in 1 to 4):
    move top 2 of place(n) under place(m)
action whole(p, n in some, m in 1 to 4):
    move all of place(n) to place(m)
action point(p, blind card in row[0], m in 1 to 5):
    move card to place(m)
action draw(p, n in some):
    deal 1 from place(n) to hand[p]
action bury(p, card in hand[p], m in 1 to 4):
    move card under place(m)
action toss(p, card in hand[p]):
    move card to heap
action take_heap(p):
    move all of heap to hand[p]
action pick_out(p, card in row[left(p)]):
    move card to spare
action peek(p, n in some):
    show top of place(n) to p
action flash(p, card in hand[p]):
    show card
action turn_up(p, n in some):
    turn top of place(n) face up
action expose(p, card in hand[p]):
    turn card face up
action cover(p, n in some):
    turn place(n) face down
action hint(p, s in [hearts, spades], n in some):
    tell c.suit == s for c in place(n)
action ask(p):
    tell c.rank == ace for c in hand[left(p)] to p
action look(p):
    peeker = none if peeker == p else p
"""
PLAIN = "top_card or two_under or whole or point or draw or bury or toss or take_heap or pick_out or peek"
PLAIN += " or flash or turn_up or expose or cover or hint or ask or look"
# These go by what the cards are, or by chance, so that two games cannot be paired off.
OTHERS = """
action mix(p, n in some):
    shuffle place(n)
action stack_hand(p, m in 1 to 4):
    move all of hand[p] to place(m)
action sift(p, n in some, m in 1 to 4):
    move all of (c for c in place(n) where c.suit == hearts) under place(m)
action gather(p, m in 1 to 4):
    move all of (c for c in deck where c.rank > queen) to place(m)
action lay_open(p, n in some):
    show place(n)
action secret_question(p, n in some where count(stock) > 0):
    tell c.order > (top of stock).order for c in place(n)
"""
MAIN = """
main:
    shuffle stock
    deal 2 from stock to hand[p] for p in seats
    deal 2 from stock to row[p] for p in seats
    repeat {turns}:
        for p in seats:
            p chooses {actions}
    win nobody
"""


@pytest.fixture(scope="module", params=[1, 2], ids=["one pack", "two packs"])
def anything(request, tmp_path_factory):
    actions = f"{PLAIN} or mix or stack_hand or sift or gather or lay_open or secret_question"
    text = (TABLE + OTHERS + MAIN).format(copies=request.param, turns=MOVES // 2, actions=actions)
    return tiny_program(tmp_path_factory.mktemp("rules"), text)


def any_action(game, chance):
    action = chance.choice(sorted({move.split()[0] for move in game.legal_moves}))
    return chance.choice([move for move in game.legal_moves if move.split()[0] == action])


def can_pair_off(cards, doubts):
    partners = {}

    def place(card, tried):
        for at, doubt in enumerate(doubts):
            if at not in tried and (doubt is None or card in doubt):
                tried.add(at)
                if at not in partners or place(partners[at], tried):
                    partners[at] = card
                    return True
        return False

    return len(cards) == len(doubts) and all(place(card, set()) for card in cards)


def test_what_is_remembered_is_so(anything):
    names, known = anything.setup.pack.names, 0
    for seed in range(GAMES):
        game, chance = Game(anything, seed), random.Random(seed)
        while game.status == "playing":
            game.play(any_action(game, chance))
            view = game.view(seed % 2)
            for number, zone in enumerate(anything.zones):
                cards = [names[card] for card in game.machine.cards_in(number)]
                assert not Counter(view.remembered.get(zone.name, ())) - Counter(cards), seed
                doubts = view.possible.get(zone.name, [None] * len(cards))
                assert can_pair_off(cards, doubts), seed
                if zone.ordered:
                    assert all(d is None or card in d for card, d in zip(cards, doubts, strict=True)), seed
                known += len(view.remembered.get(zone.name, ()))
        assert pickle.loads(pickle.dumps(view)) == view
    assert known > GAMES * MOVES


def never_met(game, seat):
    """Worked out from the whole game, with none of the code that makes a view."""
    program, met, face_up = game.program, set(), set()
    names = [zone.name for zone in program.zones]
    is_open = {names.index(name) for name in ("table", f"hand[{seat}]", f"row[{1 - seat}]")}
    zone_of = dict.fromkeys(range(program.cards), program.start_zone)
    for event in game.machine.events:
        if isinstance(event, Moved):
            zone_of.update(dict.fromkeys(event.cards, event.target))
        elif isinstance(event, Opened):
            is_open = is_open | {event.number} if seat in event.seats else is_open - {event.number}
        elif isinstance(event, Shown) and event.viewer in (-1, seat):
            met.update(event.cards)
        elif isinstance(event, Changed) and event.slot in program.sides:
            face_up.add(program.sides.index(event.slot))
        met.update(card for card, zone in zone_of.items() if zone in is_open)
    return sorted(set(zone_of) - met - face_up)


def heard(game, seat):
    return [e.values for e in game.machine.events if isinstance(e, Told) and e.listener in (-1, seat)]


def all_that_is_shown(game, seat):
    return game.view(seat), [line.text for line in narrate(game.program, game.machine.events, seat)]


def test_cards_never_met_can_change_places(tmp_path):
    program = tiny_program(tmp_path, (TABLE + MAIN).format(copies=1, turns=MOVES // 2, actions=PLAIN))
    names, compared = program.setup.pack.names, 0
    for seed in range(3 * GAMES):
        game, chance, seat = Game(program, seed), random.Random(seed), seed % 2
        for _ in range(chance.randint(1, MOVES)):
            game.play(any_action(game, chance))
        if len(unseen := never_met(game, seat)) < 2:
            continue
        one, other = chance.sample(unseen, 2)
        swap = {one: other, other: one, names[one]: names[other], names[other]: names[one]}
        twin = Game(program, seed, [tuple(swap.get(card, card) for card in game.record.shuffles[0])])
        for move in game.record.moves:
            twin.play(" ".join(swap.get(word, word) for word in move.split()))
        if heard(game, seat) == heard(twin, seat):
            assert all_that_is_shown(game, seat) == all_that_is_shown(twin, seat), seed
            compared += 1
    assert compared > GAMES


def after(folder, body):
    """The stock starts as JH JS QH QS KH KS AH AS, from the top."""
    lines = "".join(f"    {line}\n" for line in body.split("; "))
    text = "zone spare: pile, hidden\naction wait(p):\n    win p\n"
    program = tiny_program(folder, f"{text}main:\n    shuffle stock\n{lines}    0 chooses wait\n")
    return Game(program, 0, [tuple(range(program.cards))])


@pytest.mark.parametrize(
    ("body", "zone", "words"),
    [
        ("deal 2 from stock to hand[0]", "hand[0]", "2 cards"),
        (
            "deal 2 from stock to table; deal 1 from stock to hand[0]; move all of table to hand[0]",
            "hand[0]",
            "3 cards with JH JS",
        ),
        (
            "deal 2 from stock to table; move all of table to hand[0]; move JH to table",
            "hand[0]",
            "JS",
        ),
        (
            "deal 2 from stock to table; move all of table to hand[0]; move JH to spare",
            "hand[0]",
            "1 card (1 × J)",
        ),
        (
            "show stock[7]; deal 7 from stock to spare; deal 1 from stock to hand[0]",
            "hand[0]",
            "AS",
        ),
        ("show stock[7] to 0; deal 7 from stock to spare; deal 1 from stock to hand[0]", "hand[0]", "1 card"),
        ("deal 2 from stock to table; move all of table to stock", "stock", "JH JS on 6 cards"),
        ("deal 2 from stock to table; move all of table under stock", "stock", "(1-6) ?  (7) JH  (8) JS"),
        ("deal 2 from stock to table; move all of table to stock; shuffle stock", "stock", "8 cards"),
        (
            "deal 1 from stock to table; deal 2 from stock to spare; move JH to spare; shuffle spare",
            "spare",
            "3 cards with JH",
        ),
        (
            "deal 3 from stock to spare; tell c.suit == hearts for c in spare",
            "spare",
            "(1) hearts  (2) spades  (3) hearts",
        ),
        (
            "deal 3 from stock to spare; tell c.rank == jack for c in spare; move spare[1] to table",
            "spare",
            "(1) J  (2) not J",
        ),
        ("deal 2 from stock to spare; tell c.rank == (top of stock).rank for c in spare", "spare", "2 cards"),
        (
            "deal 3 from stock to hand[0]; tell c.rank == jack for c in hand[0]",
            "hand[0]",
            "3 cards (1 × not J) with JH JS",
        ),
        (
            "deal 3 from stock to spare; turn spare[1] face up; turn spare face down",
            "spare",
            "(1) ?  (2) JS  (3) ?",
        ),
    ],
)
def test_how_much_is_remembered(tmp_path, body, zone, words):
    machine = after(tmp_path, body).machine
    number = [each.name for each in machine.program.zones].index(zone)
    memory = memory_of(machine, seen_so_far(machine, 1))
    assert "".join(map(str, recalled(machine.program, memory, number))) == words
