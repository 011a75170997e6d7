"""Small games to publish, and a Sphinx project to publish them in."""

import io
from dataclasses import dataclass
from functools import cache

from bs4 import BeautifulSoup
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from cardproof.publish.content.compose import Composer
from support.rulesets import write_rules
from support.shipped import shipped

DUEL = '''\
game "Duel", also "Pojedynek"
"""Lay your cards on the table. Żółć, Übermut и пьяница."""

use packs

players 2 to 3, usually 2
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock

zone stock: pile, hidden
zone hand[player]: set, private
zone table: pile, public

def hand_size = 3 if players == 2 else 2

def worth(c: card):
    """Aces count."""
    5 if c.rank == ace
    otherwise 0

action lay(p, card in hand[p]):
    """Put a card face up."""
    move card to table

step dealing:
    """Deal {hand_size} cards each."""
    reading """The rest stay in the stock."""
    shuffle stock
    deal hand_size from stock to hand[p] for p in seats

step peeking:
    """Everyone sees the stock."""
    show stock

step laying:
    """Everyone lays one card."""
    for p in seats:
        p chooses lay

main:
    """The most valuable hand wins."""
    dealing
    if players == 3:
        peeking
    laying
    win best p in seats by sum(worth(c) for c in hand[p])

claim one_each:
    """Each player has laid one card."""
    after laying: count(table) == players

claim ten_at_most:
    """The hands are worth 10 at most, and an ace {worth(AS)}."""
    after dealing: sum(worth(c) for p in seats for c in hand[p]) <= 10

claim stock_left:
    """Two cards are never dealt."""
    after dealing: count(stock) == 2

false claim table_stays_bare:
    """The table never holds two cards."""
    always: count(table) < 2

example "A jack is laid":
    given hand[0] = JH AS, hand[1] = QH
    from laying
    expect legal: lay JH, lay AS
    0 lay JH
    expect count(hand[0]) == 1 and JH in table
'''

ENCORE = '''\
variant "Encore" of duel
"""One more card."""

after laying:
    """The first player lays another."""
    0 chooses lay

replace def worth(c: card):
    """Kings count."""
    5 if c.rank == king
    otherwise 0

drop claim table_stays_bare
'''

MARKUP = "<img src=x onerror=window.hit=1><script>window.hit=1</script> *a* `b` |c| ; --"
MARKED_UP = f'''\
game "{MARKUP}", also "{MARKUP}"
"""{MARKUP}

.. raw:: html

   <b id="injected">bold</b>"""

use packs

players 2
pack tiny: jack to ace in [hearts]
pack tiny in stock
zone stock: pile, hidden
    """{MARKUP}"""

main:
    """{MARKUP}"""
    reading """" onmouseover="window.hit=1" {MARKUP}"""
    win 0  # {MARKUP}

example "{MARKUP}":
    expect 0 in winners
'''


def write_duel(folder):
    texts = {"duel": DUEL, "encore": ENCORE, "<i>marked up": MARKED_UP}
    return [write_rules(folder, text, name) for name, text in texts.items()]


@cache
def composed(name):
    """Of a bundled game or variant."""
    return Composer(shipped(name))


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def text_of(element):
    return " ".join(element.get_text().split())


@dataclass
class Build:
    warnings: str
    read: list[str]


def build(folder, builder="html", jobs=1, **settings):
    """Builds `folder` into its `_build`, going on from any earlier build."""
    settings = {"extensions": ["cardproof.publish"], "nitpicky": True, **settings}
    warnings, read, out = io.StringIO(), [], folder / "_build"
    with patch_docutils(None), docutils_namespace():
        app = Sphinx(
            folder, None, out / builder, out / "doctrees", builder, settings, None, warnings, parallel=jobs
        )
        app.connect("env-before-read-docs", lambda _app, _env, names: read.extend(names))
        app.build()
    return Build(warnings.getvalue(), read)
