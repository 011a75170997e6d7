"""How the time of `check` grows with the size of a ruleset, and how long the worst refusals take.

Run it as `python tests/benchmarks/checking.py`. Times are CPU seconds, without the start of Python.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from cardproof.check.loader import load
from cardproof.ir.configure import applies, configure
from cardproof.ir.lower import lower
from cardproof.ir.validate import validate
from cardproof.syntax.diagnostics import CardproofError
from support.outsized import ENDLESS, PAST_A_LIMIT, repeated
from support.rulesets import write_rules


def seconds_to_check(folder, rules):
    path, start = write_rules(folder, rules), time.process_time()
    validate(load(path))
    return time.process_time() - start


def seconds_at_one_table(folder, rules):
    """`check` tries fewer tables of a large ruleset, so this is what compares like with like."""
    path, start = write_rules(folder, rules), time.process_time()
    setup = configure(load(path))
    lower(setup, [claim for claim in setup.ruleset.claims.values() if applies(claim, setup)])
    return time.process_time() - start


def seconds_to_refuse(folder, rules):
    start = time.process_time()
    with contextlib.suppress(CardproofError):
        seconds_to_check(folder, rules)
    return time.process_time() - start


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for copies in (1, 3, 10):
            rules = repeated("thousand", copies)
            # The second text differs, so that it is parsed afresh.
            whole, one = seconds_to_check(folder, rules), seconds_at_one_table(folder, rules + "\n")
            print(
                f"Thousand x {copies:2}: {len(rules):7,} characters, {whole:5.2f} s, one table {one:5.2f} s"
            )
        past = {name: rules for name, (rules, _) in PAST_A_LIMIT.items()}
        for title, rulesets in (("past a limit", past), ("made to hang", ENDLESS)):
            seconds, slowest = max(
                (seconds_to_refuse(folder, rules), name) for name, rules in rulesets.items()
            )
            print(f"slowest of {len(rulesets)} rulesets {title}: {seconds:.2f} s ({slowest})")


if __name__ == "__main__":
    main()
