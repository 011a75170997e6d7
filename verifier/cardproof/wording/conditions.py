"""Guesses what a name that is true or false says, from its shape."""

from cardproof.wording import english
from cardproof.wording.nouns import Noun

# Of a state, so that "match over" and "hearts broken" want an "is" or an "are".
_STATES = ("over", "open", "empty", "full", "out", "up", "down", "closed")
_NOUNS_OF_CARDS = english.word_list(
    "set run meld flush straight pair trump sequence book joker nine ace king queen jack marriage"
)
_AMOUNTS = english.word_list("no two three four five")
# A player is these, where other participles tell what a player has done.
_DONE_TO_A_PLAYER = english.word_list(
    "allowed asked attacked banned barred beaten blocked bound busted caught challenged chosen covered"
    " disqualified done doomed eliminated entitled euchred excluded excused exposed fined forced frozen"
    " locked marked married obliged opposed penalised penalized protected punished seated skipped skunked"
    " stuck stunned suspended tied trapped"
)
_NO_THINGS = english.word_list("all already ever fully just never not once")
_WANT_AN_OBJECT = english.word_list("made missed reached taken kept held met used")
# Only a player does these, so the name needs no subject.
_DEEDS = english.word_list(
    "announced called checked claimed conceded declared discarded doubled drawn folded given gone knocked"
    " led lost melded opened passed played raised redoubled resigned spoken swapped won"
)


def is_noun(words: list[str]) -> bool:
    first, is_alone = words[0], len(words) == 1 or english.qualifies(words[1])
    is_verbal = english.is_participle(first) or english.is_gerund(first)
    return not (first in english.PREPOSITIONS or first in english.ADVERBS or (is_verbal and is_alone))


def predicate(words: list[str], is_player: bool) -> str:
    """What a name says of its first argument: "is barred", "has folded"."""
    first, text = words[0], " ".join(words)
    if first == "is" and words[1:] and _wants_an_article(words[1:]):
        return f"is {english.with_article(' '.join(words[1:]))}"
    if first in english.AUXILIARIES or english.ends_in_s(first):
        return text
    if not is_player:
        return f"is {english.with_article(text) if _wants_an_article(words) else text}"
    if first in _DONE_TO_A_PLAYER or (english.is_participle(first) and words[1:2] == ["by"]):
        return f"is {text}"
    if text in _WANT_AN_OBJECT:
        return f"has {text} it"
    if english.is_participle(first) or (first in _AMOUNTS and words[1:]):
        return f"has {text}"
    # A player may be the king, but can only have a flush.
    is_held = _wants_an_article(words) and words[-1] not in ("king", "queen", "jack")
    if is_held:
        return f"has {english.with_article(text)}"
    return f"is {english.with_article(text) if _wants_an_article(words) else text}"


def of_something_owned(words: list[str], owner: Noun, holds: bool) -> str | None:
    """For a name such as `contract_made` or `hand_empty`, which has a subject of its own."""
    *thing, state = words
    if len(thing) != 1 or not _is_a_state(state) or not is_noun(words) or english.is_verb(thing[0]):
        return None
    if english.is_participle(thing[0]) or english.is_gerund(thing[0]) or thing[0] in _NO_THINGS:
        return None
    # In `passes_out` or `all_out`, the last word belongs to the first.
    if state in english.ADVERBS or (state == "over" and english.ends_in_s(thing[0])):
        return None
    verb = "are" if english.is_plural(thing[0]) else "is"
    return f"{owner.owning(thing[0])} {verb} {state if holds else f'not {state}'}"


def statement(words: list[str]) -> str | None:
    """Of a name without arguments, if it reads as one."""
    subject, last = " ".join(words[:-1]), words[-1]
    if not subject or not is_noun(words) or words[0] in english.AUXILIARIES:
        return None
    if any(map(english.is_verb, words[1:])) and (english.ends_in_s(words[0]) or not english.is_verb(last)):
        return " ".join(words)
    if _is_a_state(last):
        return f"{subject} are {last}" if english.is_plural(subject) else f"the {subject} is {last}"
    return None


def without_a_subject(words: list[str], holds: bool, is_option: bool) -> str:
    """Of a name without arguments that is no statement."""
    text = " ".join(words)
    if is_option:
        return f"the option “{text}” is {'on' if holds else 'off'}"
    deed = words[1:] if words[0] == "has" else words
    if deed and deed[0] in _DEEDS:
        return f"{'somebody' if holds else 'nobody'} has {' '.join(deed)}"
    if len(words) == 1 and english.is_gerund(text):
        return f"the {text} is {'' if holds else 'not '}under way"
    if (words[0] == "is" and words[1:]) or text in ("over", "finished", "tied"):
        return f"it is {'' if holds else 'not '}{text.removeprefix('is ')}"
    return f"“{text}” {'applies' if holds else 'does not apply'}"


def _is_a_state(word: str) -> bool:
    return english.is_participle(word) or word in _STATES


def _wants_an_article(words: list[str]) -> bool:
    return words[-1] in _NOUNS_OF_CARDS and not any(
        english.qualifies(w) or w in ("a", "an", "the") for w in words
    )
