"""`cardproof docs`: a finished site of rulebooks."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cardproof.cli import flags
from cardproof.cli.terminal import say, say_json


@click.command("docs")
@click.argument("games", metavar="GAME...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the site goes.",
)
@flags.variants
@click.option("--no-verify", is_flag=True, help="Use only the evidence already stored.")
@flags.jobs
@flags.no_cache
@flags.as_json
@click.pass_context
def command(
    context: click.Context,
    games: tuple[str, ...],
    folder: Path,
    variants: tuple[str, ...],
    no_verify: bool,
    jobs: int | None,
    no_cache: bool,
    as_json: bool,
) -> None:
    """Verify games and publish their rulebooks as a web site."""
    from cardproof.cli.loading import load
    from cardproof.engine.cores import core_count
    from cardproof.ir.configure import configure
    from cardproof.publish.sphinx.site import build_site, page_names
    from cardproof.wording.english import counted

    rulesets = page_names([load(game, variants) for game in games])
    for ruleset in rulesets.values():
        configure(ruleset)
    if no_cache:
        context.with_resource(_passing_cache())
    doing = "Writing" if no_verify else "Verifying"
    warnings = build_site(
        rulesets,
        folder,
        jobs or core_count(),
        search=not no_verify,
        announce=lambda ruleset: say(f"{doing} {ruleset.title}…", stderr=True),
    )
    for warning in warnings:
        say(warning, stderr=True)
    if as_json:
        pages = {ruleset.name: str(folder / f"{page}.html") for page, ruleset in rulesets.items()}
        say_json({"pages": pages, "warnings": warnings})
    else:
        say(f"Wrote {counted(len(rulesets), 'rulebook')}. Open {folder / 'index.html'}")


@contextmanager
def _passing_cache() -> Iterator[None]:
    """An empty one, for the verifier and the pages alike."""
    before = os.environ.get("CARDPROOF_CACHE", "")
    with tempfile.TemporaryDirectory(prefix="cardproof-cache-") as os.environ["CARDPROOF_CACHE"]:
        try:
            yield
        finally:
            os.environ["CARDPROOF_CACHE"] = before
