"""A proof of sameness, against a plain search of both games by the evaluator that reads the source."""

import random
import re
from collections import Counter
from contextlib import suppress
from itertools import permutations

import pytest

from cardproof.check.loader import load
from cardproof.compare.in_step import Ending, search_in_step
from cardproof.compare.lockstep import parting_after
from cardproof.compare.same_program import is_same_program
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax.diagnostics import CardproofError
from support.command import LONG
from support.exhaustive import TooLarge
from support.random_games import random_game
from support.reference_game import Choosing, Drawing, Ended, Looping, ReferenceGame, Shuffling
from support.rulesets import tiny_program, write_rules

MOST_POSITIONS = 1500 if LONG else 300
SLIPS = {
    **{" == ": " != ", " != ": " == ", " < ": " <= ", " > ": " >= ", " <= ": " < ", " >= ": " > "},
    **{" and ": " or ", " or ": " and ", " + ": " - ", " 1": " 2", " 2": " 1", " 0": " 1", "KS": "JH"},
    **{"must:": "if able:", "if able:": "must:", " may ": " chooses ", "left(": "right(", " under ": " to "},
}


def pause_of(game):
    passed = set()
    while isinstance(pause := game.advance(), Looping):
        if game.position() in passed:
            return Ended("loops")
        if len(passed) > MOST_POSITIONS:
            raise TooLarge
        passed.add(game.position())
    return pause


def standing(game, pause):
    """What must agree, and the tasks for each way on."""
    scores = [value for key, value in game.state.variables.items() if key[0] == "score"]
    match pause:
        case Shuffling(pile):
            cards = game.state.zones[pile]
            return ("luck", cards), [((game.arrange, pile, order),) for order in permutations(cards)]
        case Drawing(items):
            items = sorted(items, key=lambda item: item[0])
            return ("luck", [text for text, _ in items]), [tasks for _, tasks in items]
        case Choosing(player, moves):
            moves = sorted(moves, key=lambda move: move[0])
            return (player, [text for text, _ in moves], scores), [tasks for _, tasks in moves]
    return ((pause.status, game.winners, scores) if pause.status == "finished" else (pause.status,)), []


def truth(setups):
    games = [ReferenceGame(setup.ruleset, setup.options, []) for setup in setups]
    pending, seen, ending = [[(game.position(), ()) for game in games]], set(), Ending.SAME
    while pending:
        found = []
        for game, (position, tasks) in zip(games, pending.pop(), strict=True):
            game.go_to(position)
            game.todo += tasks
            pause = pause_of(game)
            found.append((*standing(game, pause), (pause, game.position())))
        facts, ways, places = zip(*found, strict=True)
        if facts[0] != facts[1]:
            if "luck" not in (facts[0][0], facts[1][0]):
                return Ending.APART
            ending = Ending.OTHER_LUCK
        elif places not in seen:
            seen.add(places)
            pending += [
                [(places[0][1], one), (places[1][1], other)] for one, other in zip(*ways, strict=True)
            ]
        if len(seen) > MOST_POSITIONS:
            raise TooLarge
    return ending


def with_a_slip(text, chance):
    start = text.index("action play")
    places = [(found.start(), old) for old in SLIPS for found in re.finditer(re.escape(old), text)]
    at, old = chance.choice([place for place in places if place[0] > start])
    return text[:at] + SLIPS[old] + text[at + len(old) :]


def pairs(seed, folder):
    """A generated game beside copies with a slip each, until one is another program."""
    chance = random.Random(seed)
    text = random_game(chance, ("choices",) if seed % 2 else ())
    original = configure(load(write_rules(folder, text)))
    for attempt in range(10):
        with suppress(CardproofError):
            setups = original, configure(load(write_rules(folder, with_a_slip(text, chance))))
            if not is_same_program(*setups):
                yield setups, False
                return
            if attempt == 0:
                yield setups, True


def test_generated_games_with_a_slip_are_proved_the_same_only_if_they_are(tmp_path):
    counts = Counter()
    for seed in range(1000):
        if not LONG and seed >= 6 and counts.keys() >= {"same program", Ending.SAME, Ending.APART}:
            break
        with suppress(CardproofError, TooLarge):
            for setups, is_identical in pairs(seed, tmp_path):
                programs, real = tuple(map(lower, setups)), truth(setups)
                searched = search_in_step(programs, 20 * MOST_POSITIONS)
                assert real is Ending.SAME or not is_identical, seed
                assert searched.ending is real, seed
                assert real is not Ending.APART or parting_after(programs, searched.records), seed
                counts["same program" if is_identical else real] += 1
    print(counts)
    assert counts["same program"] and counts[Ending.SAME] and counts[Ending.APART]


