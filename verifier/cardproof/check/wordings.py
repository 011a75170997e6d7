"""Checks the `wording` lines, and settles which one stands for each name."""

from dataclasses import dataclass

from cardproof.check.reporter import Reporter
from cardproof.check.ruleset import Ruleset
from cardproof.check.types import ANYTHING, BOOL, ListType
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, did_you_mean

# The part of an action under which the wording of its moves is kept. No argument has this name.
MOVE = "()"


@dataclass
class _Misfit(Exception):
    code: Code
    title: str
    at: tree.Node
    hint: str = ""


def check_wordings(ruleset: Ruleset, report: Reporter) -> None:
    """Call it once every definition has its type."""
    for position, file in enumerate(ruleset.files):
        for wording in file.declarations:
            if not isinstance(wording, tree.Wording):
                continue
            try:
                _settle(ruleset, wording)
            except _Misfit as misfit:
                # A variant that changes a rule need not know that it had a wording.
                if wording.name.text not in _changed_by(ruleset, ruleset.files[position + 1 :]):
                    report(misfit.code, misfit.title, misfit.at, misfit.hint)


def chosen_parameters(action: tree.Step) -> list[tree.Parameter]:
    return [parameter for parameter in action.parameters if parameter.source]


def is_group(ruleset: Ruleset, parameter: tree.Parameter) -> bool:
    return isinstance(ruleset.types.get(parameter.name), ListType)


def _changed_by(ruleset: Ruleset, files: tuple[tree.File, ...]) -> set[str]:
    sources = [file.source for file in files]
    changed = [old for new, old in ruleset.replaced.items() if new.span.source in sources]
    changed += [old for old, drop in ruleset.dropped.items() if drop.span.source in sources]
    members = [member for old in changed if isinstance(old, tree.Kind) for member in old.members]
    return {named.name.text for named in (*changed, *members)}


def _settle(ruleset: Ruleset, wording: tree.Wording) -> None:
    named = ruleset.meanings[wording.name] = _named(ruleset, wording)
    part = _part(ruleset, wording.part, named) if wording.part else ""
    if isinstance(named, tree.Action) and wording.parameters:
        _check_move(ruleset, wording, named)
        part = MOVE
    else:
        _check_parameters(ruleset, wording, 0 if part else _arity(named))
    _check_quotes(ruleset, wording)
    is_clause = not part and ruleset.types.get(named) in (BOOL, ANYTHING) and not wording.sort
    if wording.denial and not is_clause:
        title = f"`{wording.name.text}` is neither true nor false"
        raise _Misfit(Code.TYPE, title, wording.denial, "leave out the `else`")
    earlier = ruleset.wordings.get((named, part))
    if earlier and earlier.span.source is wording.span.source:
        title = f"`{(wording.part or wording.name).text}` has a wording already"
        raise _Misfit(
            Code.COLLISION, title, wording.name, f"see line {earlier.span.line}, and keep one of them"
        )
    ruleset.wordings[named, part] = wording


def _named(ruleset: Ruleset, wording: tree.Wording) -> tree.Definition | tree.Member:
    name, sort = wording.name, wording.sort
    if sort and sort.text not in ("step", "action"):
        hint = f'write just `wording {name.text} "…"`; only a `step` or an `action` says what it is'
        raise _Misfit(Code.SYNTAX, f"did not expect `{sort.text}` here", sort, hint)
    members = {text: member for text, (_, member) in ruleset.members.items()}
    known: dict[str, tree.Definition | tree.Member] = (
        {**ruleset.steps} if sort else {**ruleset.values, **members}
    )
    if name.text in known:
        return known[name.text]
    if name.text in ruleset.steps:
        raise _Misfit(Code.TYPE, f"`{name.text}` is a step", name, f"write `step {name.text}`")
    owners = [option for option, about in ruleset.options.items() if name.text in about.values]
    if owners and not sort:
        hint = f"write `wording {name.text} of {owners[0]}`"
        raise _Misfit(Code.TYPE, f"`{name.text}` is a value of an option", name, hint)
    title = f"{'no step or action' if sort else 'nothing'} is called `{name.text}`"
    raise _Misfit(Code.UNKNOWN_NAME, title, name, did_you_mean(name.text, known))


