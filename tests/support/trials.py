"""Sets the verifier against an exhaustive search, on generated games.

python -m support.trials FIRST_SEED CLAIMS     (from tests/; prints running totals)
"""

import random
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from itertools import count
from pathlib import Path

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.decide import decide
from cardproof.prove.jobs import Job
from cardproof.syntax.diagnostics import CardproofError, Code
from support.exhaustive import TooLarge, survey
from support.random_games import random_claims, random_game, random_measures
from support.rulesets import write_rules

# With little effort, play misses the games that refute a claim, and the provers are set on a false one.
EFFORTS = (0.0005, 0.002, 0.02)


def trial(seed, folder, timeout=60):
    """Counts each verdict, and "rulesets". A wrong verdict fails. Rules too large to survey count nothing."""
    chance = random.Random(seed)
    rules, measures = random_game(chance), random_measures(chance, 4)
    try:
        setup = configure(load(write_rules(folder, rules)))
        _, rough = _surveyed(setup, [measure.replace("#", "max") for measure in measures])
        claims, truth = _surveyed(setup, random_claims(chance, measures, rough.readings[:4]))
    except TooLarge:
        return Counter()
    except CardproofError as problem:
        # Some lists cannot be sorted or picked from, and some claims never have a value.
        assert problem.diagnostics[0].code in (Code.MISPLACED, Code.RULE_FAILED), f"{problem}\n{rules}"
        return Counter()
    job = Job(setup.ruleset, setup.options, claims, watch_rules=seed % 4 == 0, effort=chance.choice(EFFORTS))
    outcome = decide(replace(job, timeout=timeout))
    results = outcome.results
    used = {gauge.span for gauge, seen in zip(truth.program.gauges, truth.readings, strict=True) if seen}
    for span, idle in outcome.rules.items():
        assert not (idle and idle.proved_unreachable and span in used), f"seed {seed}: {idle}\n{rules}"
    for gauge, (claim, result) in enumerate(zip(claims, results, strict=True)):
        assert is_right(result, truth, gauge, claim), f"seed {seed}: {result}\n{rules}"
    return Counter(["rulesets", *(result.verdict for result in results)])


def _surveyed(setup, texts):
    claims = tuple(claim_from_text(setup.ruleset, text) for text in texts)
    return claims, survey(lower(setup, claims, watch_rules=True))


def is_right(result, truth, gauge, claim):
    if result.verdict not in ("unknown", "proved" if truth.is_true(gauge, claim) else "refuted"):
        return False
    if any("it is proved that no game" in warning for warning in result.warnings):
        return not truth.readings[gauge]
    if claim.assertion.form not in ("max", "min"):
        return True
    real = truth.extreme(gauge, claim.assertion.form)
    if real is None:
        return result.value is None
    low, high = (real if end is None else end for end in (result.low, result.high))
    return low <= real <= high and result.value in (None, real)


def main(first_seed, claims):
    totals = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in count(first_seed):
            try:
                totals += trial(seed, Path(folder), timeout=4)
            except Exception as problem:
                totals["failures"] += 1
                print(f"FAILED seed {seed}: {problem!r}".replace("\\n", "\n"))
            print(f"to seed {seed}: {dict(totals)}", flush=True)
            if totals["proved"] + totals["refuted"] + totals["unknown"] >= claims:
                return totals["failures"]


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
