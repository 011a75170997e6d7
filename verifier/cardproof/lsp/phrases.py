"""Explains the words of the language that are no names, where they stand as such."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cardproof.lsp.analysis import Analysis
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

# By the word that they start with.
_PHRASES = {
    "best": "best x in LIST where C by KEY\n\nThe item with the highest key; of equals, the first.",
    "first": "first x in LIST where C\n\nThe first item that meets the condition.",
    "random": "random x in LIST where C\n\nOne item, each as likely as any other. Nobody sees which.",
    "split": "split g in M to N of CARDS where C by KEY\n\n"
    "The groups, with no card in two, whose keys have the greatest total.",
    "top": "top N of PILE\n\nA list of so many cards, from the top.",
    "blind": "blind x in CARDS\n\nTaken unseen: from a pile by its place, and from anything else at random.",
    "together": "together p in LIST: p chooses ACTION\n\nAll choose in secret, and then the actions run.",
    "turn": "turn CARDS face up, or down\n\nEveryone sees a card that is face up, wherever it lies.",
    "tell": "tell VALUE to p\n\nThe rules say this on purpose: to everyone, unless a player is named.",
    "yields": "yields to DUTY\n\nThat duty may override this one, on purpose. It changes no order.",
    "overrides": "overrides DUTY\n\nThis duty may override that one, on purpose. It changes no order.",
    "just": "just in case\n\nThis duty may never remove a move, and needs no warning of that.",
    "dealt": "dealt ZONE = CARDS\n\nThe next shuffle falls so that these are the first cards to come there.",
    "seen": "seen by PLAYERS\n\nWho can see it. This may depend on public variables and the sizes of zones.",
}
_OPENED_BY_A_WORD = (
    tree.Pick | tree.Random | tree.Split | tree.Top | tree.Together | tree.Remark | tree.ScriptedDeal
)
_OF_SIGHT = tree.Turn | tree.Tell | tree.SeenBy
_GROUPS = "N of CARDS, M to N of CARDS\n\nEvery group of so many different cards, each a list in pack order."
_WORDING = 'wording NAME "words"\n\nWhat logs, reports and rulebooks say in place of the name.'
_LEFT_OPEN = "_\n\nAny argument that the player could choose."
PARAMETER_TYPES = {
    "cards": "cards\n\nAny list of cards. A zone given as `cards` can be read, not changed.",
    "zone": "zone\n\nA zone itself, which cards can be moved to and from.",
    "pile": "pile\n\nA zone with an order, which can also be shuffled, dealt from and read from the top.",
}
_PARTS = {
    "rank": "rank\n\nThe card's rank.",
    "suit": "suit?\n\nThe card's suit; none if it has none, like a joker.",
    "order": "number\n\nThe place of the card's rank in its pack, from 1 for the lowest.",
    "face_up": "bool\n\nWhether the card has been turned face up.",
}


class Explanation(NamedTuple):
    span: Span
    text: str


def explanation_at(analysis: Analysis, offset: int) -> Explanation | None:
    found = (each for node in analysis.nodes_at(offset) for each in _explanations(analysis, node))
    return next((each for each in found if each.span.start <= offset <= each.span.end), None)


def _explanations(analysis: Analysis, node: tree.Node) -> Iterator[Explanation]:
    source, start = node.span.source, node.span.start
    is_blind = isinstance(node, tree.Parameter) and node.is_blind
    if is_blind or isinstance(node, _OPENED_BY_A_WORD | _OF_SIGHT):
        word = re.split(r"\W", node.span.text, maxsplit=1)[0]
        yield Explanation(Span(source, start, start + len(word)), _PHRASES[word])
    match node:
        case tree.Wording():
            word_at = source.text.index("wording", start)
            yield Explanation(Span(source, word_at, word_at + len("wording")), _WORDING)
        case tree.Groups(count=count, cards=cards) | tree.Parameter(count=count, source=cards) if (
            count and cards
        ):
            sign = source.text.index("of", count.span.end)
            yield Explanation(Span(source, sign, sign + len("of")), _GROUPS)
        case tree.Parameter(type=tree.TypeName(name=name)) if name.text in PARAMETER_TYPES:
            yield Explanation(name.span, PARAMETER_TYPES[name.text])
        case tree.Attribute(name=name) if name.text in _PARTS:
            yield Explanation(name.span, f"{name.text}: {_PARTS[name.text]}")
        case tree.Name() if analysis.ruleset and node in analysis.ruleset.left_open:
            yield Explanation(node.span, _LEFT_OPEN)
