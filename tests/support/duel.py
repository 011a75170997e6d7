"""A game of two moves, for the tests of commands."""

DUEL = '''
option prize: 1 to 3 = 1
var score[player]: number = 0
var laid[player]: card?
action lay(p, card in hand[p]):
    laid[p] = card
    move card to table
duty hearts_first on lay(p, card):
    """Lay a heart [bold]if[/bold] you can."""
    if able: card.suit == hearts
step dealing:
    shuffle stock
    deal 3 from stock to hand[p] for p in seats
step laying:
    for p in seats:
        p chooses lay
main:
    dealing
    laying
    let winner = best p in seats by laid[p].order
    score[winner] += prize
    win winner
claim small_prize:
    at end: score[0] <= 1
'''
DEAL = "AH JH KS / QH QS AS"
