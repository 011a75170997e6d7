"""One game of each ruleset, kept as text. After a change that is meant, run with CARDPROOF_UPDATE=1."""

import json
import os
from pathlib import Path

import pytest

from support.command import cardproof
from support.shipped import GAMES

DECISIONS_KEPT = 80


def playthrough(name, saved):
    game = cardproof("run", name, "--seed", 1, "--save", saved, "--json").json
    shuffles, decisions = json.loads(saved.read_text(encoding="utf-8"))["shuffles"], game["decisions"]
    lines = [f"first shuffle: {shuffles[0]}"]
    for decision in decisions[:DECISIONS_KEPT]:
        lines.append(f"{decision['player']} {decision['chosen']:<14} of {', '.join(decision['legal'])}")
    lines.append(f"{game['status']} after {len(decisions)} decisions and {len(shuffles)} shuffles")
    lines.append(f"winners {game['winners']}, scores {game['scores']}")
    lines += [f"{step}: {count}" for step, count in sorted(game["times"].items()) if count]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", GAMES)
def test_a_seeded_game_takes_its_recorded_course(name, tmp_path):
    golden, text = Path(__file__).parent / "golden" / f"{name}.txt", playthrough(name, tmp_path / "game.json")
    if os.environ.get("CARDPROOF_UPDATE"):
        golden.write_text(text, encoding="utf-8")
    assert golden.exists(), "record it with CARDPROOF_UPDATE=1"
    assert text == golden.read_text(encoding="utf-8")
