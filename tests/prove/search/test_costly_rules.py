"""Where finding the moves is costly, chance still gets its turn, and no one game uses up the time."""

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.python.runtime import DEEP_LOOPS
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.kernel.games import extreme_reading
from cardproof.prove.search.habits import short_cycle
from cardproof.prove.search.native_play import NativePlay
from support.rulesets import write_rules

FISHING = """
game "Fishing"
use packs
players 1
pack french52 in stock
zone stock: pile, hidden
zone table: set, public
zone won: set, hidden
action trail(p):
    move top of stock to table
action capture(p, cs in 1 to count(table) of table where sum(c.order for c in cs) mod 13 == 0):
    move all of cs to won
main:
    shuffle stock
    while count(stock) > 30:
        0 chooses capture or trail
    win 0
"""


def fishing(folder, claim):
    ruleset = load(write_rules(folder, FISHING))
    return lower(configure(ruleset), [claim_from_text(ruleset, claim)])


def test_native_play_finds_a_rare_game_that_the_interpreter_replays(tmp_path):
    program = fishing(tmp_path, "at end: not (2C in table and 3C in table)")
    played = NativePlay(program, 0.2)
    assert extreme_reading(program, played.beyond(0, False, -1), 0, False, 0).value == 0
    assert played.beyond(0, False, 0) is None


def test_players_who_never_capture_are_not_followed_to_the_end(tmp_path):
    program, loops = fishing(tmp_path, "true"), DEEP_LOOPS.count
    assert short_cycle(program, "main") is None
    assert DEEP_LOOPS.count - loops < 2**19
