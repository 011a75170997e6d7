"""What the front page of a site says of itself."""

from cardproof.publish.render import elements as e

_ABOUT = (
    "These are rulebooks for card games. Each is made from one exact statement of the rules, which a "
    "computer can play. So a page teaches the game, shows examples that were really played, and says what "
    "is sure to hold of it."
)
_VERDICTS = {
    "proved": "means that a machine has checked a mathematical proof, or has tried every case. The statement "
    "is true of these rules, for the players and options named, and not just of the games somebody tried.",
    "refuted": "means that it is wrong: there is a game to step through that shows so, or a proof.",
    "unknown": "means that neither was found.",
}
_LIMIT = (
    "A verdict is about the formal text that folds out beside each paragraph. The prose is its author's "
    "account of that text."
)


def introduction() -> e.Box:
    verdicts = (
        e.line("", e.word(f"verdict {word}", word), f" {meaning}") for word, meaning in _VERDICTS.items()
    )
    return e.box("about", e.line("", _ABOUT), *verdicts, e.line("caption", _LIMIT))