DEAL = "main:\n    shuffle stock\n    deal 1 from stock to hand[p] for p in seats\n"
LAY = "action lay(p, card in hand[p]):\n    move card to table\n"
FOUR = "replace pack tiny: [king, ace] in [hearts, spades]\n"
GATHER = "    move all of deck to stock\n"
GATHER_BY_HAND = "    for p in seats:\n        move all of hand[p] under stock\n"
BY_THE_TOP = "    win (0 if top of stock == KH else 1)\n"
AGAIN = "    shuffle stock\n" + BY_THE_TOP


def winner_if(condition):
    return f"    win (0 if {condition} else 1)\n"


@pytest.mark.parametrize(
    ("first", "second", "ending"),
    [
        # The odds are the same, but the games are not.
        (DEAL + winner_if("AS in hand[0]"), DEAL + winner_if("AS in hand[1]"), Ending.APART),
        (DEAL + winner_if("AS in hand[0]"), DEAL + winner_if("only(hand[0]) == AS"), Ending.SAME),
        # Only the second side can tell the places in a hand apart.
        (
            "main:\n    shuffle stock\n    deal 2 from stock to hand[0]\n" + winner_if("AS in hand[0]"),
            "main:\n    shuffle stock\n" + winner_if("top of stock == AS"),
            Ending.APART,
        ),
        # The two positions recur, but with the undecided cards paired off otherwise.
        (
            "action turn(p):\n    tell 0\nmain:\n    shuffle stock\n    0 may turn\n"
            + winner_if("top of stock == AS"),
            "action turn(p):\n    move top of stock under stock\nmain:\n    shuffle stock\n    0 may turn\n"
            + winner_if("top of stock == AS"),
            Ending.APART,
        ),
        # A score that no rule reads, and that is put right before the end.
        (
            f"var score[player]: number\n{LAY}{DEAL}    0 chooses lay\n    win 0",
            f"var score[player]: number\n{LAY}{DEAL}    score[1] = number(AS in hand[1])\n"
            "    0 chooses lay\n    score = 0\n    win 0",
            Ending.APART,
        ),
        # A score that reads cards which nobody has looked at yet.
        (
            f"def score(p: player) = 0\n{LAY}{DEAL}    0 chooses lay\n    win 0",
            f"def score(p: player) = number(count(table) == 0 and stock[3] == JH)\n{LAY}{DEAL}"
            "    0 chooses lay\n    win 0",
            Ending.APART,
        ),
        # Only one side gathers the pack at a stroke, and so forgets what was undecided.
        (FOUR + DEAL + GATHER + AGAIN, FOUR + DEAL + GATHER_BY_HAND + AGAIN, Ending.SAME),
        (FOUR + DEAL + GATHER + BY_THE_TOP, FOUR + DEAL + GATHER_BY_HAND + BY_THE_TOP, Ending.APART),
        (DEAL + "    win 0", DEAL + "    shuffle stock\n    win 0", Ending.OTHER_LUCK),
        ("main:\n    while true:\n        tell 0", "main:\n    while true:\n        tell 1", Ending.SAME),
        ("main:\n    while true:\n        tell 0", "main:\n    win 0", Ending.APART),
        ("main:\n    win 0", "var n: number\nmain:\n    while n >= 0:\n        n += 1", Ending.TOO_LARGE),
    ],
)
def test_pairs_that_a_shortcut_would_get_wrong(tmp_path, first, second, ending):
    programs = tiny_program(tmp_path, first), tiny_program(tmp_path, second)
    searched = search_in_step(programs, 10_000)
    assert searched.ending is ending
    assert ending is not Ending.APART or parting_after(programs, searched.records)


def test_the_same_program_may_have_other_names_prose_and_advice_but_no_other_sight(tmp_path):
    rules = f"var n: number\n{LAY}step turn:\n    0 chooses lay\n    n += 1\n{DEAL}    turn\n    win 0\n"
    advice = "advice low on lay(p, card):\n    if able: all(card.order <= c.order for c in hand[p])\n"

    def is_same(other):
        return is_same_program(*(configure(load(write_rules(tmp_path, text))) for text in (rules, other)))

    assert is_same(advice + re.sub(r"\bn\b", "laid", rules).replace("turn", "go").replace("+= 1", "+= 3 - 2"))
    assert not is_same(rules.replace("lay", "put"))
    assert not is_same(rules.replace("n: number", "n: number, hidden"))
    assert not is_same(rules.replace("n: number", "n: number = 1"))
