"""Each wrong ruleset in mistakes/ lies beside the message it must give.

After changing a message on purpose, run with CARDPROOF_UPDATE=1 and read the difference.
"""

import os
from pathlib import Path

import pytest

from cardproof.check.loader import load
from cardproof.ir.validate import validate
from cardproof.syntax.diagnostics import CardproofError

FOLDER = Path(__file__).parent / "mistakes"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.cards")), ids=lambda path: path.stem)
def test_a_mistake_gets_its_place_its_cause_and_a_hint(path, monkeypatch):
    monkeypatch.chdir(FOLDER)
    with pytest.raises(CardproofError) as caught:
        validate(load(path.name))
    message, snapshot = f"{caught.value}\n", path.with_suffix(".txt")
    if os.environ.get("CARDPROOF_UPDATE"):
        snapshot.write_text(message, encoding="utf-8")
    assert message == snapshot.read_text(encoding="utf-8")
    for problem in caught.value.diagnostics:
        assert problem.span.source.name == path.name
        assert problem.hint


def test_the_game_they_are_made_in_is_sound():
    ruleset = load(FOLDER / "lib" / "base.cards")
    validate(ruleset)
    assert ruleset.title == "Base"
