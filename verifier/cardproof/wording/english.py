"""As much English grammar as wording needs. Words are told apart by their endings and a few short lists."""

import re
from collections.abc import Iterable


def word_list(words: str) -> frozenset[str]:
    return frozenset(words.split())


AUXILIARIES = word_list("is are was were has have can may must will would should could does do")
PREPOSITIONS = word_list(
    "in on at of to for with without by from under over after before behind above below ahead"
)
# These say where or how something is, and cannot follow "the".
ADVERBS = word_list("aside away out up down off back still apart left together so")
_IRREGULAR_PARTICIPLES = word_list(
    "led won lost laid paid made held drawn shown thrown known taken given spoken broken beaten chosen"
    " hidden seen stolen dealt spent kept sent bought caught shot done gone sold told stuck begun met"
)
_NOUNS_IN_ED = word_list("seed speed need hundred breed")
_NOUNS_IN_ING = word_list("thing nothing string ranking holding standing meaning opening spring swing")
# Verbs that often stand inside the name of a condition, as in `ranks_form_a_ladder`.
_VERBS = word_list(
    "beat break come count differ end exist fit follow form go hold lead lose match need owe pass play"
    " rank remain score take win"
)
_SHORTEST_WITH_AN_ENDING = 5


def spaced(name: str) -> str:
    return " ".join(name.replace("_", " ").split()) or "unnamed"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(clause: str) -> str:
    return f"{capitalised(clause)}."


def listed(items: Iterable[object], last: str = "and") -> str:
    *rest, final = map(str, items)
    return f"{', '.join(rest)} {last} {final}" if rest else final


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {plural(noun)}"


def with_article(noun: str) -> str:
    starts_with_vowel = re.match(r"(?!one\b|uni|use)[aeiou]|8|11\b|18\b", noun, re.IGNORECASE)
    return f"{'an' if starts_with_vowel else 'a'} {noun}"


def is_participle(word: str) -> bool:
    is_regular = word.endswith("ed") and len(word) > len("red") and word not in _NOUNS_IN_ED
    return is_regular or word in _IRREGULAR_PARTICIPLES


def is_gerund(word: str) -> bool:
    return word.endswith("ing") and len(word) >= _SHORTEST_WITH_AN_ENDING and word not in _NOUNS_IN_ING


def ends_in_s(word: str) -> bool:
    """As a plural does, or a verb after "he"."""
    return word.endswith("s") and len(word) > len("is") and not word.endswith(("ss", "us", "is", "'s"))


def is_verb(word: str) -> bool:
    return word in AUXILIARIES or word in _VERBS or (ends_in_s(word) and _without_s(word) in _VERBS)


def qualifies(word: str) -> bool:
    """Whether it starts what is said of a noun, as in "cards left" or "order of play"."""
    return word in PREPOSITIONS or word in ADVERBS or word in ("who", "that", "which") or is_participle(word)


def _head(words: list[str]) -> int:
    """The place of the noun that a phrase is about."""
    for place, word in enumerate(words[1:], 1):
        follows_a_noun = words[place - 1] not in ("the", "a", "an") and not words[place - 1].endswith("'s")
        if follows_a_noun and (qualifies(word) or words[place : place + 2] == ["set", "aside"]):
            return place - 1
    return len(words) - 1


def is_plural(phrase: str) -> bool:
    words = phrase.split(" ")
    return ends_in_s(words[_head(words)])


def plural(phrase: str) -> str:
    words = phrase.split(" ")
    word = words[place := _head(words)]
    if word.endswith(("ss", "us", "x", "ch", "sh")):
        words[place] += "es"
    elif re.search("[^aeiou]y$", word):
        words[place] = f"{word[:-1]}ies"
    elif not ends_in_s(word):
        words[place] += "s"
    return " ".join(words)


def singular(phrase: str) -> str:
    words = phrase.split(" ")
    place = _head(words)
    words[place] = _without_s(words[place])
    return " ".join(words)


def _without_s(word: str) -> str:
    if not ends_in_s(word):
        return word
    if word.endswith("ies") and len(word) >= _SHORTEST_WITH_AN_ENDING:
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "oes")) else word[:-1]


def denied_predicate(predicate: str) -> str | None:
    """Of "holds cards", "does not hold cards". None unless it starts with a verb."""
    verb, *rest = predicate.split(" ")
    if verb in AUXILIARIES and rest[:1] == ["not"]:
        return " ".join([verb, *rest[1:]])
    if verb in ("has", "have") and not (rest and (is_participle(rest[0]) or rest[0] in ("been", "bid"))):
        return " ".join(["does" if verb == "has" else "do", "not have", *rest])
    if verb in AUXILIARIES:
        return " ".join(["cannot" if verb == "can" else f"{verb} not", *rest])
    return " ".join(["does not", _without_s(verb), *rest]) if ends_in_s(verb) else None


def denied(clause: str) -> str:
    """For a clause whose subject is not known."""
    words = clause.split(" ")
    verbs = [place for place, word in enumerate(words) if place and word in AUXILIARIES]
    verbs = verbs or [place for place, word in enumerate(words) if place and is_verb(word)]
    is_simple = not {"and", "or", "all", "every", "some", "no", "nobody", "somebody", "who"} & {*words}
    if len(verbs) != 1 or not is_simple:
        return f"it is not so that {clause}"
    subject, predicate = " ".join(words[: verbs[0]]), " ".join(words[verbs[0] :])
    return f"{subject} {denied_predicate(predicate) or f'do not {predicate}'}"


def after_they(predicate: str) -> str:
    """Of "is playing", "are playing"."""
    verb, space, rest = predicate.partition(" ")
    if verb == "is" and (one := re.fullmatch(r"(not )?an? ([\w ]+)", rest)) and " or " not in rest:
        rest = f"{one[1] or ''}{plural(one[2])}"
    return (
        {"is": "are", "has": "have", "was": "were", "does": "do"}.get(verb, _without_s(verb)) + space + rest
    )
