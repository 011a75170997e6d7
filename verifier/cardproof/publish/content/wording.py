"""Prose with its numbers worked out for every number of players, and names as headings."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from cardproof.ir.configure import render
from cardproof.ir.setup import Setup
from cardproof.publish.content.rulebook import Aside, Run, Varying, Words
from cardproof.publish.content.tables import Tables
from cardproof.syntax import tree
from cardproof.wording import english

T = TypeVar("T", bound=Hashable)

_CLAUSE_END = re.compile(r"[.,;:!?](?=\s|$)|\n\n")
_SENTENCE_END = re.compile(r"[.!?](?=\s+[^\sa-z])|[。！？]")
_QUOTED_NAME = re.compile(r"`(\w+)`")
_PLACE = re.compile(r" (?:at |in |\()\S+\.cards(?::\d+)+\)?")
_SPELT = dict(enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1))


def heading(name: str) -> str:
    return english.capitalised(name.replace("_", " ").strip() or name)


def slug(text: str) -> str:
    """Fit for an anchor or a file name, in any script."""
    return "-".join("".join(c if c.isalnum() else " " for c in text).lower().split())


def counts(sizes: Iterable[int]) -> str:
    """`3`, `3 or 4`, `2 to 5`."""
    ordered = sorted(set(sizes))
    is_run = len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1
    return f"{ordered[0]} to {ordered[-1]}" if is_run else english.listed(ordered, "or")


def players(sizes: Iterable[int]) -> str:
    written = counts(sizes)
    return f"{written} player" if written == "1" else f"{written} players"


def spelt_counts(sizes: Iterable[int]) -> str:
    """In words, for numbers of players that stand beside other numbers."""
    return re.sub(r"\d+", lambda digits: _SPELT.get(int(digits[0]), digits[0]), counts(sizes))


def table_sizes(sizes: Sequence[int]) -> str:
    return f"{players(sizes)}, usually {sizes[0]}" if len(sizes) > 1 else players(sizes)


def by_table(found: dict[str, list[int]]) -> str:
    """`5 for three players, 7 for four or five`."""
    first, *rest = (f"{value} for {spelt_counts(sizes)}" for value, sizes in found.items())
    noun = "player" if next(iter(found.values())) == [1] else "players"
    return ", ".join([f"{first} {noun}", *rest])


def cases(setups: Sequence[Setup], value: Callable[[Setup], T]) -> dict[T, list[int]]:
    """Each value with the numbers of players that have it, that of the first setup first."""
    found: dict[T, list[int]] = {}
    for setup in setups:
        found.setdefault(value(setup), []).append(setup.players)
    return found


def words(prose: tree.Prose | None, setups: Sequence[Setup], tables: Tables | None = None) -> Words:
    """As it reads for the first setup. The other cases of a number follow at the end of its clause."""
    runs: list[Run] = []
    # An aside that waits for the end of the clause, and the place just after its number.
    waiting: tuple[int, Aside] | None = None
    is_crowded = False
    for part in prose.parts if prose else ():
        if isinstance(part, tree.Expression):
            found = _values(part, setups)
            usual, aside = varying(found)
            texts = tables.of_expression(part) if tables else ()
            runs.append(Varying(usual, texts) if aside or texts else usual)
            if waiting:
                # With a second number in the clause, each aside stays beside its own.
                runs.insert(*waiting)
                waiting, is_crowded = None, True
            if aside and is_crowded:
                runs.append(aside)
            elif aside:
                waiting = len(runs), aside
        elif end := _CLAUSE_END.search(part):
            runs += [part[: end.start()], *(waiting[1:] if waiting else ()), part[end.start() :]]
            waiting, is_crowded = None, False
        else:
            runs.append(part)
    return _paragraphs([*runs, *(waiting[1:] if waiting else ())])


def varying(found: dict[str, list[int]]) -> tuple[str, Aside | None]:
    """The first value, and an aside with the rest if there are any."""
    usual, *others = found
    return usual, Aside(by_table({value: found[value] for value in others})) if others else None


def _values(expression: tree.Expression, setups: Sequence[Setup]) -> dict[str, list[int]]:
    alone = tree.Prose(expression.span, (expression,))
    return cases(setups, lambda setup: render(alone, setup))


def _paragraphs(runs: Iterable[Run]) -> Words:
    paragraphs: list[list[Run]] = [[]]
    for run in runs:
        if not isinstance(run, str):
            paragraphs[-1].append(run)
            continue
        first, *rest = run.split("\n\n")
        paragraphs[-1].append(first)
        paragraphs += [[text] for text in rest]
    return tuple(tuple(filter(None, paragraph)) for paragraph in paragraphs if any(paragraph))


def opening(said: Words, least: int) -> Words:
    """Its first paragraph, up to the first end of a sentence that has `least` characters before it."""
    runs: list[Run] = []
    for run in said[0]:
        missing = max(0, least - len(as_text((tuple(runs),))))
        if isinstance(run, str) and (end := _SENTENCE_END.search(run, missing)):
            return ((*runs, run[: end.end()]),)
        runs.append(run)
    return (tuple(runs),)


def for_a_reader(message: str) -> str:
    """A message of the verifier, with its names in words, and without its sentences that quote a program."""
    worded = _QUOTED_NAME.sub(lambda name: f"“{english.spaced(name[1])}”", _PLACE.sub("", message))
    return " ".join(sentence for sentence in re.split(r"(?<=\.) (?=[A-Z])", worded) if "`" not in sentence)


def as_text(said: Words) -> str:
    return "\n\n".join("".join(map(_text, paragraph)) for paragraph in said)


def _text(run: Run) -> str:
    return run if isinstance(run, str) else f" ({run.text})" if isinstance(run, Aside) else run.text
