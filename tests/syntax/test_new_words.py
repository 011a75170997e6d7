"""A word that the language has gained since its first release is still a name, wherever a name can stand."""

import random
import re

import pytest

from cardproof.syntax import tree
from cardproof.syntax.files import source_of
from cardproof.syntax.parser import parse_file
from support.command import LONG
from support.random_games import random_draft

WORDS = ("together", "random", "blind", "split", "seen", "tell", "turn", "face", "chance", "is")
# Of a generated game: variables of each type, zones, a def, parameters, steps, an action, a kind, members.
NAMES = ("n", "lead", "shown", "mark", "stock", "hand", "worth", "card", "who", "tidy", "note", "play")
NAMES += ("other", "side", "us", "goal", "fast", "manners", "plain", "tiny", "x1", "kept")


def shape(text):
    file = parse_file(source_of("renamed.cards", text))
    return [type(node) for declaration in file.declarations for node in tree.descendants(declaration)]


@pytest.mark.parametrize("word", WORDS)
def test_renaming_anything_to_a_new_word_changes_nothing(word):
    for seed in range(40 if LONG else 2):
        draft = random_draft(random.Random(f"{word} {seed}"), features=())
        for text in draft.claiming([{0, 1}] * len(draft.measures)).values():
            # All at once: the parser does not mind that they now share a name.
            assert shape(re.sub(rf"\b(?:{'|'.join(NAMES)})\b", word, text)) == shape(text)
