"""Each stated limit is met exactly: what is at it passes, and one more is refused."""

import pytest

from cardproof.check.loader import load
from cardproof.engine.game import Game
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import CardproofError
from support.outsized import MAIN, lines, using
from support.rulesets import write_rules

ZONES_OF_THE_TABLE = 4


def names(count, prefix):
    return " | ".join(f"{prefix}{number}" for number in range(count))


def state(count):
    families, rest = divmod(count - ZONES_OF_THE_TABLE, limits.FAMILY_SIZE)
    return lines(families, "var v{i}[1 to 4096]: bool") + f"var rest[1 to {rest}]: bool\n{MAIN}"


def saying(source):
    action = f"var most: number = 0\naction say(p, n in {source}):\n    win p\n"
    return lambda n: f"{action.format(n=n)}main:\n    most = {n}\n    0 chooses say\n"


def pack(count):
    return f"pack many: {count} of ace in [hearts]\nreplace pack many in stock\n{MAIN}"


def own_pack(ranks, suits):
    kinds = f"kind rank: {names(ranks, 'r')}\nkind suit: {names(suits, 's')}\n"
    return f'game "G"\nplayers 2\n{kinds}pack p: r0\npack p in z\nzone z: pile, hidden\n{MAIN}'


def faces(count):
    suits = next(number for number in range(16, count) if count % number == 0)
    return own_pack(count // suits, suits)


EDGES = {
    "bytes": (limits.FILE_BYTES, lambda n: own_pack(1, 1).ljust(n, "#"), "larger than"),
    "ranks times suits": (limits.FAMILY_SIZE, faces, "different cards"),
    "defs": (
        limits.NESTING,
        lambda n: lines(n - 1, "def d{i} = d{next}") + f"def d{n - 1} = 1\n{MAIN}",
        "lead to",
    ),
    "local names": (limits.NESTING, lambda n: "main:\n" + lines(n, "    let x{i} = 1"), "local names"),
    "cards": (limits.PACK_CARDS, pack, "too many cards"),
    "members": (limits.PACK_CARDS, lambda n: f"kind k: {names(n, 'm')}\n{MAIN}", "members"),
    "players": (limits.PLAYERS, lambda n: f"replace players {n}\n{MAIN}", "players"),
    "zones of one name": (limits.FAMILY_SIZE, lambda n: f"zone z[1 to {n}]: set, hidden\n{MAIN}", "of `z`"),
    "variables of one name": (limits.FAMILY_SIZE, lambda n: f"var v[1 to {n}]: bool\n{MAIN}", "of `v`"),
    "zones and variables": (limits.STATE_SIZE, state, "zones and variables"),
    "an option's range": (limits.UNROLLED_ITEMS, lambda n: f"option o: 1 to {n} = 1\n{MAIN}", "lists"),
    "an option's words": (
        limits.UNROLLED_ITEMS,
        lambda n: f"option o: {names(n, 'w')} = w0\n{MAIN}",
        "lists",
    ),
    "an option's numbers": (
        limits.UNROLLED_ITEMS,
        lambda n: f"option o: {names(n, '')} = 0\n{MAIN}",
        "lists",
    ),
    "a range picked from": (
        limits.UNROLLED_ITEMS,
        lambda n: using(f"best k in 1 to {n} by k mod 7"),
        "cannot pick",
    ),
    "a range chosen from": (limits.RANGE_NUMBERS, saying("1 to {n}"), "too many moves"),
    "a range that varies": (limits.RANGE_NUMBERS, saying("1 to most"), "too many moves"),
    "a range summed over": (
        limits.RANGE_NUMBERS,
        lambda n: using(f"sum(k mod 3 for k in 1 to {n})"),
        "too many",
    ),
    "a written number": (limits.LARGEST_NUMBER, using, "too large"),
    "a number that grows": (limits.LARGEST_NUMBER, lambda n: using(n - 2) + "    n += 2\n", "too large"),
    "a number that falls": (limits.LARGEST_NUMBER, lambda n: using(2 - n) + "    n -= 2\n", "too large"),
}


def start(path):
    return Game(lower(configure(load(path))))


@pytest.mark.parametrize("name", EDGES)
def test_at_a_limit_and_one_past_it(tmp_path, name):
    limit, rules, words = EDGES[name]
    start(write_rules(tmp_path, rules(limit)))
    with pytest.raises(CardproofError) as caught:
        start(write_rules(tmp_path, rules(limit + 1)))
    assert words in caught.value.diagnostics[0].title


def test_files(tmp_path):
    def load_chain(count):
        for number in range(count):
            use = f"use lib{number + 1}" if number + 1 < count else ""
            write_rules(tmp_path, f'library "L"\n{use}', f"lib{number}")
        return load(tmp_path / "lib0.cards")

    assert len(load_chain(limits.FILES).files) == limits.FILES
    with pytest.raises(CardproofError, match="at most 100 files"):
        load_chain(limits.FILES + 1)
