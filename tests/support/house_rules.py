"""A small game in which nearly everything depends on the table."""

HOUSE = '''\
game "Żądło", also "Sting"
"""Draw cards, and see who has the most."""

use packs

players 2 to 3, usually 2
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock

option ration: 1 | 2 = 2 if players == 2 else 1
    """How many cards are dealt."""
option peek: bool = false
    """Whether the stock is shown."""
option bonus: none | single | double = none
    """What the first player gets besides."""
option stake: number = 10 * ration
    """What a game is played for."""

require not (bonus == double and players == 3 and ration == 2) else "The pack is too small for that."

zone stock: pile, hidden
zone hand[player]: set, private

def is_generous = bonus != none

step dealing:
    """Deal {ration} each, and play for {stake} beans."""
    shuffle stock
    deal ration from stock to hand[p] for p in seats

step peeking:
    """Everyone sees the red nine."""
    show stock

step favouring:
    """The first player takes one more."""
    deal 1 from stock to hand[0]

step pampering:
    """And yet another."""
    deal 1 from stock to hand[0]

step sulking:
    """The third player sulks."""
    show hand[2]

main:
    """The largest hand wins."""
    dealing
    if players == 3:
        sulking
    if is_generous:
        favouring
        if peek and bonus == double:
            pampering
    if peek or players == 3:
        peeking
    win best p in seats by count(hand[p])

claim stock_lasts:
    """Some cards stay in the stock."""
    after dealing: count(stock) > 0

false claim four_are_left:
    """Four cards stay in the stock."""
    after dealing: count(stock) == 4

claim first_is_ahead when bonus == single:
    """The first player has the most."""
    after favouring: count(hand[0]) > count(hand[1])

example "The deal for two":
    from dealing
    expect count(hand[0]) == 2

example "Three sulk" with players = 3:
    given hand[2] = JH
    from sulking
    expect JH in hand[2]
'''
