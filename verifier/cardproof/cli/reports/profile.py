"""Words where a simulation's time went, for a person or as JSON."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from cardproof.check.ruleset import Ruleset
from cardproof.cli.terminal import Styled, say
from cardproof.engine.native.state import Site
from cardproof.engine.simulation.profile import Profile
from cardproof.ir import program as ir
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span

_LEAST_SHARE = 0.02
_MOST_SHOWN = 8
# Samples come a thousandth of a second apart, so a shorter run has too few.
_LEAST_SECONDS = 0.02


@dataclass(frozen=True)
class Cost:
    what: str
    file: str
    line: int
    share: float


def summary(program: ir.Program, profile: Profile) -> dict[str, object]:
    return {
        "compiling": round(profile.compiling, 3),
        "playing": round(profile.playing, 3),
        "rules": [asdict(cost) for cost in _costs(program, profile)],
    }


def tell(program: ir.Program, profile: Profile) -> None:
    say()
    say(
        Styled("Time", "bold"),
        f": {profile.compiling:.1f} s to compile the rules, and {profile.playing:.1f} s of play",
    )
    if profile.playing < _LEAST_SECONDS:
        say("That is too quick to tell which rule takes it. Play more `--games`.", indent=2)
    for cost in _costs(program, profile):
        say(f"{cost.share:4.0%}  {cost.what}  ", Styled(f"{cost.file}:{cost.line}", "dim"), indent=2)


@contextmanager
def told_if_interrupted(program: ir.Program, profile: Profile | None) -> Iterator[None]:
    """Nobody should have to wait for the end of a slow run to learn why it is slow."""
    try:
        yield
    except KeyboardInterrupt:
        if profile:
            tell(program, profile)
        raise


def _costs(program: ir.Program, profile: Profile) -> list[Cost]:
    """The dearest first."""
    if profile.playing < _LEAST_SECONDS:
        return []
    shares: dict[tuple[str, str, int], float] = defaultdict(float)
    for site, seconds in profile.spent.items():
        if described := _describe(program, site):
            what, span = described
            shares[what, span.source.name, span.line] += seconds / profile.playing
    costs = [Cost(*place, round(share, 3)) for place, share in shares.items() if share >= _LEAST_SHARE]
    return sorted(costs, key=lambda cost: -cost.share)[:_MOST_SHOWN]


def _describe(program: ir.Program, site: Site) -> tuple[str, Span] | None:
    ruleset = program.setup.ruleset
    if isinstance(site, int):
        span = program.nodes[site].span
        return f"`{span.source.lines[span.line - 1].strip()}`{_within(ruleset, span)}", span
    part, name = site
    if part == "rule":
        duty = ruleset.duties[name]
        return f"weighing moves by the {'advice' if duty.is_advice else 'duty'} `{name}`", duty.name.span
    # Declining is no action of the ruleset's.
    if name not in ruleset.steps:
        return None
    what = "finding the legal moves of" if part == "moves" else "following the advice on"
    return f"{what} `{name}`", ruleset.steps[name].name.span


def _within(ruleset: Ruleset, span: Span) -> str:
    for file in ruleset.files:
        for rule in file.declarations if file.source == span.source else ():
            if rule.span.start <= span.start < rule.span.end:
                if isinstance(rule, tree.Hook):
                    return f", {rule.moment.when} `{rule.moment.step.text}`"
                if isinstance(rule, tree.Named):
                    return f", in `{rule.name.text}`"
    return ""
