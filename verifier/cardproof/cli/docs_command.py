"""`cardproof docs`: a finished site of rulebooks."""

from pathlib import Path

import click

from cardproof.cli import flags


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
def command(
    games: tuple[str, ...], folder: Path, variants: tuple[str, ...], no_verify: bool, jobs: int | None
) -> None:
    """Verify games and publish their rulebooks as a web site."""
    from cardproof.check.loader import load
    from cardproof.cli.terminal import say
    from cardproof.ir.configure import configure
    from cardproof.prove.pool import core_count
    from cardproof.prove.verify import verify
    from cardproof.publish.site import build_site, page_names

    rulesets = page_names([load(game, variants) for game in games])
    for ruleset in rulesets.values():
        configure(ruleset)
    for ruleset in () if no_verify else rulesets.values():
        say(f"Verifying {ruleset.title}…", stderr=True)
        verify(ruleset, jobs=jobs)
    for warning in build_site(rulesets, folder, jobs or core_count()):
        say(warning, stderr=True)
    count = "1 rulebook" if len(rulesets) == 1 else f"{len(rulesets)} rulebooks"
    say(f"Wrote {count}. Open {folder / 'index.html'}")
