"""Reasons, and how they are strung into sentences."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cardproof.ir.expr import Expr
from cardproof.wording import english, nouns

_MOST_SENTENCES, _MOST_BEHIND = 3, 4
# In characters. A longer clause is no help as a reason; one over the second is not repeated to explain it.
_LONGEST_BEHIND, _LONGEST_REPEATED = 110, 45


@dataclass(frozen=True)
class Reason:
    """A clause that is true, the terms that it is about, and what makes it so.

    `scene` has the terms of a clause that only says why a moment or an item counts.
    """

    text: str
    terms: tuple[Expr, ...] = ()
    because: tuple[Reason, ...] = ()
    scene: tuple[Expr, ...] = ()

    @property
    def is_settled_by_the_table(self) -> bool:
        return bool(self.terms) and all(term.is_const for term in self.terms)

    def of_an_item(self) -> Reason:
        """Of one card or seat much is constant, but not because of the table."""
        return replace(self, terms=tuple(term for term in self.terms if not term.is_const))

    @property
    def behind(self) -> list[Reason]:
        """All of them or none, since some alone would mislead."""
        are_short = all(len(reason.text) <= _LONGEST_BEHIND for reason in self.because)
        return list(self.because) if are_short and len(self.because) <= _MOST_BEHIND else []


def clause(reasons: Sequence[Reason]) -> str:
    """Without what lies behind them."""
    texts = list(dict.fromkeys(nouns.plain(reason.text) for reason in reasons))
    if len(texts) > 1 and any("," in text or " and " in text for text in texts):
        return f"{'; '.join(texts[:-1])}; and {texts[-1]}"
    subject = re.match(r"(seat \d+|the group [^a-z]+?) (?=[a-z])", texts[0])
    if subject and all(text.startswith(subject[0]) for text in texts):
        return subject[0] + english.listed(text.removeprefix(subject[0]) for text in texts)
    return english.listed(texts)


def sentences(lead: str, reasons: Sequence[Reason]) -> str:
    """The reasons after the `lead`, and then what lies behind them."""
    explained = [reason for reason in reasons if reason.behind]
    if len(explained) == 1:
        others = [reason for reason in reasons if reason is not explained[0]]
        said, waiting = (
            [f"{lead}{clause([*others, *explained])}: {clause(explained[0].behind)}"],
            explained[0].behind,
        )
    else:
        said, waiting = [f"{lead}{clause(reasons)}"], list(reasons)
    waiting = [reason for reason in waiting if reason.behind]
    while 0 < len(waiting) <= _MOST_SENTENCES - len(said):
        reason = waiting.pop(0)
        if len(reason.text) <= _LONGEST_REPEATED and not said[-1].endswith(f": {clause([reason])}"):
            said.append(f"{clause([reason])}: {clause(reason.behind)}")
        else:
            said.append(f"here {clause(reason.behind)}")
    return " ".join(map(english.sentence, dict.fromkeys(said)))
