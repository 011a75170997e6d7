"""Builds the syntax tree from Lark's parse tree. Each method is named after a grammar rule."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lark import Token, Tree
from lark.visitors import Transformer_NonRecursive

from cardproof.syntax import limits, teaching
from cardproof.syntax import tree as t
from cardproof.syntax.diagnostics import Code, Source, Span, error
from cardproof.syntax.layout import span_of
from cardproof.syntax.prose import parse_prose

Body = tuple[t.Doc, t.Block]
Count = t.Number | None
Names = tuple[t.Name, ...]
Worded = tuple[t.Name | None, t.Name | None, t.Name, Names]

_SEQUENCES = {"names", "name_list", "members", "parameters", "block", "settings"}
_SEQUENCES |= {"arguments", "keys", "start", "variable", "case", "place", "dimension"}
_WRAPPERS = {"lone_assertion", "lone_expression", "only_case", "reading", "otherwise"}
_WRAPPERS |= {"rewording", "subscript", "number", "card", "name"}
_WRAPPERS |= {"additive", "multiplicative", "direction", "duty_kind", "expectation", "extreme", "bracketed"}
_OPERATORS = {"either": "or", "both": "and", "equal": "==", "within": "in"}
_OPERATORS |= {"number_range": "to", "rotation": "from"}
_CONSTANTS = {"always": "always", "at_end": "end"}
# Rules whose children are the node's fields, in order. Many share the node's name.
_NODES: dict[str, Callable[..., t.Node]] = {
    **{node.__name__.lower(): node for node in (t.Let, t.Deal, t.Shuffle, t.Show, t.Given, t.Expect, t.Win)},
    **{node.__name__.lower(): node for node in (t.Default, t.Replace, t.Can, t.Index, t.Attribute, t.Call)},
    **teaching.NODES,
    "setting": t.Default,
    "seen_by": t.SeenBy,
    "turn": t.Turn,
    "tell": t.Tell,
    "together": t.Together,
    "with_lets": lambda at, *lines: t.WithLets(at, lines[:-1], lines[-1]),
    "while_loop": t.While,
    "repeat_loop": t.Repeat,
    "for_loop": t.For,
    "given_parameter": t.Parameter,
    "best": t.Pick,
    "first": t.Pick,
    "random": t.Random,
    "scripted_draw": t.ScriptedDraw,
    "split": t.Split,
    "groups": t.Groups,
    "top_cards": t.Top,
    "none": t.Nothing,
    "negated": lambda at, operand: t.Unary(at, "not", operand),
    "minus": lambda at, operand: t.Unary(at, "-", operand),
    "top": lambda at, operand: t.Unary(at, "top", operand),
    "true": partial(t.Truth, value=True),
    "false": partial(t.Truth, value=False),
    "stop": partial(t.Leave, restart=False),
    "restart": partial(t.Leave, restart=True),
    "highest_key": partial(t.Key, lowest=False),
    "lowest_key": partial(t.Key, lowest=True),
    "must": partial(t.Demand, if_able=False),
    "if_able": partial(t.Demand, if_able=True),
    "file_prose": partial(t.FileProse, is_reading=False),
    "file_reading": partial(t.FileProse, is_reading=True),
}


class TreeBuilder(Transformer_NonRecursive[Token, Any]):
    def __init__(self, source: Source, parse_expression: Callable[[Span], t.Expression]) -> None:
        super().__init__()
        self.source = source
        self.parse_expression = parse_expression

    def _call_userfunc(self, tree: Tree[Token], new_children: list[Any] | None = None) -> Any:
        rule, children = str(tree.data), new_children or []
        at = Span(self.source, getattr(tree.meta, "start_pos", 0), getattr(tree.meta, "end_pos", 0))
        if rule in _SEQUENCES:
            return tuple(children)
        if rule in _WRAPPERS:
            return children[0]
        if rule in _CONSTANTS:
            return _CONSTANTS[rule]
        if rule in _OPERATORS:
            return t.Binary(at, _OPERATORS[rule], *children)
        build = _NODES.get(rule) or getattr(self, f"_{rule}")
        return build(at, *children)

    def NAME(self, token: Token) -> t.Name:
        return t.Name(span_of(self.source, token), str(token))

    def NUMBER(self, token: Token) -> t.Number:
        at = span_of(self.source, token)
        if len(token) > 30 or int(token) > limits.LARGEST_NUMBER:
            raise error(Code.LIMIT, "this number is too large", at, f"the limit is {limits.LARGEST_NUMBER:,}")
        return t.Number(at, int(token))

    def PROSE(self, token: Token) -> t.Prose:
        return parse_prose(span_of(self.source, token), self.parse_expression)

    def STRING(self, token: Token) -> t.Name:
        return t.Name(span_of(self.source, token), re.sub(r"\s", " ", token[1:-1]))

    def CARD(self, token: Token) -> t.Card:
        return t.Card(span_of(self.source, token), str(token))

    # ---- Files

    def _game(self, at: Span, title: t.Name, native: t.Name | None) -> t.Header:
        return t.Header(at, "game", title.text, native.text if native else None, None)

    def _library(self, at: Span, title: t.Name) -> t.Header:
        return t.Header(at, "library", title.text, None, None)

    def _variant(self, at: Span, title: t.Name, base: t.Name) -> t.Header:
        return t.Header(at, "variant", title.text, None, base)

    def _file_name(self, at: Span, *parts: t.Node) -> t.Name:
        return t.Name(at, at.text.strip('"'))

    def _use(self, at: Span, *names: t.Name) -> t.Use:
        return t.Use(at, names)

    def _require(self, at: Span, condition: t.Expression, message: t.Name) -> t.Require:
        return t.Require(at, condition, parse_prose(message.span, self.parse_expression))

    def _hook(self, at: Span, moment: t.Moment, body: Body) -> t.Hook:
        return t.Hook(at, moment, *body)

    def _moment(self, at: Span, when: Token, step: t.Name, parameters: Names | None) -> t.Moment:
        return t.Moment(at, "before" if when == "before" else "after", step, parameters or ())

    def _drop(self, at: Span, keyword: t.Name, *names: t.Name) -> tuple[t.Drop, ...]:
        return tuple(t.Drop(at, keyword, name) for name in names)

    def _wording(self, at: Span, worded: Worded, words: t.Name, denial: t.Name | None) -> t.Wording:
        denied = parse_prose(denial.span, self.parse_expression) if denial else None
        return t.Wording(at, *worded, parse_prose(words.span, self.parse_expression), denied)

    def _worded_value(self, at: Span, name: t.Name, parameters: Names | None) -> Worded:
        return None, None, name, parameters or ()

    def _worded_family(self, at: Span, name: t.Name, index: t.Name) -> Worded:
        return None, None, name, (index,)

    def _worded_step(self, at: Span, sort: t.Name, name: t.Name, chosen: Names | None) -> Worded:
        return None, sort, name, chosen or ()

    def _worded_part(self, at: Span, part: t.Node, sort: t.Name | None, name: t.Name) -> Worded:
        return t.Name(part.span, part.span.text), sort, name, ()

    def _doc(self, at: Span, prose: t.Prose | None, *readings: t.Prose) -> t.Doc:
        return t.Doc(at, prose, readings)

    def _line_end(self, at: Span, doc: t.Doc | None) -> t.Doc:
        return doc or t.Doc(at)

    # ---- The table

    def _players(self, at: Span, least: t.Number, most: Count, usual: Count, doc: t.Doc) -> t.Players:
        name = _keyword(at, "players")
        return t.Players(at, name, doc, least.value, (most or least).value, (usual or least).value)

    def _pack(self, at: Span, name: t.Name, *rest: Any) -> t.Pack:
        return t.Pack(at, name, rest[-1], rest[:-1])

    def _rank_range(self, at: Span, low: t.Name, high: t.Name) -> list[t.Name]:
        return [low, high]

    def _each_suit(self, at: Span, word: t.Name) -> t.Name:
        if word.text != "suit":
            hint = "write `in each suit`, or list some: `in [hearts, spades]`"
            raise error(Code.SYNTAX, f"did not expect `{word.text}` here", word.span, hint)
        return word

    def _pack_part(
        self, at: Span, copies: Count, ranks: Names | list[t.Name], suits: Names | t.Name | None
    ) -> t.PackPart:
        named_suits = None if isinstance(suits, t.Name) else suits or ()
        return t.PackPart(at, copies.value if copies else 1, tuple(ranks), type(ranks) is list, named_suits)

    def _cards(
        self, at: Span, copies: Count, pack: t.Name, zone: t.Name, when: Any, doc: t.Doc
    ) -> t.PackInPlay:
        return t.PackInPlay(at, _keyword(at, "pack"), doc, copies.value if copies else 1, pack, zone, when)

    def _kind(self, at: Span, name: t.Name, members: tuple[t.Member, ...], doc: t.Doc) -> t.Kind:
        return t.Kind(at, name, doc, members)

    def _member(self, at: Span, name: t.Name, symbol: t.Name | None) -> t.Member:
        return t.Member(at, name, symbol.text if symbol else None)

    def _option(self, at: Span, name: t.Name, values: Any, default: t.Expression, doc: t.Doc) -> t.Option:
        return t.Option(at, name, doc, values, default)

    def _option_values(self, at: Span, *values: t.Name | t.Number) -> tuple[str, ...] | tuple[int, ...]:
        if len(values) > limits.UNROLLED_ITEMS:
            raise error(Code.LIMIT, f"an option lists 1 to {limits.UNROLLED_ITEMS:,} values", at)
        if all(isinstance(value, t.Number) for value in values):
            return tuple(int(value.span.text) for value in values)
        if any(isinstance(value, t.Number) for value in values):
            raise error(Code.TYPE, "these values mix words and numbers", at, "use only one or the other")
        return tuple(value.span.text for value in values)

    def _option_range(self, at: Span, low: t.Number, high: t.Number) -> tuple[int, ...]:
        if not 0 <= high.value - low.value < limits.UNROLLED_ITEMS:
            hint = "for a wide range, write `number` and a `require`"
            raise error(Code.LIMIT, f"an option lists 1 to {limits.UNROLLED_ITEMS:,} values", at, hint)
        return tuple(range(low.value, high.value + 1))

    def _zone(self, at: Span, name: t.Name, size: Any, shape: t.Name, sight: Any, doc: t.Doc) -> t.Zone:
        index, dimension = size or (None, None)
        return t.Zone(at, name, doc, dimension, shape, _with_index(sight, index))

    def _var(self, at: Span, variable: Any, sight: Any, doc: t.Doc) -> t.Var:
        name, size, type_name, initial = variable
        index, dimension = size or (None, None)
        return t.Var(at, name, doc, dimension, type_name, initial, sight and _with_index(sight, index))

    def _tally(self, at: Span, variable: Any, doc: t.Doc, *hooks: t.Hook) -> t.Tally:
        name, size, type_name, initial = variable
        return t.Tally(at, name, doc, size and size[1], type_name, initial, None, hooks)

    def _type(self, at: Span, name: t.Name, optional: Token | None) -> t.TypeName:
        return t.TypeName(at, name, optional is not None)

    # ---- Rules

    def _short_def(self, at: Span, name: t.Name, parameters: Any, value: t.Expression, doc: t.Doc) -> t.Def:
        return t.Def(at, name, doc, parameters or (), value)

    def _long_def(self, at: Span, name: t.Name, parameters: Any, doc: t.Doc, value: t.Expression) -> t.Def:
        return t.Def(at, name, doc, parameters or (), value)

    def _cases(self, at: Span, *cases: Any) -> t.Expression:
        result: t.Expression = cases[-1]
        for value, condition in reversed(cases[:-1]):
            result = t.Choice(Span(self.source, value.span.start, at.end), condition, value, result)
        return result

    def _step(self, at: Span, name: t.Name, parameters: Any, body: Body) -> t.Step:
        return t.Step(at, name, body[0], parameters or (), body[1])

    def _main(self, at: Span, body: Body) -> t.Step:
        return t.Step(at, _keyword(at, "main"), body[0], (), body[1])

    def _action(self, at: Span, name: t.Name, parameters: Any, beside: t.Name | None, body: Body) -> t.Action:
        return t.Action(at, name, body[0], parameters, body[1], beside)

    def _chosen_parameter(self, at: Span, name: t.Name, count: Any, source: Any, where: Any) -> t.Parameter:
        return t.Parameter(at, name, None, source, count, where)

    def _blind_parameter(self, at: Span, *parts: Any) -> t.Parameter:
        return replace(self._chosen_parameter(at, *parts), is_blind=True)

    def _duty(self, at: Span, kind: Token, name: t.Name, action: t.Name, *rest: Any) -> t.Duty:
        parameters, when, doc, *lines = rest
        demands = tuple(line for line in lines if isinstance(line, t.Demand))
        remarks = tuple(line for line in lines if isinstance(line, t.Remark))
        return t.Duty(at, name, doc, kind == "advice", action, parameters or (), when, demands, remarks)

    def _remark(self, at: Span, *duties: t.Name) -> t.Remark:
        return t.Remark(at, at.text.split()[0], duties)

    def _body(self, at: Span, doc: t.Doc, *statements: t.Statement) -> Body:
        return doc, statements

    # ---- Claims and examples

    def _claim(self, at: Span, expectation: Any, name: t.Name, when: Any, doc: t.Doc, *rest: Any) -> t.Claim:
        return t.Claim(at, name, doc, expectation.value if expectation else "true", when, rest[0], rest[1:])

    def _witness(self, at: Span, path: t.Name) -> t.Witness:
        return t.Witness(path.span, path.text)

    def _holds(self, at: Span, place: Any, value: t.Expression, form: t.Form = "holds") -> t.Assertion:
        if place is None:
            return t.Assertion(at, form, value=value)
        return t.Assertion(at, form, place[0], value, where=place[1])

    def _possible(self, at: Span, place: Any, value: t.Expression) -> t.Assertion:
        return self._holds(at, place, value, "possible")

    def _extremum(self, at: Span, place: Any, form: Token, value: t.Expression, expected: Any) -> t.Assertion:
        return replace(self._holds(at, place, value, "max" if form == "max" else "min"), expected=expected)

    def _ends(self, at: Span, step: t.Name | None) -> t.Assertion:
        return t.Assertion(at, "ends", step=step)

    def _chance(self, at: Span, place: Any, value: t.Expression, figure: t.Figure | None) -> t.Assertion:
        return replace(self._holds(at, place, value, "chance"), figure=figure)

    def _chance_ends(self, at: Span, step: t.Name | None, figure: t.Figure | None) -> t.Assertion:
        return t.Assertion(at, "chance_ends", step=step, figure=figure)

    def _figure(self, at: Span, numerator: t.Expression, denominator: t.Expression | None) -> t.Figure:
        return t.Figure(at, numerator, denominator)

    def _example(self, at: Span, title: t.Name, settings: Any, doc: t.Doc, *rest: Any) -> t.Example:
        return t.Example(at, title, doc, settings or (), rest[0], rest[1] or (), rest[2:])

    def _givens(self, at: Span, *parts: t.Given | t.Listing) -> tuple[t.Given, ...]:
        # Commas may part the cards of one zone as well as the zones.
        groups: list[tuple[t.Given, list[t.Expression]]] = []
        for part in parts:
            if isinstance(part, t.Given):
                groups.append((part, []))
            else:
                groups[-1][1].extend(part.items)
        return tuple(self._with_cards(given, more) if more else given for given, more in groups)

    def _scripted_deal(self, at: Span, *parts: t.Given | t.Listing) -> t.ScriptedDeal:
        return t.ScriptedDeal(at, self._givens(at, *parts))

    def _with_cards(self, given: t.Given, more: list[t.Expression]) -> t.Given:
        earlier = given.value.items if isinstance(given.value, t.Listing) else (given.value,)
        whole = Span(self.source, given.value.span.start, more[-1].span.end)
        return replace(given, value=self._card_run(whole, *earlier, *more))

    def _given_target(self, at: Span, name: t.Name, index: t.Expression | None) -> t.Expression:
        return t.Index(at, name, index) if index else name

    def _card_run(self, at: Span, *cards: t.Node) -> t.Listing:
        return t.Listing(at, tuple(t.Card(card.span, card.span.text) for card in cards))

    def _move(self, at: Span, *words: object) -> t.MoveText:
        return t.MoveText(at, " ".join(at.text.split()))

    _outcome = _move

    def _scripted_move(self, at: Span, seat: t.Number, move: t.MoveText) -> t.ScriptedMove:
        return t.ScriptedMove(at, seat.value, move)

    def _expect_legal(self, at: Span, *moves: t.MoveText) -> t.ExpectMoves:
        return t.ExpectMoves(at, moves, True)

    def _expect_illegal(self, at: Span, *moves: t.MoveText) -> t.ExpectMoves:
        return t.ExpectMoves(at, moves, False)

    def _expect_cards(self, at: Span, zone: t.Expression, cards: t.Listing) -> t.Expect:
        return t.Expect(at, t.Binary(Span(self.source, zone.span.start, at.end), "==", zone, cards))

    # ---- Statements

    def _assign(self, at: Span, target: t.Expression, value: t.Expression) -> t.Assign:
        return t.Assign(at, target, "=", value)

    def _change(self, at: Span, target: t.Expression, operator: Token, value: t.Expression) -> t.Assign:
        return t.Assign(at, target, str(operator), value)

    def _run(self, at: Span, called: t.Expression) -> t.Run:
        if isinstance(called, t.Name):
            called = t.Call(called.span, called, ())
        if not isinstance(called, t.Call):
            raise error(Code.SYNTAX, "this line does nothing", at, "name a step, or assign with `=`")
        return t.Run(at, called)

    def _chooses(self, at: Span, player: t.Expression, *offers: t.Call) -> t.Chooses:
        return t.Chooses(at, player, offers, False)

    def _may(self, at: Span, player: t.Expression, *offers: t.Call) -> t.Chooses:
        return t.Chooses(at, player, offers, True)

    def _offer(self, at: Span, name: t.Name, arguments: tuple[t.Expression, ...] | None) -> t.Call:
        return t.Call(at, name, arguments or ())

    def _move_card(self, at: Span, card: t.Expression, direction: Token, target: Any, side: Any) -> t.Move:
        if isinstance(card, t.Top):
            return t.Move(
                at, card.pile, target, direction == "under", several=True, count=card.count, side=side
            )
        return t.Move(at, card, target, direction == "under", side=side)

    def _side(self, at: Span, word: t.Name) -> str:
        if word.text not in ("up", "down"):
            hint = "write `face up` or `face down`"
            raise error(Code.SYNTAX, f"did not expect `{word.text}` here", word.span, hint)
        return word.text

    def _told_in_words(self, at: Span, words: t.Name) -> t.Prose:
        return parse_prose(words.span, self.parse_expression)

    def _move_all(self, at: Span, *parts: Any) -> t.Move:
        return replace(self._move_card(at, *parts), several=True)

    def _conditional(self, at: Span, condition: t.Expression, then: t.Block, rest: t.Block | None) -> t.If:
        return t.If(at, condition, then, rest or ())

    def _alternative(self, at: Span, *parts: Any) -> t.Block:
        return (self._conditional(at, *parts),)

    # ---- Expressions

    def _choice(self, at: Span, then: t.Expression, condition: t.Expression, other: t.Expression) -> t.Choice:
        return t.Choice(at, condition, then, other)

    def _binary(self, at: Span, left: t.Expression, operator: Token, right: t.Expression) -> t.Binary:
        return t.Binary(at, str(operator), left, right)

    def _outside(self, at: Span, left: t.Expression, right: t.Expression) -> t.Unary:
        return t.Unary(at, "not", t.Binary(at, "in", left, right))

    def _listing(self, at: Span, *items: t.Expression | None) -> t.Listing:
        return t.Listing(at, tuple(item for item in items if item))

    def _selection(self, at: Span, element: t.Expression, *bindings: t.Binding) -> t.Selection:
        return t.Selection(at, element, bindings)

    def _binding(self, at: Span, name: t.Name, source: t.Expression, where: Any, keys: Any) -> t.Binding:
        return t.Binding(at, name, source, where, keys or ())


def _with_index(sight: t.Name | t.SeenBy, index: t.Name | None) -> t.Name | t.SeenBy:
    return replace(sight, index=index) if isinstance(sight, t.SeenBy) else sight


def _keyword(at: Span, word: str) -> t.Name:
    """A name for a definition that has only its keyword."""
    return t.Name(Span(at.source, at.start, at.start + len(word)), word)
