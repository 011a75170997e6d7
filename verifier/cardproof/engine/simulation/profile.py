"""Finds which rules a simulation spends its time on."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from threading import Event, Thread
from typing import Any

from cardproof.engine.native.state import Site
from cardproof.engine.python.functions import Function
from cardproof.engine.python.program import compiled
from cardproof.ir import program as ir

_SAMPLE_SECONDS = 0.001


@dataclass
class Profile:
    """In seconds. `playing` includes what no rule is to blame for, such as the bots' own work."""

    compiling: float = 0.0
    playing: float = 0.0
    spent: dict[Site, float] = field(default_factory=lambda: defaultdict(float))

    @contextmanager
    def sampling(self, sites: Callable[[], Sequence[Site]]) -> Iterator[None]:
        """For native code, which is too quick to time. `sites` says where each busy thread is now."""
        is_over = Event()

        def sample() -> None:
            last = time.perf_counter()
            while not is_over.wait(_SAMPLE_SECONDS):
                now = time.perf_counter()
                for site in sites():
                    self.spent[site] += now - last
                    self.playing += now - last
                last = now

        sampler = Thread(target=sample)
        sampler.start()
        try:
            yield
        finally:
            is_over.set()
            sampler.join()

    def timed(self, program: ir.Program) -> ir.Program:
        """A copy that the interpreter plays node by node, and against the clock."""
        program = replace(program)
        code = compiled(program)
        for at, node in enumerate(program.nodes):
            if at not in code.pauses:
                code.stretches[at] = self._timing(at, code.single_nodes.__getitem__, at)
            for offer in code.offers[at] if isinstance(node, ir.Choose) else ():
                for name in ("legal", "test_duties", "test_advice"):
                    site: Site = "advice" if name == "test_advice" else "moves", offer.offer.action
                    setattr(offer, name, self._timing(site, getattr(type(offer), name).func, offer))
        return program

    def _timing(self, site: Site, write: Callable[[Any], Function], subject: object) -> Function:
        """The function is still written on first use, and off the clock."""
        function: Function | None = None

        def run(*arguments: object) -> object:
            nonlocal function
            start = time.perf_counter()
            if function is None:
                function = write(subject)
                written = time.perf_counter()
                self.compiling += written - start
                self.playing -= written - start
                start = written
            result = function(*arguments)
            self.spent[site] += time.perf_counter() - start
            return result

        return run
