"""Lets a user's file keep a name that a bundled file declares too.

Bundled rules gain names from release to release, and none of those may break a ruleset that already has
it. So the bundled one is renamed, and commands, moves and saved games go on meaning the user's.
Between two bundled libraries, the one that is used first keeps the name.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cardproof.check.imports import Imports, is_bundled
from cardproof.check.merge import keyword_of
from cardproof.check.renaming import NAMESPACES, Key, Renaming
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import Code, Diagnostic

# The language gives these their meaning, so a ruleset can have only one of each.
_UNIQUE: set[Key] = {("step", "main"), ("value", "rank"), ("value", "suit")}


@dataclass(frozen=True)
class _Declared:
    file: tree.File
    node: tree.Named | tree.Member

    @property
    def is_bundled(self) -> bool:
        return is_bundled(self.file.source)


@dataclass(frozen=True)
class _Clash:
    key: Key
    own: _Declared
    bundled: _Declared
    # The other bundled files that declare it.
    rivals: frozenset[tree.File]


def set_apart(imports: Imports) -> tuple[dict[tree.File, tree.File], list[Diagnostic]]:
    """Each file as it is to be merged, and a warning for each name that was declared on both sides."""
    clashes = list(_clashes(imports.files))
    if not clashes:
        return {file: file for file in imports.files}, []
    theirs = {
        file: [clash for clash in clashes if _means_bundled(file, clash, imports)] for file in imports.files
    }
    taken = {name for file, meant in theirs.items() for name in _names_taken(file, is_renamed=bool(meant))}
    new_names = {clash: _new_name(clash, taken) for clash in clashes}
    files = {
        file: Renaming({clash.key: new_names[clash] for clash in meant}).of_file(file) if meant else file
        for file, meant in theirs.items()
    }
    return files, [_warning(clash, new_names[clash]) for clash in clashes if not clash.own.is_bundled]


def _clashes(files: list[tree.File]) -> Iterator[_Clash]:
    """Two of the user's are left for the merge to refuse, and so are two bundled ones but for libraries."""
    declared: dict[Key, dict[tree.File, _Declared]] = defaultdict(dict)
    for key, earlier, later in _declared_twice(files):
        if key not in _UNIQUE:
            declared[key] |= {earlier.file: earlier, later.file: later}
    for key, by_file in declared.items():
        bundled = [each for each in by_file.values() if each.is_bundled]
        keeper = next((each for each in by_file.values() if not each.is_bundled), None) or bundled[0]
        if len(bundled) == 1 or all(each.file.header.kind == "library" for each in bundled):
            for each in (each for each in bundled if each is not keeper):
                rivals = frozenset(other.file for other in bundled if other is not each)
                yield _Clash(key, keeper, each, rivals)


def _declared_twice(files: list[tree.File]) -> Iterator[tuple[Key, _Declared, _Declared]]:
    standing: dict[Key, _Declared] = {}
    # Members count as they are once every kind has been replaced or dropped.
    members: dict[tuple[str, bool], list[_Declared]] = {}
    for file in files:
        for declaration in file.declarations:
            match declaration:
                case tree.Drop(keyword=keyword, name=name) if keyword.text in NAMESPACES:
                    gone = standing.pop((NAMESPACES[keyword.text], name.text), None)
                    if gone and keyword.text == "kind":
                        members.pop((name.text, gone.is_bundled), None)
                case tree.Replace(definition=tree.Kind(name=name) as kind):
                    if old := standing.get(("value", name.text)):
                        members[name.text, old.is_bundled] = [_Declared(file, m) for m in kind.members]
                case tree.Players() | tree.PackInPlay():
                    pass
                case tree.Named(name=name):
                    key, new = (NAMESPACES[keyword_of(declaration)], name.text), _Declared(file, declaration)
                    if standing.setdefault(key, new) is not new:
                        yield key, standing[key], new
                    if isinstance(declaration, tree.Kind):
                        members[name.text, new.is_bundled] = [_Declared(file, m) for m in declaration.members]
    for member in (member for kind in members.values() for member in kind):
        key = "value", member.node.name.text
        if standing.setdefault(key, member) is not member:
            yield key, standing[key], member


def _names_taken(file: tree.File, is_renamed: bool) -> Iterator[str]:
    """A file that keeps its names may refer to a new one. In any other, a local name could hide it."""
    for node in (node for declaration in file.declarations for node in tree.descendants(declaration)):
        if isinstance(node, tree.Named | tree.Member):
            yield node.name.text
        elif is_renamed and isinstance(node, tree.Name):
            yield node.text


def _new_name(clash: _Clash, taken: set[str]) -> str:
    (namespace, name), stem = clash.key, Path(clash.bundled.file.source.name).stem
    new = f"{name} ({stem})" if namespace == "example" else f"{stem.replace('-', '_')}_{name}"
    while new in taken:
        new += "_"
    return new


def _means_bundled(file: tree.File, clash: _Clash, imports: Imports) -> bool:
    """A game or variant means what it builds on. A library may also lean on the game that uses it."""
    known = {file, *imports.uses[file]}
    if is_bundled(file.source):
        return clash.bundled.file in known or clash.rivals.isdisjoint(known)
    return file.header.kind != "library" and clash.bundled.file in known and clash.own.file not in known


def _warning(clash: _Clash, new_name: str) -> Diagnostic:
    own, bundled = clash.own.node, clash.bundled.node
    title = f"{clash.bundled.file.header.title} has its own `{own.name.text}`, and goes on using that"
    hint = "choose another name"
    if isinstance(own, tree.Named) and type(own) is type(bundled):
        hint += f", or write `replace {keyword_of(own)} …` to change it"
    related = ((bundled.name.span, f"this one goes by `{new_name}`"),)
    return Diagnostic(Code.NAME_IN_USE, title, own.name.span, hint, related)
