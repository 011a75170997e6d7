"""What a duty says of its own standing: `yields to`, `overrides` and `just in case`. None changes play."""

from cardproof.check.imports import is_bundled
from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Diagnostic, did_you_mean


def can_override(ruleset: Ruleset, strong: tree.Duty, weak: tree.Duty) -> bool:
    """Whether a line of the one applies before an `if able` of the other."""
    order = list(ruleset.duties.values())
    comes_first = order.index(strong) < order.index(weak) or not all(line.if_able for line in strong.demands)
    return strong is not weak and comes_first and any(line.if_able for line in weak.demands)


def is_meant_to_override(ruleset: Ruleset, strong: tree.Duty, weak: tree.Duty) -> bool:
    said = [(remark, weak) for remark in _remarks(ruleset, strong, "overrides")]
    said += [(remark, strong) for remark in _remarks(ruleset, weak, "yields")]
    return any(name.text == other.name.text for remark, other in said for name in remark.duties)


def is_just_in_case(ruleset: Ruleset, duty: tree.Duty) -> bool:
    return bool(_remarks(ruleset, duty, "just"))


def _remarks(ruleset: Ruleset, duty: tree.Duty, word: str) -> list[tree.Remark]:
    parts = (part for part in ruleset.lineage(duty) if isinstance(part, tree.Duty))
    return [remark for part in parts for remark in part.remarks if remark.word == word]


def check_remarks(ruleset: Ruleset, report: Reporter) -> None:
    # What was ever declared counts, so that a variant may drop a duty that another names.
    written = (part for file in ruleset.files for part in file.declarations)
    declared = {part.name.text for part in written if isinstance(part, tree.Duty) and not part.is_advice}
    for duty in ruleset.duties.values():
        if not duty.demands:
            report(Code.MISSING, "this demands nothing", duty.name, "add a line with `must:` or `if able:`")
        for remark in duty.remarks:
            if duty.is_advice:
                report(
                    Code.MISPLACED, "only a duty can say this", remark, "advice gets no warnings; remove it"
                )
                continue
            for name in remark.duties:
                if name.text not in declared:
                    hint = did_you_mean(name.text, declared) or f"name another duty on `{duty.action.text}`"
                    report(Code.UNKNOWN_NAME, f"no duty is called `{name.text}`", name, hint)
                elif other := ruleset.duties.get(name.text):
                    ruleset.meanings[name] = other
                    _check_pair(
                        ruleset, report, name, *((other, duty) if remark.word == "yields" else (duty, other))
                    )


def _check_pair(
    ruleset: Ruleset, report: Reporter, at: tree.Name, strong: tree.Duty, weak: tree.Duty
) -> None:
    # A variant may change a bundled duty so that what another says of it is no longer so.
    if is_bundled(at.span.source):
        return
    if strong is weak or strong.action.text != weak.action.text:
        report(Code.TYPE, "this must be another duty on the same action", at, "only those can clash")
    elif not can_override(ruleset, strong, weak):
        title = f"`{strong.name.text}` cannot override `{weak.name.text}`, and this line changes no order"
        hint = "every `must` comes first, then each `if able` as written; `replace` keeps a duty's place"
        ruleset.warnings.append(Diagnostic(Code.IDLE_REMARK, title, at.span, hint))
