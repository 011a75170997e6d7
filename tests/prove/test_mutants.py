"""Small changes to the five main games: no claim is proved that a played game violates.

Random play would refute such a claim before any prover saw it. So the kernel is also handed the proofs
of the unchanged game, which are as near to right as a wrong proof can be.
"""

import random
import re
from dataclasses import replace
from functools import cache
from itertools import islice

import pytest

from cardproof.check.loader import claim_from_text, load
from cardproof.engine.stepping.state import GameState, play
from cardproof.ir import graph
from cardproof.ir.configure import applies, configure, table_sizes
from cardproof.ir.lower import lower
from cardproof.prove.claims import property_for
from cardproof.prove.decide import decide
from cardproof.prove.jobs import Job
from cardproof.prove.kernel.evidence import Evidence, from_json
from cardproof.syntax.diagnostics import CardproofError
from support.command import ROOT, long_test
from support.deciding import UNEXHAUSTIVE, judge_of
from support.rulesets import write_rules

MATCHES = "card.suit == upcard.suit or card.rank == upcard.rank or red_nine(card)"
# For each game, some true claims, and changes of which each breaks one of them.
MUTANTS = {
    "war": (
        ("whole_pack_dealt", "after battle: count(pot) == 0"),
        [
            ("deal share from", "deal share - 1 from"),
            ("all of pot under hand[taker]", "all of stock under hand[taker]"),
        ],
    ),
    "kings": (
        ("after dealing where not reigning: all(count(hand[p]) == 9 for p in contenders)",),
        [("deal 9 from", "deal 8 from"), ("deal 9 from stock to hand[p]", "deal 9 from stock to taken[p]")],
    ),
    "linger-longer": (
        ("largest_hand", "full_deal"),
        [("deal hand_size from", "deal hand_size + 1 from"), ("stock to hand[p]", "stock to taken[p]")],
    ),
    "rote-neun": (
        ("opening_stock", f"before play(p, card) where count(discards) > 0 and not has_laid: {MATCHES}"),
        [
            ("deal hand_size from", "deal hand_size - 1 from"),
            ("move top of stock to discards", "move top of stock under stock"),
            (f"must: {MATCHES}", "must: true"),
        ],
    ),
    "thousand": (
        ("equal_hands", "bids_up_to_400"),
        [
            ("repeat 2:", "repeat 3:"),
            ("move card to table", "move card to hand[left(p)]"),
            ("must: n <= 120 + marriages_held(p)", "must: true"),
        ],
    ),
}


def source(game):
    return (ROOT / "rules" / f"{game}.cards").read_text(encoding="utf-8")


def job_for(ruleset, texts):
    setup = configure(ruleset, min(table_sizes(ruleset)))
    claims = tuple(claim_from_text(ruleset, text) for text in texts)
    return Job(ruleset, setup.options, claims, effort=0.2, methods=UNEXHAUSTIVE)


def program_of(job):
    return lower(configure(job.ruleset, options=job.options), job.claims)


@cache
def proofs_of(game, texts):
    """The names of the claims that are proved, and the evidence in stored form."""
    job, reports = job_for(load(game), texts), []
    results = decide(job, reports.append).results
    return tuple(result.claim for result in results if result.verdict == "proved"), reports[-1].evidence


def violated_in_play(program, properties, games=20, pauses=600):
    """Odd games favour the first move on offer, so that long runs of one move are tried too."""
    violated = set()
    for seed in range(games):
        chance = random.Random(seed)
        state = GameState(program)
        machine = state.machine

        def choose(_state, moves, chance=chance, is_stubborn=seed % 2):
            return moves[0] if is_stubborn and chance.random() < 0.95 else chance.choice(moves)

        for _ in islice(
            play(state, lambda pile, chance=chance: chance.sample(pile, len(pile)), choose), pauses
        ):
            pass
        for q in properties:
            seen = machine.highs[q.gauge] if q.upward else -machine.lows[q.gauge]
            if q.form in ("max", "min"):
                violated |= {q} if q.expected is not None and seen > q.sign * q.expected else set()
            elif q.form not in ("possible", "ends") and seen >= 0:
                violated.add(q)
    return violated


def check_mutant(folder, game, rules, texts):
    """Returns how many claims a played game violates, and how many old proofs of them were turned down."""
    job = job_for(load(write_rules(folder, rules, game)), texts)
    program = program_of(job)
    properties = [property_for(gauge, claim, program.setup) for gauge, claim in enumerate(job.claims)]
    violated = violated_in_play(program, properties)
    if not violated:
        return 0, 0
    fresh = decide(replace(job, claims=tuple(job.claims[q.gauge] for q in violated), timeout=20))
    assert "proved" not in {result.verdict for result in fresh.results}

    proved, evidence = proofs_of(game, texts)
    if graph.heads(program) != graph.heads(program_of(job_for(load(game), texts))):
        return len(violated), 0
    judge = judge_of(program, Evidence(from_json(evidence, program).lemmas))
    for prop in violated:
        finding = judge.examine(prop)
        assert finding.reach > (-1 if prop.expected is None else prop.sign * prop.expected)
    return len(violated), sum(job.claims[q.gauge].name.text in proved for q in violated)


@pytest.mark.parametrize("game", MUTANTS)
def test_chosen_mutants(tmp_path, game):
    texts, changes = MUTANTS[game]
    assert proofs_of(game, texts)[0] == texts
    counts = []
    for old, new in changes:
        assert source(game).count(old) == 1, old
        counts.append(check_mutant(tmp_path, game, source(game).replace(old, new), texts))
    assert all(violated for violated, _ in counts), counts
    assert any(turned_down for _, turned_down in counts), counts


def every_mutant(rules):
    """Each number one higher and one lower, each line of a duty dropped, and each zone swapped."""
    blanked = re.sub(r'""".*?"""|#[^\n]*', lambda found: " " * len(found[0]), rules, flags=re.S)
    zones = re.findall(r"^zone (\w+):", blanked, flags=re.M)
    for block in re.finditer(r"^(step|action|duty|def|main)\b.*\n(( .*)?\n)*", blanked, flags=re.M):
        for found in re.finditer(r"\b(must|if able): .*|\b\w+\b", block[0]):
            word, start, end = found[0], block.start() + found.start(), block.start() + found.end()
            if word.isdigit():
                changes = [int(word) + 1, f"({word} - 1)"]
            elif word in zones:
                changes = [zones[zones.index(word) - 1] if len(zones) > 1 else "hand[0]"]
            else:
                changes = ["must: true"] * bool(found[1])
            yield from (f"{rules[:start]}{change}{rules[end:]}" for change in changes)


@long_test
@pytest.mark.parametrize("game", MUTANTS)
def test_generated_mutants(tmp_path, game):
    setup = configure(load(game), min(table_sizes(load(game))))
    claims = setup.ruleset.claims.items()
    texts = tuple(name for name, claim in claims if applies(claim, setup) and claim.expectation == "true")
    counts = []
    for rules in every_mutant(source(game)):
        try:
            counts.append(check_mutant(tmp_path, game, rules, texts))
        except CardproofError:
            continue
    violated, turned_down = map(sum, zip(*counts, strict=True))
    print(f"{game}: {len(counts)} mutants, {violated} claims violated, {turned_down} old proofs turned down")
    assert violated and turned_down
