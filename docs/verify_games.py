"""Finds evidence for every bundled game and variant, so that their rulebooks have verdicts."""

from collections import Counter

from cardproof.prove.verify import verify
from cardproof.publish.pages import bundled_rulesets

if __name__ == "__main__":
    for ruleset in bundled_rulesets():
        verdicts = Counter(result.verdict for result in verify(ruleset).results)
        print(
            f"{ruleset.title}: {', '.join(f'{n} {verdict}' for verdict, n in verdicts.items())}", flush=True
        )
