"""Information-flow analysis: shows, with no solver, that the rules keep their secrets.

**The claim.** Take a viewer and two games, G and its twin. Each shuffle pairs the cards at the same place in
both, which gives a permutation s of the pack; before the first, s is the identity. When chance first draws
from a zone, s may also take new values among its cards that are neither shuffled nor seen. A *pause* is a
player's choice, or the end.

Suppose that both games get to their nth pause with no fault, and that up to there:

1. The moves are the same, those of chance included. A card that another player or chance picks from where it
   lies is c in G and s(c) in the twin (`is_picked`). Every other argument is equal.
2. s fixes each card that the viewer has seen in G since that card's last shuffle.
3. s also fixes the cards that the twin turns face up, and those that it lets the viewer see by a `show` or a
   move of one card that G runs too, unless that takes the card by its place in a pile.
4. The viewer is told the same words, with the same values in them, between each pause and the next.

Then the viewer has seen the same events, the same player is to move, and if that is the viewer, the legal
moves are the same. Who wins is no part of it, nor where a card lay in a pile that has been shuffled since.

**The proof** is an abstract interpretation of the two games in lockstep, after Denning's certification with
Benton's relational reading. A value is EQUAL in both, or ALIGNED: the twin has s of it. It is SEEN if s fixes
its cards, and then either relation gives the other. A zone is aligned in its members and in its order, and
may be seen. For each such statement the analysis keeps a *doubt*: a set of positions of G, with viewers, that
holds every one in which the statement may fail. So it is sound to make a doubt larger, and never smaller.

By induction on the steps of G, the twin is at the same node and no statement fails outside its doubt:

- `reading.py` gives an expression's doubt from those of its parts.
- `foresight.py` brings in 2 to 4, for what is sure to be seen or told by the next pause.
- `transfer.py` raises a `Suspect` unless all that an event shows is free of doubt. Sizes thus stay equal.
- `branches.py`: a doubtful condition is equal by 4 if its ways lead to different things told. Otherwise the
  games may part, and nothing may be seen until they meet again; what either may assign is then in doubt.
- `turning.py` and `card_loops.py` recognise statements that are lowered to several nodes.

No suspect means that the claim holds. A suspect proves nothing.
"""
