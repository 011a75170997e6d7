"""`cardproof lsp`"""

import click


@click.command("lsp")
# Some editors pass this unasked.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> None:
    """Serve an editor over standard input and output."""
    from cardproof.lsp.server import serve

    serve()
