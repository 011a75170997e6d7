"""A suspect in a card player's words, for a warning and for an unknown verdict."""

from typing import assert_never

from cardproof.ir.flow.suspects import Channel, Suspect


def what_may_leak(suspect: Suspect) -> str:
    match suspect.channel:
        case Channel.VARIABLE:
            return f"a player who sees `{suspect.name}` may learn from it about cards that they have not seen"
        case Channel.BRANCH:
            return "what happens next may show a player something of cards that they have not seen"
        case Channel.MOVER:
            return "who is asked to move may hang on cards that a player has not seen"
        case Channel.MOVES:
            return f"the legal moves of `{suspect.name}` may hang on cards that the player has not seen"
        case Channel.DRAW:
            return "what chance can take may hang on cards that a player has not seen"
        case Channel.CARDS:
            return "how many cards move, or between which zones, may hang on cards that a player has not seen"
        case Channel.FACES:
            return "which cards a player sees here, or their order, may hang on cards that they have not seen"
        case Channel.LISTENER:
            return "who is shown or told this may hang on cards that a player has not seen"
        case Channel.TOO_LARGE:
            return "the rules are too involved to follow from here"
        case _:
            assert_never(suspect.channel)


def how_to_mark(suspect: Suspect) -> str:
    match suspect.channel:
        case Channel.VARIABLE:
            return f"if they are meant to, `tell` the value; if not, make `{suspect.name}` private or hidden"
        case Channel.BRANCH:
            return 'if it is meant to, say which way it went with `tell "…"`; `p may …` asks without telling'
        case Channel.MOVES:
            return "first `show` the cards, or `tell` what the moves hang on; `blind` takes a card unseen"
        case _:
            return "if that is meant, first `tell` the value that it hangs on, or `show` the cards"
