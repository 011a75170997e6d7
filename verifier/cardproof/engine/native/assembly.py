"""Writes LLVM assembly from Python that reads like the code it makes.

It is plain text, because building the same module with `llvmlite.ir` takes longer than compiling it.
Only numbers and fixed names go into the text, never a user's words.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

WORD = 64


@dataclass(frozen=True)
class Place:
    """Integers in memory: in the block that every function is given, in a table, or a local variable."""

    base: str
    offset: int
    bits: int
    count: int = 1
    is_signed: bool = True

    @property
    def end(self) -> int:
        return self.offset + self.count * self.bits // 8

    def shifted(self, distance: int) -> Place:
        return replace(self, offset=self.offset + distance)


def _operator(name: str, is_swapped: bool = False) -> Callable[[Value, Operand], Value]:
    def apply(own: Value, other: Operand) -> Value:
        return own.function.binary(name, *((other, own) if is_swapped else (own, other)))

    return apply


class Value:
    """An integer at run time. One bit wide is a truth; the narrower of two operands is widened."""

    __slots__ = ("bits", "function", "text")

    def __init__(self, function: Function, bits: int, text: str) -> None:
        self.function, self.bits, self.text = function, bits, text

    def __str__(self) -> str:
        return f"i{self.bits} {self.text}"

    def __bool__(self) -> bool:
        raise TypeError("this is known only at run time")

    def __add__(self, other: Operand) -> Value:
        return self.function.binary("add", self.function.resize(self, max(self.bits, WORD)), other)

    def __sub__(self, other: Operand) -> Value:
        wide = self.function.resize(self, max(self.bits, WORD))
        return wide if isinstance(other, int) and other == 0 else self.function.binary("sub", wide, other)

    def __mul__(self, other: Operand) -> Value:
        return self.function.binary("mul", self.function.resize(self, max(self.bits, WORD)), other)

    def __invert__(self) -> Value:
        return self ^ (1 if self.bits == 1 else -1)

    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __lshift__, __rshift__ = _operator("shl"), _operator("lshr")
    __lt__, __le__ = _operator("icmp slt"), _operator("icmp sle")
    __gt__, __ge__ = _operator("icmp sgt"), _operator("icmp sge")
    equals, differs = _operator("icmp eq"), _operator("icmp ne")
    # For a mask, whose highest bit is no sign.
    below = _operator("icmp ult")

    @property
    def truth(self) -> Value:
        return self if self.bits == 1 else self.differs(0)


Operand = Value | int


class Module:
    """Functions, their tables, and the layout of the one block of memory that they work in."""

    def __init__(self) -> None:
        self.size = 0
        self.functions: dict[str, Function] = {}
        self.declarations: dict[str, None] = {}
        self._tables: dict[tuple[tuple[int, ...], int], Place] = {}
        self._shared: dict[str, Place] = {}
        self._numbers: dict[Hashable, int] = {}

    def field(self, count: int = 1, bits: int = WORD, is_signed: bool = True) -> Place:
        place = Place("%memory", self.size, bits, count, is_signed)
        self.size = (place.end + 7) // 8 * 8
        return place

    def shared(self, name: str, count: int = 1, bits: int = WORD) -> Place:
        """One field for all who ask by that name."""
        if name not in self._shared:
            self._shared[name] = self.field(count, bits)
        return self._shared[name]

    def number(self, thing: Hashable) -> int:
        """The same for equal things, to name what is written for them."""
        return self._numbers.setdefault(thing, len(self._numbers))

    def table(self, entries: Sequence[int], bits: int | None = None) -> Place:
        if bits is None:
            bits = next(n for n in (8, 16, WORD) if all(abs(entry) < 1 << n - 1 for entry in entries))
        key = tuple(map(int, entries)), bits
        if key not in self._tables:
            self._tables[key] = Place(f"@table{len(self._tables)}", 0, bits, len(entries))
        return self._tables[key]

    def __str__(self) -> str:
        tables = (
            f"{place.base} = private constant [{len(entries)} x i{bits}] "
            f"[{', '.join(f'i{bits} {_signed(entry, bits)}' for entry in entries)}], align 8"
            for (entries, bits), place in self._tables.items()
        )
        return "\n".join([*tables, *self.declarations, *map(str, self.functions.values())])


class Function:
    """Takes the block of memory and `parameters` of the given widths, and returns a word."""

    def __init__(
        self, module: Module, name: str, parameters: Sequence[int] = (), is_entry: bool = False
    ) -> None:
        self.module, self.name, self._is_entry = module, name, is_entry
        self.parameters = [Value(self, bits, f"%p{index}") for index, bits in enumerate(parameters)]
        self.lines: list[str] = []
        self._variables: list[str] = []
        self._exits: dict[int, str] = {}
        self._names = 0
        module.functions[name] = self

    def __str__(self) -> str:
        parameters = ", ".join(["ptr %memory", *map(str, self.parameters)])
        header = f"define {'' if self._is_entry else 'internal '}i64 @{self.name}({parameters}) nounwind {{"
        exits = (f"{label}: ret i64 {result}" for result, label in self._exits.items())
        return "\n".join([header, *self._variables, *self.lines, "ret i64 0", *exits, "}"])

    # ---- Values

    def label(self) -> str:
        self._names += 1
        return f"n{self._names}"

    def emit(self, bits: int, instruction: str) -> Value:
        name = f"%{self.label()}"
        self.lines.append(f"{name} = {instruction}")
        return Value(self, bits, name)

    def resize(self, value: Operand, bits: int = WORD, is_signed: bool = False) -> Value:
        if isinstance(value, int):
            return Value(self, bits, str(value & 1 if bits == 1 else _signed(value, bits)))
        if value.bits == bits:
            return value
        change = "trunc" if bits < value.bits else "sext" if is_signed else "zext"
        return self.emit(bits, f"{change} {value} to i{bits}")

    def _alike(self, a: Operand, b: Operand) -> tuple[Value, Value]:
        bits = max(x.bits if isinstance(x, Value) else 1 if x in (0, 1) else WORD for x in (a, b))
        return self.resize(a, bits), self.resize(b, bits)

    def binary(self, name: str, a: Operand, b: Operand) -> Value:
        a, b = self._alike(a, b)
        if a.bits == 1 and name not in ("and", "or", "xor", "icmp eq", "icmp ne"):
            a, b = self.resize(a), self.resize(b)
        return self.emit(1 if name.startswith("icmp") else a.bits, f"{name} {a}, {b.text}")

    def select(self, condition: Value, then: Operand, otherwise: Operand) -> Value:
        then, otherwise = self._alike(then, otherwise)
        # Left to itself LLVM turns some of these into branches, and cards are dealt at random.
        return self.emit(then.bits, f"select {condition.truth}, {then}, {otherwise}, !unpredictable !{{}}")

    def intrinsic(self, name: str, bits: int, *arguments: Value, result: str = "") -> Value:
        result = result or f"i{bits}"
        types = ", ".join(f"i{argument.bits}" for argument in arguments)
        self.module.declarations[f"declare {result} @llvm.{name}({types})"] = None
        return self.emit(bits, f"call {result} @llvm.{name}({', '.join(map(str, arguments))})")

    def extreme(self, name: str, a: Operand, b: Operand) -> Value:
        """`name` is "min" or "max"."""
        return self.intrinsic(f"s{name}.i64", WORD, self.resize(a), self.resize(b))

    def clamp(self, value: Operand, low: int, high: int) -> Value:
        return self.extreme("min", self.extreme("max", value, low), high)

    def checked(self, name: str, a: Operand, b: Operand) -> tuple[Value, Value]:
        """The result of "add", "sub" or "mul", and whether it overflowed."""
        operands = self.resize(a), self.resize(b)
        pair = self.intrinsic(f"s{name}.with.overflow.i64", WORD, *operands, result="{i64, i1}")
        result = self.emit(WORD, f"extractvalue {{i64, i1}} {pair.text}, 0")
        return result, self.emit(1, f"extractvalue {{i64, i1}} {pair.text}, 1")

    def count_bits(self, mask: Value) -> Value:
        if mask.bits == 1:
            return self.resize(mask)
        return self.resize(self.intrinsic(f"ctpop.i{mask.bits}", mask.bits, mask))

    def lowest_bit(self, mask: Value) -> Value:
        return self.resize(self.intrinsic(f"cttz.i{mask.bits}", mask.bits, mask, self.resize(0, 1)))

    def highest_bit(self, mask: Value) -> Value:
        """-1 if there is none."""
        zeros = self.intrinsic(f"ctlz.i{mask.bits}", mask.bits, mask, self.resize(0, 1))
        return self.resize(mask.bits - 1) - self.resize(zeros)

    def bits_above(self, mask: Value) -> Value:
        """All that are higher than any of the mask's."""
        highest = self.extreme("max", self.highest_bit(mask), 0)
        return self.select(mask, self.resize(-2, mask.bits) << highest, self.resize(-1, mask.bits))

    def call(self, callee: Function, *arguments: Operand) -> Value:
        given = (self.resize(a, p.bits) for a, p in zip(arguments, callee.parameters, strict=True))
        return self.emit(WORD, f"call i64 @{callee.name}({', '.join(['ptr %memory', *map(str, given)])})")

    def call_address(self, address: Value) -> Value:
        """Calls a function without parameters, from another module that works in the same block of memory."""
        callee = self.emit(0, f"inttoptr {address} to ptr")
        return self.emit(WORD, f"call i64 {callee.text}(ptr %memory)")

    # ---- Memory

    def variable(self, initial: Operand, bits: int = WORD) -> Place:
        place = Place(f"%{self.label()}", 0, bits)
        self._variables.append(f"{place.base} = alloca i{bits}, align 8")
        self.set(place, initial)
        return place

    def pointed_to(self, address: Value, bits: int) -> Place:
        """Unsigned integers outside the block."""
        return Place(self.emit(0, f"inttoptr {address} to ptr").text, 0, bits, is_signed=False)

    def _address(self, place: Place, index: Operand) -> str:
        address = place.base
        offset = place.offset + (index * place.bits // 8 if isinstance(index, int) else 0)
        if offset:
            address = self.emit(0, f"getelementptr i8, ptr {address}, i64 {offset}").text
        if isinstance(index, Value):
            address = self.emit(0, f"getelementptr i{place.bits}, ptr {address}, {self.resize(index)}").text
        return f"ptr {address}, align {min(8, max(1, place.bits // 8))}"

    def get(self, place: Place, index: Operand = 0, is_shared: bool = False) -> Value:
        """Another thread may change a place that `is_shared`."""
        load = f"load {'volatile ' if is_shared else ''}i{place.bits}, {self._address(place, index)}"
        return self.resize(self.emit(place.bits, load), max(place.bits, WORD), place.is_signed)

    def set(self, place: Place, value: Operand, index: Operand = 0, is_shared: bool = False) -> None:
        stored = self.resize(value, place.bits)
        self.lines.append(f"store {'volatile ' if is_shared else ''}{stored}, {self._address(place, index)}")

    def increase(self, place: Place, amount: Operand = 1, index: Operand = 0) -> Value:
        result = self.get(place, index) + amount
        self.set(place, result, index)
        return result

    def prefetch(self, place: Place, index: Operand) -> None:
        """Has the processor start to fetch what will soon be read. It changes nothing."""
        self.module.declarations["declare void @llvm.prefetch.p0(ptr, i32, i32, i32)"] = None
        address = self._address(place, index).partition(",")[0]
        self.lines.append(f"call void @llvm.prefetch.p0({address}, i32 0, i32 3, i32 1)")

    def copy(self, target: Place, source: Place, size: int, index: Operand = 0) -> None:
        """`size` bytes, to that index of the target."""
        self.module.declarations["declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"] = None
        to, start = (self._address(*cell).partition(",")[0] for cell in ((target, index), (source, 0)))
        self.lines.append(f"call void @llvm.memcpy.p0.p0.i64({to}, {start}, i64 {size}, i1 0)")

    # ---- Control. After a jump, a branch or a return, `place` the next label.

    def place(self, label: str) -> None:
        self.lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.lines.append(f"br label %{label}")

    def branch(self, condition: Value, then: str, otherwise: str, is_rare: bool = False) -> None:
        weights = ', !prof !{!"branch_weights", i32 1, i32 2000}' if is_rare else ""
        self.lines.append(f"br {condition.truth}, label %{then}, label %{otherwise}{weights}")

    def jump_if(self, condition: Value, label: str, is_rare: bool = False) -> None:
        onward = self.label()
        self.branch(condition, label, onward, is_rare)
        self.place(onward)

    def switch(self, index: Value, labels: Sequence[str]) -> None:
        """Jumps to that one of the labels, if there is one."""
        onward = self.label()
        cases = " ".join(f"i{index.bits} {number}, label %{label}" for number, label in enumerate(labels))
        self.lines.append(f"switch {index}, label %{onward} [{cases}]")
        self.place(onward)

    def give(self, result: Operand) -> None:
        self.lines.append(f"ret {self.resize(result)}")

    def give_if(self, condition: Value, result: Operand, is_rare: bool = True) -> None:
        if isinstance(result, int):
            self.jump_if(condition, self._exits.setdefault(result, self.label()), is_rare)
        else:
            with self.when(condition, is_rare):
                self.give(result)
                self.place(self.label())

    def finish(self, result: Operand) -> None:
        self.give(result)
        self.place(self.label())

    @contextmanager
    def when(self, condition: Value | bool, is_rare: bool = False) -> Iterator[None]:
        inside, after = self.label(), self.label()
        self.branch(
            self.resize(condition, 1) if isinstance(condition, bool) else condition, inside, after, is_rare
        )
        self.place(inside)
        yield
        self.jump(after)
        self.place(after)

    @contextmanager
    def loop(self, goes_on: Callable[[], Value]) -> Iterator[None]:
        """The test is written twice, which saves a jump in each round."""
        inside, after = self.label(), self.label()
        self.branch(goes_on(), inside, after)
        self.place(inside)
        yield
        self.branch(goes_on(), inside, after)
        self.place(after)

    @contextmanager
    def each_below(self, limit: Operand) -> Iterator[Value]:
        index = self.variable(0)
        with self.loop(lambda: self.get(index) < limit):
            yield self.get(index)
            self.increase(index)

    @contextmanager
    def each_bit(self, mask: Value) -> Iterator[Value]:
        left = self.variable(mask, mask.bits)
        with self.loop(lambda: self.get(left)):
            now = self.get(left)
            self.set(left, now & now - 1)
            yield self.lowest_bit(now)


def _signed(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half
