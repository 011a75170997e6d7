"""What each seat gets from a finished game."""

from fractions import Fraction
from typing import Literal

from cardproof.ir import program as ir
from cardproof.openspiel.survey import Ending, Survey
from cardproof.syntax import limits
from cardproof.syntax.diagnostics import Code, error

Returns = Literal["scores", "winners"]


class Payoffs:
    """`least` and `most` bound them. `total` is their sum, where that is known to be constant."""

    def __init__(self, program: ir.Program, returns: Returns | None, survey: Survey) -> None:
        if returns == "scores" and not program.scores:
            hint = 'declare `var score[player]: number`, or ask for returns="winners"'
            raise error(Code.OPTION, f"{program.setup.ruleset.title} keeps no scores", hint=hint)
        self.returns = returns or ("scores" if _are_stakes(survey) else "winners")
        self._players = program.players
        ends = (node for node in program.nodes if isinstance(node, ir.End))
        self._win_together = all(len(set(node.winners)) == 1 for node in ends)
        self.total: Fraction | None = None
        if survey.longest:
            paid = [self.of(ending) for ending in survey.endings]
            self.least, self.most = float(min(map(min, paid))), float(max(map(max, paid)))
            totals = {Fraction(sum(each)) for each in paid}
            self.total = totals.pop() if len(totals) == 1 else None
        elif self.returns == "scores":
            self.least, self.most = -limits.LARGEST_NUMBER, limits.LARGEST_NUMBER
        else:
            self.least, self.most = -1, 1
            self.total = None if self._win_together else Fraction(0)

    def of(self, ending: Ending) -> list[Fraction]:
        seats, winners = range(self._players), ending.winners
        if self.returns == "scores":
            assert ending.scores is not None
            return list(map(Fraction, ending.scores))
        if self._win_together:
            return [Fraction(seat in winners) for seat in seats]
        if not winners:
            return [Fraction(0) for _ in seats]
        # All pay the same stake, and the winners share the pot. A lone winner gains 1.
        stake = Fraction(1, self._players - 1)
        share = stake * self._players / len(winners)
        return [share - stake if seat in winners else -stake for seat in seats]


def _are_stakes(survey: Survey) -> bool:
    """Whether the scores are what the players pay each other. Other scores may be better low than high."""
    scores = [ending.scores for ending in survey.endings if ending.scores]
    return any(map(any, scores)) and not any(map(sum, scores))
