"""Decides claims about a tiny ruleset in this process, which spares a test the start of a worker."""

from dataclasses import replace

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.decide import decide
from cardproof.prove.jobs import plan_jobs
from support.rulesets import write_rules

# Tiny games need far less searching than real ones.
TINY_EFFORT = 0.02


def program_with(folder, rules, *claims):
    setup = configure(load(write_rules(folder, rules)))
    return lower(setup, [claim_from_text(setup.ruleset, text) for text in claims])


def results_for(ruleset, *claims, players=None, options=None, **settings):
    """`settings` are those of a `Job`."""
    jobs = plan_jobs(ruleset, players, options or {}, claims, False)
    return [result for job in jobs for result in decide(replace(job, **settings)).results]


def tiny_results(folder, rules, *claims, effort=TINY_EFFORT, **settings):
    return results_for(load(write_rules(folder, rules)), *claims, effort=effort, **settings)


def tiny_verdicts(folder, rules, *claims, **settings):
    return [result.verdict for result in tiny_results(folder, rules, *claims, **settings)]
