"""The prover's trace: `info` follows the searches, and `debug` each candidate invariant."""

import logging
import os

from cardproof.syntax.diagnostics import Code, error, printable

log = logging.getLogger("cardproof.prove")
_LEVELS = {"info": logging.INFO, "debug": logging.DEBUG}


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """A line to each record, with its process, since workers write side by side."""
        return f"[{record.process}] {printable(' '.join(record.getMessage().splitlines()))}"


def start() -> None:
    """Obeys CARDPROOF_LOG. Workers inherit both the variable and the standard error stream."""
    wanted = os.environ.get("CARDPROOF_LOG", "").lower()
    if wanted and wanted not in _LEVELS:
        raise error(Code.OPTION, f"CARDPROOF_LOG cannot be `{wanted}`", hint="write info or debug")
    if wanted and not log.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(_Formatter())
        log.addHandler(handler)
        log.setLevel(_LEVELS[wanted])
