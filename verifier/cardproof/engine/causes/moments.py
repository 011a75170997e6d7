"""Explains each sort of moment: a claim's reading, a stuck player, a fault, a position that comes back."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from cardproof.check import types
from cardproof.engine.causes import prose
from cardproof.engine.causes.account import Account
from cardproof.engine.causes.blame import blamed
from cardproof.engine.causes.cause import Cause
from cardproof.engine.causes.history import History, Instant
from cardproof.engine.causes.prose import Reason
from cardproof.engine.causes.readings import NoValue, Reader
from cardproof.engine.causes.reasons import Reasons
from cardproof.engine.causes.slicing import Change, Slice, control_of
from cardproof.engine.causes.stuck import stuck
from cardproof.engine.events import Event, Marked
from cardproof.engine.record import Record
from cardproof.ir import graph
from cardproof.ir import program as ir
from cardproof.ir.expr import Expr
from cardproof.ir.lower import lower_to_explain
from cardproof.ir.setup import Setup
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Span
from cardproof.wording import english, nouns
from cardproof.wording.expressions import Wording


@dataclass(frozen=True)
class Explanation:
    """`closing` says what holds at the moment. It is empty if there is nothing to add to the plain words."""

    account: tuple[Cause, ...]
    closing: str


class Moments:
    """Of games of one table, played with one claim watching."""

    def __init__(self, setup: Setup, assertion: tree.Assertion) -> None:
        self._assertion, self._ruleset, at = assertion, setup.ruleset, assertion.span
        claim = tree.Claim(at, tree.Name(at, "explained"), tree.Doc(at), "true", None, assertion)
        self.program, self._origins, self._expressions = lower_to_explain(setup, claim)
        self._wording = Wording(setup.ruleset)

    def reading(self, record: Record, value: int) -> Explanation | None:
        """The first time that the claim reads this value. For a claim about faults, the fault."""
        history = self._until_reading(record, value)
        if not history.is_complete:
            return None
        node = history.node(history.last)
        if isinstance(node, ir.Fail):
            return (
                Explanation(*stuck(history, self._expressions)) if node.stuck else self._fault(history, node)
            )
        if self._assertion.value is None:
            return self._no_result(history)
        found, changes = self._sliced(history, self._assertion.value)
        account = Account(history, self._expressions)
        return Explanation(tuple(account.of(changes)), prose.sentences(self._lead(history, account), found))

    def changes_before_the_last_shuffle(self, record: Record, value: int) -> list[Change]:
        """Those that the reading depends on."""
        history = self._until_reading(record, value)
        shuffle = next(
            (i for i in history.before(history.last) if isinstance(history.node(i), ir.Shuffle)), None
        )
        return [change for change in self._changes(history) if shuffle and change.instant.time < shuffle.time]

    def _changes(self, history: History) -> list[Change]:
        claimed = self._assertion.value
        if not history.is_complete:
            return []
        if claimed is None:
            test = next(
                (
                    each
                    for each in history.before(history.last)
                    if isinstance(history.node(each), ir.Branch | ir.Choose)
                ),
                history.last,
            )
            return Slice(history, test, graph.expressions(history.node(test))).changes
        return self._sliced(history, claimed)[1]

    def repeat(self, record: Record, loop: Span, start: int, end: int) -> tuple[Cause, ...]:
        """Why the `loop` goes on, and what changes that on the way round, from event `start` to `end`."""
        nodes = self.program.nodes
        history = self._history(
            record,
            lambda i: i.events >= end and isinstance(nodes[i.at], ir.Head) and nodes[i.at].span == loop,
        )
        origin = history.origin(history.last)
        if not history.is_complete or origin is None:
            return ()
        account, instant = Account(history, self._expressions), history.last
        test, condition, subject = instant, None, origin
        if isinstance(origin.source, tree.While):
            condition, verb = origin.source.condition, "goes round again"
        else:
            head, before = history.node(instant), next(history.before(instant), instant)
            assert isinstance(head, ir.Head)
            verb = f"starts {self._wording.lexicon.run(head.steps[-1]) if head.steps else 'it'} again"
            test, subject, condition = control_of(history, before, is_own_test=True) or (
                instant,
                origin,
                None,
            )
        rule, at = blamed(self._ruleset, subject, condition.span if condition else loop)
        found: list[Reason] = []
        with suppress(NoValue):
            found = Reasons(Reader(self._expressions, test), subject.env).why(condition) if condition else []
        terms = [term for reason in found for term in reason.terms]
        changes = [change for change in Slice(history, test, terms).changes if change.instant.events >= start]
        again = f"{prose.clause(found)}, so {rule} {verb}" if found else f"{rule} {verb}"
        return (*account.of(changes), Cause("", english.sentence(again), at))

    def _history(self, record: Record, is_last: Callable[[Instant], bool]) -> History:
        return History(self.program, self._origins, record, is_last)

    def _until_reading(self, record: Record, value: int) -> History:
        nodes, is_about_faults = self.program.nodes, self._assertion.form in ("never_stuck", "no_errors")

        def is_last(instant: Instant) -> bool:
            node = nodes[instant.at]
            if is_about_faults:
                return isinstance(node, ir.Fail)
            return isinstance(node, ir.Probe) and instant.machine.evaluate(node.when, node.value) == (
                1,
                value,
            )

        return self._history(record, is_last)

    # ---- A claim's reading

    def _sliced(self, history: History, claimed: tree.Expression) -> tuple[list[Reason], list[Change]]:
        instant, place, origin = history.last, self._assertion.place, history.origin(history.last)
        run = instant.runs[-1] if isinstance(place, tree.Moment) else None
        env = origin.env if origin and origin.source is self._assertion else {}
        reader = Reader(self._expressions, instant, run.start if run else None)
        asked = Reasons(reader, env, run.name if run else "")
        scene: list[Expr] = []
        try:
            is_number = self._ruleset.types[claimed] == types.NUMBER
            if self._assertion.where:
                reader.number(self._assertion.where, env)
                with suppress(NoValue):
                    scene += [term for reason in asked.why(self._assertion.where) for term in reason.terms]
            found = [asked.valued(claimed)] if is_number else asked.why(claimed)
            if self._assertion.expected:
                beyond = "more" if self._assertion.form == "max" else "less"
                stated = reader.number(self._assertion.expected, {})
                found = [replace(found[0], text=f"{found[0].text}, {beyond} than {stated}")]
            terms = [term for reason in found for term in reason.terms]
            scene += [term for reason in found for term in reason.scene]
            found = [*asked.roles(claimed, found), *found]
        except NoValue:
            found = [Reason(f"the claim has no value, and so counts as false: {self._lack(asked)}")]
            terms = graph.expressions(history.node(instant))
        looks_back = any(
            isinstance(part, tree.Call) and part.name.text == "old" for part in tree.descendants(claimed)
        )
        return found, Slice(history, instant, terms, run.time if run and looks_back else 0, scene).changes

    def _lack(self, asked: Reasons) -> str:
        for part in filter(None, (self._assertion.where, self._assertion.value)):
            for at, reason in asked.reader.faults_of(part, asked.env):
                return self._in_words(reason, at, asked)
        return "something that it asks for is not there"

    def _lead(self, history: History, account: Account) -> str:
        place, instant = self._assertion.place, history.last
        if place == "end":
            return "the game is over, and "
        if not instant.events or not any(map(_is_news, history.events[: instant.events])):
            return "from the very start, "
        if not isinstance(place, tree.Moment):
            return "now "
        run = instant.runs[-1]
        named = (
            f"{self._wording.lexicon.step(run.name)} {run.number}"
            if run.number
            else self._wording.lexicon.run(run.name)
        )
        if outer := account.when(replace(instant, runs=instant.runs[:-1])):
            return f"in {outer[0].lower()}{outer[1:]}, {place.when} {named}, "
        return f"{place.when} {named.replace('the ', 'this ', 1) if place.when == 'before' else named}, "

    # ---- Faults

    def _no_result(self, history: History) -> Explanation:
        origin = history.origin(history.last)
        if origin is None:
            return Explanation((), "The game ends here, since `main` is over, and no rule has said who wins.")
        rule, at = blamed(self._ruleset, origin, origin.source.span)
        statement = origin.source
        asked, winners = (
            Reasons(Reader(self._expressions, history.last), origin.env),
            getattr(statement, "winners", None),
        )
        named = f" {self._wording.noun(winners, asked.scope(winners))}" if winners else " its winners"
        account = Account(history, self._expressions)
        won = next(each for each in history.before(history.last) if isinstance(history.node(each), ir.Assign))
        causes = account.of(Slice(history, won, graph.expressions(history.node(won))).changes)
        cause = Cause(account.when(history.last), english.sentence(f"{rule} gives the game to{named}"), at)
        return Explanation((*causes, cause), "There is no such player, so the game ends with no result.")

    def _fault(self, history: History, fail: ir.Fail) -> Explanation:
        instant, origin = history.last, history.origin(history.last)
        account = Account(history, self._expressions)
        guard = next(
            (
                each
                for each in history.before(instant)
                if isinstance(history.node(each), ir.Branch) and history.origin(each) is origin
            ),
            instant,
        )
        causes = account.of(Slice(history, guard, graph.expressions(history.node(guard))).changes)
        if origin is None:
            return Explanation(tuple(causes), english.sentence(f"now {fail.reason}"))
        rule, at = blamed(
            self._ruleset,
            origin,
            fail.span if fail.span.source == origin.source.span.source else origin.source.span,
        )
        asked = Reasons(Reader(self._expressions, instant), origin.env)
        quoted = fail.span.text.partition("\n")[0]
        text, unquoted = (english.sentence(f"{rule} {deed}") for deed in (f"comes to `{quoted}`", "applies"))
        causes.append(Cause(account.when(instant), text, at, unquoted=unquoted))
        closing = f"it cannot go on: {self._in_words(fail.reason, fail.span, asked)}"
        return Explanation(tuple(causes), english.sentence(closing))

    def _in_words(self, reason: str, at: Span, asked: Reasons) -> str:
        """A fault's reason starts by quoting some part of the source there."""
        quoted = re.match("`([^`]*)` ", reason)
        parts = (
            node
            for node in self._ruleset.types
            if quoted and isinstance(node, tree.Expression) and at.start <= node.span.start < at.end
            if node.span.text == quoted[1] and node.span.source == at.source
        )
        part = next(parts, None)
        if quoted is None or part is None:
            return reason
        rest = reason[quoted.end() :]
        noun = self._wording.noun_in(part, asked.scope(part))
        if rest == "is none":
            return nouns.plain(noun.is_none())
        if rest == "is empty":
            return nouns.plain(noun.cards().of("0"))
        return nouns.plain(f"{noun} {english.after_they(rest) if noun.is_plural else rest}")


def _is_news(event: Event) -> bool:
    return not isinstance(event, Marked)
