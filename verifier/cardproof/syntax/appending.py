"""Adds lines to the end of a user's file, and leaves each byte before them as it is."""

import json
import os
import re
from pathlib import Path

from cardproof.syntax.diagnostics import Code, Source, error
from cardproof.syntax.files import read_source, source_of, write_atomically


class Appending:
    """The file as it was when this was made."""

    def __init__(self, path: Path) -> None:
        self.path, self._data = path, path.read_bytes()
        self._source = read_source(path)

    def source_with(self, lines: str) -> Source:
        """What the file will read as."""
        return (
            source_of(self._source.name, self._source.text + self._gap() + lines) if lines else self._source
        )

    def append(self, lines: str) -> None:
        """In the file's encoding and with its line ends. A link stays a link, and the file keeps its mode."""
        encoding = json.detect_encoding(self._data)
        line_end = re.search(r"\r\n?|\n", self._data.decode(encoding))
        text = (self._gap() + lines).replace("\n", line_end[0] if line_end else "\n")
        try:
            if self.path.read_bytes() != self._data:
                raise edited_meanwhile(self.path)
            if not os.access(self.path, os.W_OK):
                raise error(Code.FILE, f"{self.path} is read-only, so nothing was written")
            added = text.encode(self._without_mark(encoding))
            write_atomically(self.path.resolve(), self._data + added, self.path.stat().st_mode)
        except OSError as problem:
            raise error(Code.FILE, f"cannot write to {self.path}: {problem.strerror}") from None

    def _gap(self) -> str:
        """It ends the last line, and leaves one empty."""
        text = self._source.text
        return "" if text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"

    def _without_mark(self, encoding: str) -> str:
        """The codec that goes on in that encoding, and does not start with another byte-order mark."""
        if encoding in ("utf-16", "utf-32"):
            return f"{encoding}-{'le' if self._data.startswith(bytes([0xFF, 0xFE])) else 'be'}"
        return encoding.removesuffix("-sig")


def edited_meanwhile(path: Path) -> Exception:
    return error(Code.FILE, f"{path} was edited meanwhile, so nothing was written", hint="run it again")
