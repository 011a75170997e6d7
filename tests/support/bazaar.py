"""A small game with hidden cards, chance, groups and a simultaneous choice, to show in editors and books."""

BAZAAR = '''\
game "Bazaar"
"""Collect pairs."""

use packs

players 4
pack tiny: ten to ace in each suit
pack tiny in stock

kind team: odd | even

zone stock: pile, hidden
zone hand[owner: player]: set, seen by (q for q in seats where q != owner)
zone kitty[side: team]: set, seen by (q for q in seats where number(q) mod 2 != number(side))
zone stall[player]: set, public
zone dummy: set, seen by (q for q in seats where is_open)
    """It is laid open once everyone has bid."""

var is_open: bool
var owed: number = 1

def pairs(cs: cards):
    let found = split g in 2 of cs where all(a.rank == b.rank for a in g for b in g)
    count(found)

action bid(p, card in hand[p]):
    """Offer a card."""
    move card to stall[p] face up

action steal(p, blind loot in hand[left(p)]):
    """Take a card from your neighbour."""
    move loot to hand[p]

action pay(p, cs in owed of hand[p]):
    """Pay what you owe."""
    move all of cs to kitty[odd]

action sell(p, cs in 1 to 2 of hand[p] + stall[p]):
    """Give up some cards."""
    move all of cs to dummy

step restock(source: pile, target: zone):
    """One of the top three cards is turned up."""
    let prize = random c in top 3 of source
    turn prize face up
    tell prize.face_up
    move prize to target

step turn(p: player):
    """Steal, and then pay or sell."""
    p chooses steal
    if p can pay(_):
        p chooses pay or sell

main:
    """Everyone bids, and the first player has a turn."""
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
    together bidder in seats: bidder chooses bid
    is_open = true
    turn(0)
    restock(stock, dummy)
    win best p in seats by pairs(hand[p])

example "A steal":
    given hand[0] = AS, hand[1] = KS QS
    from turn(0)
    0 steal
    random KS
    expect KS in hand[0]
    0 sell KS AS
    expect count(dummy) == 2
'''
