"""The searches for one claim, laid out so that a test can run any one of them."""

from cardproof.check.loader import claim_from_text, load
from cardproof.ir.configure import configure
from cardproof.ir.lower import lower
from cardproof.prove.claims import property_for
from cardproof.prove.kernel.abstraction.model import Model
from cardproof.prove.kernel.evidence import Evidence
from cardproof.prove.search.context import Context
from cardproof.prove.search.exact.induction import ExactSearches
from cardproof.prove.search.ledger import Ledger
from cardproof.prove.search.proof_searches import ProofSearches
from support.deciding import judge_of
from support.rulesets import write_rules


class SearchBench:
    def __init__(self, folder, rules, text, pauses=1_500):
        ruleset = load(write_rules(folder, rules))
        setup, claim = configure(ruleset), claim_from_text(ruleset, text)
        self.program, self.evidence = lower(setup, [claim]), Evidence()
        self.prop, ledger = property_for(0, claim, setup), Ledger(self.program, self.evidence)
        self.context = Context(Model(self.program), self.evidence.lemmas)
        self.context.samples.extend_to(pauses)
        self.proofs = ProofSearches(self.context, ledger, 1, False)
        self.exact = ExactSearches(self.context, ledger, self.proofs, True)

    def is_proved(self):
        judge = judge_of(self.program, self.evidence)
        assert len(judge.lemmas) == len(self.evidence.lemmas)
        finding = judge.examine(self.prop)
        return self.prop.verdict(finding.seen, finding.reach) == "proved"
