"""`cardproof list`"""

import click

from cardproof.cli import flags
from cardproof.cli.terminal import Styled, say, say_json

_HEADINGS = {"games": "Games", "variants": "Variants, for --with", "libraries": "Libraries, for `use`"}


@click.command("list")
@flags.as_json
def command(as_json: bool) -> None:
    """Show the bundled games, variants and libraries."""
    from cardproof.check.imports import bundled
    from cardproof.syntax import tree
    from cardproof.syntax.files import read_source
    from cardproof.syntax.parser import parse_file
    from cardproof.wording import english

    groups: dict[str, list[dict[str, object]]] = {group: [] for group in _HEADINGS}
    notes: dict[str, str] = {}
    for name, path in bundled().items():
        file = parse_file(read_source(path))
        entry: dict[str, object] = {"name": name, "title": file.header.title, "path": str(path)}
        if file.header.base:
            entry["of"] = file.header.base.text
            notes[name] = f"of {file.header.base.text}"
        for players in (d for d in file.declarations if isinstance(d, tree.Players)):
            entry["players"] = list(range(players.least, players.most + 1))
            least = f"{players.least} to " if players.least < players.most else ""
            notes[name] = least + english.counted(players.most, "player")
        groups[{"game": "games", "variant": "variants", "library": "libraries"}[file.header.kind]].append(
            entry
        )
    if as_json:
        say_json(groups)
        return
    entries = [entry for group in groups.values() for entry in group]
    names, titles = (max(len(str(entry[column])) for entry in entries) for column in ("name", "title"))
    for group, heading in _HEADINGS.items():
        say(Styled(heading, "bold"))
        for entry in sorted(groups[group], key=lambda entry: str(entry.get("of", ""))):
            note = notes.get(str(entry["name"]), "")
            say(f"{entry['name']:{names}}  {entry['title']:{titles}}  {note}".rstrip(), indent=2)
