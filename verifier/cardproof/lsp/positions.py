"""Between offsets in a `Source` and an editor's lines and columns.

An editor counts UTF-16 units (or another unit that it asks for) of the text as typed, while a
source has its accents composed and its invisible marks removed.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from lsprotocol.types import Position, Range
from pygls.workspace import PositionCodec

from cardproof.syntax.diagnostics import Source, Span
from cardproof.syntax.files import source_of


class Ruler:
    def __init__(self, source: Source, typed: str, codec: PositionCodec) -> None:
        self._typed = re.split(r"\r\n|\r|\n", typed)
        self._starts = [0, *accumulate(len(line) + 1 for line in source.lines[:-1])]
        self._codec = codec

    def offset(self, position: Position) -> int:
        number = min(position.line, len(self._starts) - 1)
        line = self._typed[number]
        column = bisect_left(range(len(line)), position.character, key=lambda n: self._units(line[:n]))
        return self._starts[number] + _length(line[:column])

    def range(self, span: Span) -> Range:
        return Range(self._position(span.start), self._position(span.end))

    def _position(self, offset: int) -> Position:
        number = bisect_right(self._starts, offset) - 1
        line, wanted = self._typed[number], offset - self._starts[number]
        column = bisect_right(range(len(line) + 1), wanted, key=lambda n: _length(line[:n])) - 1
        return Position(number, self._units(line[:column]))

    def _units(self, text: str) -> int:
        return int(self._codec.client_num_units(text))


def _length(typed: str) -> int:
    return len(source_of("", typed).text)
