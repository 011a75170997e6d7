"""How two rulesets differ: in their rules, in play and in their verdicts."""
