"""Builds statements and expressions from Lark's parse tree. Each method is named after a grammar rule."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lark import Token, Tree
from lark.visitors import Transformer_NonRecursive

from cardproof.syntax import limits
from cardproof.syntax import tree as t
from cardproof.syntax.diagnostics import Code, Source, Span, error
from cardproof.syntax.layout import span_of
from cardproof.syntax.prose import parse_prose

_SEQUENCES = {"names", "name_list", "members", "parameters", "block", "settings"}
_SEQUENCES |= {"arguments", "keys", "start", "variable", "case", "place"}
_WRAPPERS = {"lone_assertion", "lone_expression", "only_case", "reading", "otherwise", "dimension"}
_WRAPPERS |= {"subscript", "number", "card", "name"}
_WRAPPERS |= {"additive", "multiplicative", "direction", "duty_kind", "expectation", "extreme", "bracketed"}
_OPERATORS = {"either": "or", "both": "and", "equal": "==", "within": "in"}
_OPERATORS |= {"number_range": "to", "rotation": "from"}
_CONSTANTS = {"always": "always", "at_end": "end"}
# Rules whose children are the node's fields, in order. Many share the node's name.
_NODES: dict[str, Callable[..., t.Node]] = {
    **{node.__name__.lower(): node for node in (t.Let, t.Deal, t.Shuffle, t.Show, t.Given, t.Expect, t.Win)},
    **{node.__name__.lower(): node for node in (t.Default, t.Replace, t.Can, t.Index, t.Attribute, t.Call)},
    "setting": t.Default,
    "while_loop": t.While,
    "repeat_loop": t.Repeat,
    "for_loop": t.For,
    "given_parameter": t.Parameter,
    "best": t.Pick,
    "first": t.Pick,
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


class CodeBuilder(Transformer_NonRecursive[Token, Any]):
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

    def _move_card(self, at: Span, card: t.Expression, direction: Token, target: t.Expression) -> t.Move:
        return t.Move(at, card, target, direction == "under")

    def _move_all(self, at: Span, *parts: Any) -> t.Move:
        return replace(self._move_card(at, *parts), several=True)

    def _move_top(self, at: Span, count: t.Expression, *parts: Any) -> t.Move:
        return replace(self._move_all(at, *parts), count=count)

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
