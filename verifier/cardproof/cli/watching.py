"""`verify --watch`: a run after every save, which is dropped if a file is saved again before it ends."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from cardproof.check.imports import locate
from cardproof.check.loader import assemble
from cardproof.cli import terminal
from cardproof.cli.verify_run import Request, run
from cardproof.prove.jobs import witness_path
from cardproof.prove.pool import Pool
from cardproof.syntax.diagnostics import CardproofError
from cardproof.syntax.stamps import Stamps

_LOOK_EVERY = 0.2


def run_on_every_save(request: Request, workers: int | None) -> NoReturn:
    watched = Stamps(map(locate, (*request.games, *request.variants)))
    while True:
        # Workers stay from run to run, unless they had to be stopped.
        with Pool(workers) as pool, suppress(InterruptedError):
            pool.warm_up()
            while not pool.is_stopped:
                watched.renew()
                _run_once(request, pool, watched)
                terminal.say("Watching for changes; Ctrl-C stops.", stderr=True)
                while not watched.have_changed():
                    time.sleep(_LOOK_EVERY)
        terminal.say("A file has changed; starting again.", stderr=True)


def _run_once(request: Request, pool: Pool, watched: Stamps) -> None:
    for game in request.games:
        with suppress(CardproofError):
            watched.add(_files_of(game, request.variants))
    try:
        with _stopping_at_a_change(pool, watched):
            run(request, pool)
    except CardproofError as problem:
        terminal.say(str(problem), stderr=True)
        # A file that does not parse is not among the ruleset's, but is the one about to be mended.
        watched.add(Path(found.span.source.name) for found in problem.diagnostics if found.span)


def _files_of(game: str, variants: Iterable[str]) -> list[Path]:
    ruleset = assemble([locate(name) for name in (game, *variants)])
    witnesses = (witness for claim in ruleset.claims.values() for witness in claim.witnesses)
    return [*ruleset.paths.values(), *(witness_path(ruleset, witness) for witness in witnesses)]


@contextmanager
def _stopping_at_a_change(pool: Pool, watched: Stamps) -> Iterator[None]:
    is_over = threading.Event()

    def look() -> None:
        while not is_over.wait(_LOOK_EVERY):
            if watched.have_changed():
                pool.stop()
                return

    looking = threading.Thread(target=look, daemon=True)
    looking.start()
    try:
        yield
    finally:
        is_over.set()
        looking.join()
