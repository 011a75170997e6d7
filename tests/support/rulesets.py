"""Tiny rulesets, written in the test that needs them."""

from functools import cache
from textwrap import dedent

from cardproof.check.loader import load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower

TINY_TABLE = """\
game "Tiny"
use packs
players 2
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock
zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public
"""


def write_rules(folder, text, name="tiny"):
    """Text that has no header of its own is set at TINY_TABLE: two players and eight cards."""
    text = dedent(text).lstrip("\n")
    path = folder / f"{name}.cards"
    has_header = text.startswith(("game ", "variant ", "library "))
    path.write_text(text if has_header else TINY_TABLE + text, encoding="utf-8")
    return path


def tiny_program(folder, text, players=None, **options):
    return lower(configure(load(write_rules(folder, text)), players, options))


@cache
def bundled_program(name, players=None, **options):
    return lower(configure(load(name), players, options))
