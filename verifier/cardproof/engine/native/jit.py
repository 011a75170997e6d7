"""Turns a module into machine code for this processor, and calls it."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cardproof.engine.native.assembly import Module, Place

# Beyond these, compiling takes longer than most runs of the interpreter.
_MOST_INSTRUCTIONS = 400_000
_MOST_BYTES = 1 << 28


class Unavailable(Exception):
    """Native code cannot run here, or not for these rules. The message says why."""


@cache
def _llvm() -> Any:
    try:
        from llvmlite import binding

        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.check_jit_execution()
    except (ImportError, OSError, RuntimeError) as problem:
        raise Unavailable(f"LLVM cannot run here: {problem}") from problem
    return binding


@cache
def processor_features() -> str:
    try:
        return str(_llvm().get_host_cpu_features().flatten())
    except RuntimeError:
        return ""


def check_size(module: Module) -> None:
    if sum(len(f.lines) for f in module.functions.values()) > _MOST_INSTRUCTIONS or module.size > _MOST_BYTES:
        raise Unavailable("these rules are too large to compile")


class Code:
    """A compiled module. The addresses of its functions are good for as long as it is kept."""

    def __init__(self, module: Module, optimise: bool = True) -> None:
        check_size(module)
        llvm = _llvm()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=processor_features(), opt=int(optimise), jit=True
        )
        parsed = llvm.parse_assembly(str(module), llvm.create_context())
        parsed.triple, parsed.data_layout = machine.triple, str(machine.target_data)
        parsed.verify()
        passes = llvm.create_new_module_pass_manager()
        if optimise:
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
            passes.add_instruction_combine_pass()
            passes.add_simplify_cfg_pass()
        passes.run(parsed, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(1)))
        self._engine = llvm.create_mcjit_compiler(parsed, machine)
        self._engine.finalize_object()
        self.size = module.size

    def address(self, name: str) -> int:
        return int(self._engine.get_function_address(name))


class Memory:
    """A block for the code to work in. Each thread needs its own."""

    def __init__(self, code: Code, size: int = 0) -> None:
        """`size` is for other code that works in the same block, if it needs more."""
        self._code = code
        self._run = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)(code.address("run"))
        self._bytes = np.zeros(max(code.size, size) // 8 + 1, np.int64).view(np.uint8)
        self._address = self._bytes.ctypes.data

    def __getitem__(self, place: Place) -> NDArray[Any]:
        return self._bytes[place.offset : place.end].view(
            f"{'i' if place.is_signed else 'u'}{place.bits // 8}"
        )

    def run(self, argument: int) -> int:
        """Calls the function `run`. Other threads go on meanwhile."""
        return int(self._run(self._address, argument))