def _part(ruleset: Ruleset, part: tree.Name, named: tree.Definition | tree.Member) -> str:
    owner = named.name.text
    if isinstance(named, tree.Step):
        arguments = {parameter.name.text: parameter.name for parameter in named.parameters}
        if part.text not in arguments:
            hint = f"it takes {', '.join(arguments) or 'none'}"
            raise _Misfit(Code.UNKNOWN_NAME, f"`{owner}` has no argument `{part.text}`", part, hint)
        ruleset.meanings[part] = arguments[part.text]
        return part.text
    if not isinstance(named, tree.Option):
        hint = "`of` goes with a value of an option, or an argument of a step or action"
        raise _Misfit(Code.TYPE, f"`{owner}` has no parts to word", part, hint)
    type_ = ruleset.scalar_type(named)
    values = [*type_.members] or [str(value) for value in named.values if isinstance(value, int)]
    is_any_number = named.values == ("number",) and part.span.text.isdigit()
    if part.span.text not in values and not is_any_number:
        hint = 'word the option itself: "…" else "…"' if type_ == BOOL else did_you_mean(part.text, values)
        raise _Misfit(Code.OPTION, f"`{part.span.text}` is no value of `{owner}`", part, hint)
    return part.span.text


def _arity(named: tree.Definition | tree.Member) -> int:
    if isinstance(named, tree.Zone | tree.Var):
        return 1 if named.dimension else 0
    return len(named.parameters) if isinstance(named, tree.Def) else 0


def _check_parameters(ruleset: Ruleset, wording: tree.Wording, arity: int) -> None:
    name, named = wording.name.text, ruleset.meanings[wording.name]
    if len(wording.parameters) != arity:
        if not arity:
            raise _Misfit(Code.TYPE, f"the wording of `{name}` names no arguments", wording.parameters[0])
        taken = [parameter.name.text for parameter in named.parameters] if isinstance(named, tree.Def) else []
        hint = f"write `{name}({', '.join(taken)})`" if taken else f"write `{name}[x]`"
        raise _Misfit(Code.TYPE, f"this must name what `{name}` takes", wording.name, hint)
    if isinstance(named, tree.Def | tree.Zone | tree.Var) and arity:
        originals = [p.name for p in named.parameters] if isinstance(named, tree.Def) else [named.dimension]
        for parameter, original in zip(wording.parameters, originals, strict=True):
            ruleset.types[parameter] = ruleset.types.get(original or named, ANYTHING)


def _check_move(ruleset: Ruleset, wording: tree.Wording, action: tree.Action) -> None:
    name, chosen = action.name.text, chosen_parameters(action)
    if len(wording.parameters) != len(chosen):
        names = ", ".join(parameter.name.text for parameter in chosen)
        hint = f"write `{name}({names})`" if chosen else "the player chooses none"
        title = f"this must name the arguments of `{name}` that the player chooses"
        raise _Misfit(Code.TYPE, title, wording.name, hint)
    if sum(is_group(ruleset, parameter) for parameter in chosen) > 1:
        hint = "a move does not show where one group ends and the next begins"
        raise _Misfit(Code.TYPE, f"`{name}` has more than one group of cards", wording.name, hint)
    for alias, parameter in zip(wording.parameters, chosen, strict=True):
        ruleset.types[alias] = ruleset.types.get(parameter.name, ANYTHING)


def _check_quotes(ruleset: Ruleset, wording: tree.Wording) -> None:
    parameters = {parameter.text: parameter for parameter in wording.parameters}
    for words in filter(None, (wording.words, wording.denial)):
        if not words.parts:
            raise _Misfit(Code.MISSING, "this wording has no words", words)
        for quoted in (part for part in words.parts if not isinstance(part, str)):
            if not (isinstance(quoted, tree.Name) and quoted.text in parameters):
                hint = f"it can quote {', '.join(parameters)}" if parameters else "it has none"
                raise _Misfit(Code.MISPLACED, "a wording can quote only its own arguments", quoted, hint)
            ruleset.meanings[quoted] = parameters[quoted.text]
