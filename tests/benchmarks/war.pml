/* War with one suit: does every game end? Two players get half of the cards each, in any order. */

#ifndef CARDS
#define CARDS 8
#endif

chan hand[2] = [CARDS] of { byte };
bool dealt[CARDS];

active proctype war() {
    byte count, passed, card, first, second;

    /* Each deal picks one of the cards that are left, and stores no state on the way. */
    do
    :: atomic {
        count < CARDS;
        do
        :: passed < CARDS - 1 - count -> passed++
        :: break
        od;
        d_step {
            do
            :: dealt[card] -> card++
            :: !dealt[card] && passed > 0 -> card++; passed--
            :: else -> break
            od;
            dealt[card] = true;
            hand[count % 2] ! card;
            count++;
            card = 0
        }
    }
    :: count == CARDS -> break
    od;

    do
    :: d_step {
        nempty(hand[0]) && nempty(hand[1]);
        hand[0] ? first;
        hand[1] ? second;
        if
        :: first > second -> hand[0] ! first; hand[0] ! second
        :: else -> hand[1] ! second; hand[1] ! first
        fi;
        first = 0;
        second = 0
    }
    :: empty(hand[0]) || empty(hand[1]) -> break
    od
}
