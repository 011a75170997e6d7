"""From the kernel's finding about `keeps_secrets` to a result."""

from dataclasses import replace
from pathlib import Path

from cardproof.ir.flow.wording import how_to_mark, what_may_leak
from cardproof.ir.program import Program
from cardproof.prove.kernel.evidence import Ending, Searched
from cardproof.prove.kernel.judge import Finding
from cardproof.prove.kernel.twins import Twins, suspects_of
from cardproof.prove.leak_exhibit import leak_of
from cardproof.prove.results import NOT_CHECKED, Lack, Method, Result, because
from cardproof.syntax.diagnostics import Span


def about_secrets(program: Program, blank: Result, finding: Finding, searched: Searched | None) -> Result:
    """`blank` is the claim's result while nothing is known of it."""
    if isinstance(finding.game, Twins):
        leak, method = leak_of(program, finding.game), Method.SWAPPING
        reason = (
            f"Seat {leak.seat} can tell two games apart that differ only in cards it has not seen, "
            f"by the rule {_quoted(leak.at)}."
        )
        result = replace(blank, verdict="refuted", method=method.value, methods=(method,), leak=leak)
        return because(result, reason)
    if finding.reach < 0:
        return replace(blank, verdict="proved", method=Method.FLOW.value, methods=(Method.FLOW,))
    if searched is None:
        return because(replace(blank, method=NOT_CHECKED), "It has not been looked into.")
    return _unknown(program, blank, searched)


def with_its_weight(result: Result, is_picked: bool) -> Result:
    """A variant that only inherits the claim is not failed by it, unless it is asked for by name."""
    if is_picked or not result.is_aside:
        return replace(result, is_aside=False)
    if result.verdict == "proved" or result.method == NOT_CHECKED:
        return result
    note = f"Only inherited, this does not fail the variant. `replace claim {result.claim}:` makes it count."
    return replace(result, warnings=(*result.warnings, note))


def _unknown(program: Program, blank: Result, searched: Searched) -> Result:
    is_late = searched.ending is Ending.OUT_OF_TIME
    # If the analysis itself ran out of time, it is not run again.
    suspects = suspects_of(program) if len(searched.tried) > 1 or not is_late else ()
    if not suspects:
        reason = "The time limit was reached." if is_late else "The evidence found did not pass its check."
        return because(replace(blank, method="none", lack=Lack(searched.tried, is_late)), reason)
    first = suspects[0]
    search = (
        "Leave out --deal to look for" if blank.deal is not None else "Swapping unseen cards did not find"
    )
    return because(
        replace(blank, method="none", lack=Lack(searched.tried, is_late, first.span)),
        f"The proof fails {_quoted(first.span)}: {what_may_leak(first)}.",
        f"{search} two games that show it.",
        f"Hint: {how_to_mark(first)}.",
    )


def _quoted(span: Span) -> str:
    line = span.source.lines[span.line - 1].strip().removesuffix(":")
    return f"at {Path(span.source.name).name}:{span.line} (`{line}`)"
