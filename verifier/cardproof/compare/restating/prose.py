"""What a restated claim keeps of its prose. In doubt it keeps none, and a rulebook then words the claim."""

import re
from collections.abc import Collection, Iterator

from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
_FIGURE = re.compile(rf"\{{[^{{}}]*\}}|(?<![\w-])(?:-?\d+(?:,\d{{3}})*|{'|'.join(_NUMBER_WORDS)})\b", re.I)
# What follows one of these is a reason or a consequence, which no verdict vouches for.
_AFTERTHOUGHT = re.compile(r"[.!?]\s+(?=[A-Z])|,? because\b|, (?:since|so|which|unlike|just as|as)\b")
# With one of these, a sentence says more than its figure does.
_SAYS_MORE = re.compile(
    r"[,:;()%/]|\b(?:all|whole|every|full|only|just|even|still|and|but|or|when|if|with|by|like|same|as)\b",
    re.I,
)
# A sentence in another language, or of another shape, cannot be told to be about a greatest or least value.
_ABOUT_AN_EXTREME = re.compile(r"\b(?:\w{2,}est|most|least|worst|(?:more|less|fewer) than)\b", re.I)
_ABOUT_ODDS = re.compile(
    r"\d|\{|%|\b(?:chances?|odds|(?:un)?likely|often|rare|rarely|seldom|usually|never|always|certain|half|"
    r"third|quarter|fifth|times?|once|per ?cent|probab\w+|one \w+ in|one in|out of)\b",
    re.I,
)
# A smaller number is in too many sentences for a mention to mean anything.
_TELLING_FIGURE = 2


def statement(claim: tree.Claim) -> str | None:
    """The sentence itself, as it is written in a ruleset, without the reasons and remarks that follow it."""
    if claim.doc.prose is None:
        return None
    text = ""
    for part in claim.doc.prose.parts:
        if not isinstance(part, str):
            text += f"{{{' '.join(part.span.text.split())}}}"
            continue
        plain, *rest = _AFTERTHOUGHT.split(part.replace("{", "{{").replace("}", "}}"), maxsplit=1)
        text += plain
        if rest:
            return f"{text}."
    return text


def with_figure(claim: tree.Claim, old: Collection[int], new: str) -> str | None:
    """For a `max` or `min`: a plain sentence about just the `old` figure, with the `new` in its place."""
    assert claim.assertion and claim.assertion.expected
    text = statement(claim) or ""
    figures = [*_FIGURE.finditer(text)]
    if len(figures) != 1:
        return None
    found, stated = figures[0][0].lower(), " ".join(claim.assertion.expected.span.text.split())
    before, after = text[: figures[0].start()], text[figures[0].end() :]
    spelt = {spelling for figure in old for spelling in _spellings(figure)} if len(old) == 1 else set()
    is_the_figure = found in spelt or stated.lower() in (_unbraced(found), f"({_unbraced(found)})")
    rest = f"{before} {after}"
    if not is_the_figure or _SAYS_MORE.search(rest) or not _ABOUT_AN_EXTREME.search(rest):
        return None
    if (new == "1") != (set(old) == {1}) and after.strip(". "):
        # The noun that follows would be in the wrong number.
        return None
    return before + (new if re.fullmatch(r"-?\d+", new) else f"{{{new}}}") + after


def of_event(claim: tree.Claim) -> str | None:
    """For a `chance`: a sentence that names the event, and says nothing of how likely it is."""
    text = statement(claim)
    return None if text is None or _ABOUT_ODDS.search(text) else text


def mentions(ruleset: Ruleset, figures: Collection[str]) -> Iterator[tuple[str, Span]]:
    """Where the prose of the rules has one of the figures. That of claims is looked after by verdicts."""
    wanted = [figure for figure in figures if len(figure) >= _TELLING_FIGURE]
    rules = (*ruleset.values.values(), *ruleset.steps.values(), *ruleset.duties.values(), *ruleset.hooks)
    docs = [*(file.doc for file in ruleset.files), *(rule.doc for rule in rules)]
    for prose in (prose for doc in docs for prose in (doc.prose, *doc.readings) if prose):
        numbers = {n for part in prose.parts if isinstance(part, str) for n in re.findall(r"-?\d+", part)}
        yield from ((figure, prose.span) for figure in wanted if figure in numbers)


def _unbraced(text: str) -> str:
    return text.removeprefix("{").removesuffix("}")


def _spellings(figure: int) -> list[str]:
    words = [_NUMBER_WORDS[figure]] if 0 <= figure < len(_NUMBER_WORDS) else []
    return [str(figure), f"{figure:,}", *words]
