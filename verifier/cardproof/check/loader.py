"""From names and paths to a checked ruleset."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cardproof.check.checker import Checker
from cardproof.check.claim_words import as_meant, with_claims_as_meant
from cardproof.check.imports import Imports, is_bundled, locate
from cardproof.check.merge import merge
from cardproof.check.own_names import set_apart
from cardproof.check.ruleset import Ruleset
from cardproof.check.secrets import KEEPS_SECRETS
from cardproof.syntax import tree
from cardproof.syntax.diagnostics import CardproofError, Code, Source, Span, did_you_mean, error
from cardproof.syntax.files import source_of
from cardproof.syntax.parser import parse_assertion


def load(game: str | Path, variants: Sequence[str | Path] = ()) -> Ruleset:
    """Read and check a game, by path or bundled name, with `variants` stacked on it in order."""
    return load_paths([locate(name) for name in (game, *variants)])


def load_paths(paths: Sequence[Path]) -> Ruleset:
    ruleset = assemble(paths)
    Checker(ruleset).check_all()
    return ruleset


def assemble(paths: Sequence[Path], unsaved: Mapping[Path, Source] | None = None) -> Ruleset:
    """Merged, but not yet checked. `unsaved` holds an editor's text for some files, by resolved path."""
    imports = Imports(unsaved or {})
    roots = imports.read_all(paths)
    games = [file for file in imports.files if file.header.kind == "game"]
    if len(games) > 1:
        stranger = next(file for file in reversed(imports.files) if games[1] in (file, *imports.uses[file]))
        title = f"this belongs to {games[1].header.title}, and cannot be added to {games[0].header.title}"
        hint = "a variant fits only the game that it names after `of`"
        raise error(Code.IMPORT, title, stranger.header.span, hint)
    files, warnings = set_apart(imports)
    files = {read: with_claims_as_meant(file, files.values()) for read, file in files.items()}
    ruleset = Ruleset(tuple(files.values()), tuple(files[root] for root in roots), warnings=warnings)
    merge(ruleset, {files[file]: {files[other] for other in used} for file, used in imports.uses.items()})
    return ruleset


def claim_from_text(ruleset: Ruleset, text: str) -> tree.Claim:
    """The ruleset's claim of that name, or else a new claim that says `text`."""
    named = ruleset.claims.get(text.strip())
    # A claim that a bundled game gains takes no name from the user's own defs.
    own = ruleset.values.get(text.strip())
    if named and not (own and is_bundled(named.span.source) and not is_bundled(own.span.source)):
        return named
    source = source_of("--claim", text)
    try:
        return _new_claim(ruleset, source, text)
    except CardproofError:
        name, claims = text.strip(), [*ruleset.claims, KEEPS_SECRETS]
        hint = did_you_mean(name, claims) if re.fullmatch(r"[\w -]+", name) else ""
        # The name of a def or a variable may be nearer still, and then the error already says so.
        if not hint or hint != did_you_mean(name, [*claims, *ruleset.values]):
            raise
        title = f"no claim is called `{name}`"
        raise error(Code.UNKNOWN_NAME, title, Span(source, 0, len(source.text)), hint) from None


def _new_claim(ruleset: Ruleset, source: Source, text: str) -> tree.Claim:
    assertion = as_meant(parse_assertion(source), ruleset.files)
    at = assertion.span
    claim = tree.Claim(at, tree.Name(at, text), tree.Doc(at), "true", None, assertion)
    Checker(ruleset).check_extra(claim)
    return claim
