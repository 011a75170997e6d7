"""Decides claims about a tiny ruleset in this process, which spares a test the start of a worker."""

import json
from dataclasses import replace

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from cardproof.prove.kernel.evidence import to_json
from cardproof.prove.kernel.judge import Judge
from cardproof.prove.results import Method
from support.rulesets import write_rules

# Tiny games need far less searching than real ones.
TINY_EFFORT = 0.02
# An exhaustive search would settle a tiny game at once, and leave the other methods untested.
UNEXHAUSTIVE = frozenset(Method) - {Method.EXHAUSTIVE}


def program_with(folder, rules, *claims):
    setup = configure(load(write_rules(folder, rules)))
    return lower(setup, [claim_from_text(setup.ruleset, text) for text in claims])


def judge_of(program, evidence):
    return Judge(program, json.dumps(to_json(evidence)))


def results_for(ruleset, *claims, players=None, options=None, methods=UNEXHAUSTIVE, **settings):
    """`settings` are those of a `Job`."""
    jobs = plan_jobs(ruleset, players, options or {}, claims, False)
    return [result for job in jobs for result in decide(replace(job, methods=methods, **settings)).results]


def tiny_results(folder, rules, *claims, effort=TINY_EFFORT, **settings):
    return results_for(load(write_rules(folder, rules)), *claims, effort=effort, **settings)


def tiny_verdicts(folder, rules, *claims, **settings):
    return [result.verdict for result in tiny_results(folder, rules, *claims, **settings)]


DRAWING = """
var n: number = 0
action draw(p):
    move top of stock to hand[p]
    n += 1
action wait(p):
    n += 0
main:
    shuffle stock
    while count(stock) > 0:
        0 chooses draw
    win 0
"""

_PLANTED = """
import os, signal, time
from cardproof.prove import decide as module

def decide(job, report, sound=module.decide):
    def watch(progress):
        report(progress)
        if progress.gauge == {gauge} and progress.allowed > 0:
            {fault}
    return sound(job, watch)

module.decide = decide
"""


def plant_in_workers(folder, fault, gauge):
    """A folder that, on the module path, makes a worker run `fault` as it turns to that gauge."""
    (planted := folder / "planted").mkdir()
    (planted / "sitecustomize.py").write_text(_PLANTED.format(fault=fault, gauge=gauge))
    return planted
