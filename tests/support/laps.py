"""A tiny game with a claim of every form, and house rules for it."""

LAPS = '''
game "Laps"
"""The prize is 10 points."""
use packs
players 2 to 3
pack tiny: jack to ace in [hearts, spades]
pack tiny in stock
option prize: number = 10
zone stock: pile, hidden
zone hand[player]: set, private
var score[player]: number = 0
action draw(p):
    move top of stock to hand[p]
step lap:
    for p in seats:
        p chooses draw
step paying:
    score[0] += prize
main:
    shuffle stock
    while count(stock) >= players:
        lap
    paying
    win 0
claim equal_hands:
    """Hands are equal after a lap, since everyone draws once."""
    after lap: count(hand[0]) == count(hand[1])
false claim stock_lasts when players == 2:
    """The stock lasts."""
    count(stock) > 0
claim longest:
    """The longest game has {8 / players} laps."""
    max times(lap) == 8 / players
claim best:
    """Nobody scores more than 10 points."""
    at end: max score[0] == 10
claim an_ace:
    """You draw the ace of spades."""
    at end: chance AS in hand[0]
claim first_ace:
    """You hold the ace of hearts after one lap."""
    after lap: chance AH in hand[0] is 1/8
example "Each draws one" with players = 2:
    """Six cards are left."""
    from lap
    0 draw  # the first of one
    1 draw
    expect count(hand[0]) == 1 and count(stock) == 6
'''

GREEDY = """
variant "Greedy" of laps
after lap:
    if count(stock) > 0 and players == 2:
        move top of stock to hand[0]
replace step paying:
    score[0] += 3
"""
