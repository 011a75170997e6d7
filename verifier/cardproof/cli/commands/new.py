"""`cardproof new`"""

import os
import textwrap
from pathlib import Path
from string import Template

import click

from cardproof.check.ruleset import Ruleset
from cardproof.cli.terminal import quoted, say
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, error, printable

_TEMPLATES = Path(__file__).parent / "templates"


@click.command("new")
@click.argument("name")
@click.option("--from", "base", metavar="GAME", help="Write a variant of this game.")
def command(name: str, base: str | None) -> None:
    """Write NAME.cards: a small working game, or a variant."""
    from cardproof.check.imports import SUFFIX

    path = Path(name.removesuffix(SUFFIX) + SUFFIX)
    words = path.name.removesuffix(SUFFIX).replace("-", " ").replace("_", " ").replace('"', "").split()
    if not words or printable(name) != name or "\n" in name:
        raise error(Code.FILE, f"`{name}` cannot be the name of a game", hint="try my-game")
    fields = {"title": " ".join(word[0].upper() + word[1:] for word in words)}
    if base is not None:
        fields |= _about_base(base, path)
    template = _TEMPLATES / ("game.txt" if base is None else "variant.txt")
    _create(path, Template(template.read_text(encoding="utf-8")).substitute(fields))
    written = quoted(path)
    say(f"Wrote {path}. Try:")
    say(f"cardproof run {written}\ncardproof verify {written}", indent=2)
    # A variant that is named like its game hides it.
    if base and base + SUFFIX != str(path):
        say(f"cardproof diff {quoted(base)} {written}", indent=2)
    if base is not None:
        say(f"The rules that it starts from are in {fields['file']}")


def _about_base(base: str, path: Path) -> dict[str, str]:
    from cardproof.check.imports import SUFFIX, bundled, locate
    from cardproof.check.loader import load
    from cardproof.ir.configure import table_sizes

    ruleset, found = load(base), locate(base)
    # Refuses a library.
    table_sizes(ruleset)
    if found == bundled().get(base):
        return {"base": base, "file": str(found), "names": _names(ruleset)}
    reference = Path(os.path.relpath(found.resolve(), path.parent.resolve())).as_posix()
    if found.suffix != SUFFIX or '"' in reference or printable(reference) != reference:
        raise error(
            Code.FILE, f"a variant cannot name {found}", hint=f"give it a plain name ending in {SUFFIX}"
        )
    return {"base": f'"{reference}"', "file": str(found), "names": _names(ruleset)}


def _names(ruleset: Ruleset) -> str:
    """As a variant would write them."""
    values, steps = ruleset.values.values(), ruleset.steps.values()
    groups = {
        "options": list(ruleset.options),
        "zones": [_with_index(d) for d in values if isinstance(d, tree.Zone)],
        "vars": [_with_index(d) for d in values if isinstance(d, tree.Var) and not isinstance(d, tree.Tally)],
        "defs": [_with_parameters(d) for d in values if isinstance(d, tree.Def)],
        "steps": [_with_parameters(d) for d in steps if not isinstance(d, tree.Action)],
        "actions": [_with_parameters(d) for d in steps if isinstance(d, tree.Action)],
        "duties": [name for name, d in ruleset.duties.items() if not d.is_advice],
    }
    lines = []
    for kind, names in groups.items():
        # A line does not break at a no-break space.
        text = ", ".join(name.replace(" ", "\N{NO-BREAK SPACE}") for name in names)
        lines += textwrap.wrap(
            text,
            100,
            initial_indent=f"#   {kind:9}",
            subsequent_indent="#" + " " * 12,
            break_long_words=False,
        )
    return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")


def _with_index(family: tree.Zone | tree.Var) -> str:
    index = f"[{' '.join(family.dimension.span.text.split())}]" if family.dimension else ""
    return family.name.text + index


def _with_parameters(rule: tree.Def | tree.Step) -> str:
    parameters = [f"{p.name.text}: {p.type.span.text}" if p.type else p.name.text for p in rule.parameters]
    return rule.name.text + (f"({', '.join(parameters)})" if parameters else "")


def _create(path: Path, text: str) -> None:
    """The name is taken first, so that nothing is overwritten even by two commands at once."""
    from cardproof.syntax.files import write_atomically

    is_taken = False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("x").close()
        is_taken = True
        write_atomically(path, text)
    except OSError as problem:
        if is_taken:
            path.unlink(missing_ok=True)
        elif os.path.lexists(path):
            raise error(Code.FILE, f"{path} already exists", hint="choose another name") from None
        raise error(Code.FILE, f"cannot write {path}: {problem.strerror}") from None
