"""Plans the work: which claims are decided at which tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from cardproof.check.loader import claim_from_text
from cardproof.check.ruleset import Ruleset
from cardproof.engine.record import Record
from cardproof.engine.saved import read_saved
from cardproof.engine.session import whole_record
from cardproof.ir.configure import applies, configure, option_choices, table_sizes
from cardproof.ir.setup import OptionValue, Setup
from cardproof.prove.results import Method, Obstacle
from cardproof.syntax import limits, tree
from cardproof.syntax.diagnostics import CardproofError, Code, error

Options = dict[str, OptionValue]


@dataclass
class Spent:
    """What has gone into one gauge so far."""

    seconds: float = 0.0
    # Each search begun: whether it is one of the hard ones, and its place among them. And their names.
    turns: list[tuple[bool, int]] = field(default_factory=list)
    tried: list[str] = field(default_factory=list)
    # Whether a search was cut short, or left out, for lack of time.
    is_cut: bool = False
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Job:
    """All that a worker needs to decide some claims at one table. It is a plain picklable value."""

    ruleset: Ruleset
    options: Options
    claims: tuple[tree.Claim, ...]
    witnesses: dict[int, list[Record]] = field(default_factory=dict)
    watch_rules: bool = False
    # One job looks into the duties at all the tables whose rules are watched, since the first may do.
    duty_tables: tuple[Options, ...] = ()
    # Whether the user named these claims, rather than the whole file.
    is_picked: bool = False
    # As for `run --deal`: only the games whose first deal fits.
    deal: str | None = None
    timeout: float = 60
    cache: bool = False
    # Whether the kernel checks even what it has passed before.
    recheck: bool = False
    search: bool = True
    certificates: bool = False
    # Whether the games that refute a claim come back told, which spares the caller the lowering.
    stories: bool = False
    effort: float = 1.0
    # The searches that may be used; None for all. `CEGIS` brings arithmetic and rankings with it.
    methods: frozenset[Method] | None = None
    # After a worker had to be stopped: its evidence in stored form, and what was spent on each gauge.
    evidence: Any = None
    spent: dict[int, Spent] = field(default_factory=dict)


def plan_jobs(
    ruleset: Ruleset,
    players: int | None,
    options: Mapping[str, OptionValue],
    texts: Sequence[str] | None,
    all_options: bool,
    deal: str | None = None,
) -> list[Job]:
    claims = (
        [claim_from_text(ruleset, text) for text in dict.fromkeys(texts)]
        if texts
        else [*ruleset.claims.values()]
    )
    # The groups of a deal mean other things at a table of another size.
    is_one_table = players is not None or "players" in options or deal is not None
    tables = [configure(ruleset, players, options)] if is_one_table else _allowed_tables(ruleset, options)
    found: dict[tuple[OptionValue, ...], tuple[Setup, dict[tree.Claim, None], bool]] = {}

    def add(setup: Setup, wanted: list[tree.Claim], is_whole: bool) -> None:
        entry = found.setdefault(tuple(setup.options.values()), (setup, {}, is_whole and not texts))
        entry[1].update((claim, None) for claim in wanted if applies(claim, setup))

    every_value = {name: values for name in ruleset.options if (values := option_choices(ruleset, name))}
    for table in tables:
        for setup in [table, *_variations(table, options, every_value if all_options else {})]:
            add(setup, claims, True)
    for claim, table in product(claims, tables):
        for setup in _variations(table, options, _named_values(ruleset, claim)):
            add(setup, [claim], False)
    # A table without claims gets no job, and a rule that is idle at the others may apply there.
    sees_all = all(chosen for _, chosen, is_whole in found.values() if is_whole)
    jobs = [
        # With one deal, most rules are idle and no stored game fits.
        Job(ruleset, setup.options, tuple(chosen), is_picked=bool(texts), deal=deal)
        if deal is not None
        else Job(
            ruleset,
            setup.options,
            tuple(chosen),
            _witnesses(setup, [*chosen]),
            watch_rules and sees_all,
            is_picked=bool(texts),
        )
        for setup, chosen, watch_rules in found.values()
        if chosen
    ]
    for claim in left_out(claims, jobs) if texts else ():
        assert claim.when
        title = f"`{claim.name.text}` is not claimed at any table asked for"
        raise error(Code.OPTION, title, claim.when.span, "choose such a table with --players or --set")
    watched = tuple(job.options for job in jobs if job.watch_rules)
    return [replace(job, duty_tables=watched) if (job.options,) == watched[:1] else job for job in jobs]


def left_out(claims: Iterable[tree.Claim], jobs: Sequence[Job]) -> list[tree.Claim]:
    """Those whose `when` holds at none of the jobs' tables."""
    planned = {claim for job in jobs for claim in job.claims}
    return [claim for claim in claims if claim not in planned]


def _allowed_tables(ruleset: Ruleset, options: Mapping[str, OptionValue]) -> list[Setup]:
    tables = [setup for players in table_sizes(ruleset) if (setup := _if_allowed(ruleset, players, options))]
    return tables or [configure(ruleset, None, options)]


def _if_allowed(ruleset: Ruleset, players: int, options: Mapping[str, OptionValue]) -> Setup | None:
    try:
        return configure(ruleset, players, options)
    except CardproofError as problem:
        if problem.diagnostics[0].code is not Code.REFUSED:
            raise
        return None


def _variations(
    table: Setup, fixed: Mapping[str, OptionValue], values: Mapping[str, Sequence[OptionValue]]
) -> Iterator[Setup]:
    """The table with each combination of these values and its own. Options set by the user stay as set."""
    free = {
        name: dict.fromkeys([table.options[name], *own]) for name, own in values.items() if name not in fixed
    }
    if prod(map(len, free.values())) > limits.UNROLLED_ITEMS:
        hint = "fix some of them with --set"
        raise error(
            Code.LIMIT, f"there are over {limits.UNROLLED_ITEMS:,} combinations of options", hint=hint
        )
    for combination in product(*free.values()) if free else ():
        setup = _if_allowed(
            table.ruleset, table.players, {**fixed, **dict(zip(free, combination, strict=True))}
        )
        if setup:
            yield setup


def _named_values(ruleset: Ruleset, claim: tree.Claim) -> dict[str, list[OptionValue]]:
    """The option values that the claim's `when` names: `x == v`, `x in [v, w]`, or a yes-or-no option."""
    named: dict[str, list[OptionValue]] = {}
    for node in tree.descendants(claim.when) if claim.when else ():
        if isinstance(node, tree.Name) and node.text in ruleset.options:
            choices = option_choices(ruleset, node.text)
            if choices and isinstance(choices[0], bool):
                named[node.text] = [False, True]
        if isinstance(node, tree.Binary) and node.operator in ("==", "in"):
            for option, other in ((node.left, node.right), (node.right, node.left)):
                if isinstance(option, tree.Name) and isinstance(ruleset.meanings.get(option), tree.Option):
                    items = other.items if isinstance(other, tree.Listing) else (other,)
                    named.setdefault(option.text, []).extend(
                        _literals(items, option_choices(ruleset, option.text))
                    )
    return named


def _literals(items: Sequence[tree.Expression], choices: Sequence[OptionValue]) -> Iterator[OptionValue]:
    for item in items:
        value = item.value if isinstance(item, tree.Number) else item.span.text
        if value in choices or (isinstance(value, int) and not choices):
            yield value


def _witnesses(setup: Setup, claims: list[tree.Claim]) -> dict[int, list[Record]]:
    """The stored games that are for this many players and this pack."""
    found: dict[int, list[Record]] = {}
    for gauge, claim in enumerate(claims):
        for witness in claim.witnesses:
            saved = read_saved(witness_path(setup.ruleset, witness), witness.span)
            if saved.options.get("players") == setup.players:
                try:
                    found.setdefault(gauge, []).append(whole_record(saved, setup))
                except CardproofError:
                    continue
    return found


def witness_path(ruleset: Ruleset, witness: tree.Witness) -> Path:
    return ruleset.paths[witness.span.source.name].parent / witness.path
