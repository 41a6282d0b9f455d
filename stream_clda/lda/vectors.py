"""Eight-lane vectors for numba, as portable LLVM code.

`Value`, `Pointer` and their helpers run while a kernel compiles: they write instructions and
compute nothing. Every operation is plain IEEE arithmetic, never fused or reordered, so every
processor gives the same bits.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
SHORT, INT, INDEX, FLOAT = ir.IntType(16), ir.IntType(32), ir.IntType(64), ir.FloatType()


def padded(size: int) -> int:
    """`size`, rounded up to whole vectors."""
    return -(-size // LANES) * LANES


@dataclass(frozen=True)
class Value:
    """A number or a vector in the generated code. Integers are unsigned."""

    builder: Any
    raw: Any

    def like(self, other: Self | float) -> Value:
        """`other` as an operand for this value: a number is repeated in every lane."""
        if not isinstance(other, Value):
            return Value(self.builder, ir.Constant(self.raw.type, other))
        return other.splat() if self._is_vector and not other._is_vector else other

    def splat(self) -> Value:
        """A vector with this number in every lane."""
        empty = ir.Constant(ir.VectorType(self.raw.type, LANES), None)
        first = self._emit("insert_element", empty, self.raw, INT(0))
        return first.shuffle(first, [0] * LANES)

    def shuffle(self, other: Value, lanes: Sequence[int]) -> Value:
        """The given lanes of this vector followed by `other`."""
        mask = ir.Constant(ir.VectorType(INT, LANES), list(lanes))
        return self._emit("shuffle_vector", self.raw, other.raw, mask)

    def cast(self, instruction: str, element: Any) -> Value:
        """Convert by an LLVM instruction such as `zext` or `bitcast`."""
        target = ir.VectorType(element, LANES) if self._is_vector else element
        return self._emit(instruction, self.raw, target)

    def choose(self, if_true: Value, if_false: Self | float) -> Value:
        """Select by this condition, without a branch."""
        chosen = self._emit("select", self.raw, if_true.raw, if_true.like(if_false).raw)
        chosen.raw.set_metadata("unpredictable", self.builder.module.add_metadata([]))
        return chosen

    def __add__(self, other: Self | float) -> Value:
        return self._binary("fadd" if self._is_float else "add", other)

    def __sub__(self, other: Self | float) -> Value:
        return self._binary("fsub" if self._is_float else "sub", other)

    def __mul__(self, other: Self | float) -> Value:
        return self._binary("fmul" if self._is_float else "mul", other)

    def __truediv__(self, other: Self | float) -> Value:
        return self._binary("fdiv", other)

    def __and__(self, other: Self | int) -> Value:
        return self._binary("and_", other)

    def __xor__(self, other: Self | int) -> Value:
        return self._binary("xor", other)

    def __rshift__(self, other: int) -> Value:
        return self._binary("lshr", other)

    def __le__(self, other: Self | float) -> Value:
        compare = "fcmp_ordered" if self._is_float else "icmp_unsigned"
        return self._emit(compare, "<=", self.raw, self.like(other).raw)

    @property
    def _is_vector(self) -> bool:
        return isinstance(self.raw.type, ir.VectorType)

    @property
    def _is_float(self) -> bool:
        return bool(getattr(self.raw.type, "element", self.raw.type) == FLOAT)

    def _binary(self, instruction: str, other: Self | float) -> Value:
        return self._emit(instruction, self.raw, self.like(other).raw)

    def _emit(self, instruction: str, *operands: Any) -> Value:
        return Value(self.builder, getattr(self.builder, instruction)(*operands))


@dataclass(frozen=True)
class Pointer:
    """A place in a contiguous array."""

    builder: Any
    raw: Any

    def __add__(self, offset: Value | int) -> Pointer:
        index = offset.cast("zext", INDEX).raw if isinstance(offset, Value) else INDEX(offset)
        return Pointer(self.builder, self.builder.gep(self.raw, [index]))

    def __getitem__(self, offset: Value | int) -> Value:
        return Value(self.builder, self.builder.load((self + offset).raw))

    def __setitem__(self, offset: Value | int, value: Value) -> None:
        place = self.builder.bitcast((self + offset).raw, value.raw.type.as_pointer())
        self.builder.store(value.raw, place, align=1)

    def vector(self, offset: Value | int = 0) -> Value:
        """Load eight neighbours."""
        kind = ir.VectorType(self.raw.type.pointee, LANES)
        place = self.builder.bitcast((self + offset).raw, kind.as_pointer())
        return Value(self.builder, self.builder.load(place, align=1))

    def prefetch(self) -> None:
        """Ask for this cache line ahead of a write to it."""
        place = self.builder.bitcast(self.raw, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [place.type, INT, INT, INT])
        function = cgutils.get_or_insert_function(self.builder.module, kind, "llvm.prefetch.p0")
        self.builder.call(function, [place, INT(1), INT(3), INT(1)])


def repeat(
    start: Value,
    stop: Value,
    stride: int,
    body: Callable[..., list[Value] | None],
    state: Sequence[Value] = (),
) -> list[Value]:
    """Write `for i in range(start, stop, stride): state = body(i, *state)`; give the last state.

    The body runs at least once. The loop is kept rolled: unrolled, it runs out of registers.
    """
    builder = start.builder
    entry, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    index, *carried = [Value(builder, builder.phi(value.raw.type)) for value in (start, *state)]
    results, following = body(index, *carried) or [], index + stride
    for phi, first, later in zip(
        (index, *carried), (start, *state), (following, *results), strict=True
    ):
        phi.raw.add_incoming(first.raw, entry)
        phi.raw.add_incoming(later.raw, builder.block)
    branch = builder.cbranch((stop <= following).raw, after, loop)
    branch.set_metadata("llvm.loop", _keep_rolled(builder.module))
    builder.position_at_end(after)
    return results


def _keep_rolled(module: Any) -> Any:
    """Loop options, as LLVM wants them: a list that starts with itself."""
    options = [
        module.add_metadata(["llvm.loop.unroll.disable"]),
        module.add_metadata(["llvm.loop.vectorize.width", INT(1)]),
        module.add_metadata(["llvm.loop.interleave.count", INT(1)]),
    ]
    node = _LoopOptions(module, options, name=str(len(module.metadata)))
    node.operands = (node, *options)
    return node


class _LoopOptions(ir.MDValue):  # type: ignore[misc]
    """Hashed by identity, because it contains itself."""

    __hash__ = object.__hash__


def transpose(rows: list[Value]) -> list[Value]:
    """Turn eight vectors so that vector i holds lane i of each, in three rounds of shuffles."""
    rounds = (
        (1, (0, 8, 1, 9, 4, 12, 5, 13), 2),
        (2, (0, 1, 8, 9, 4, 5, 12, 13), 2),
        (4, (0, 1, 2, 3, 8, 9, 10, 11), 4),
    )
    for distance, low, shift in rounds:
        high = [lane + shift for lane in low]
        rows = [
            rows[i & ~distance].shuffle(rows[i | distance], high if i & distance else low)
            for i in range(LANES)
        ]
    return [rows[i] for i in (0, 2, 1, 3, 4, 6, 5, 7)]


def generated(write: Callable[..., Value | None]) -> Callable[..., Any]:
    """Let kernels call the code that `write` writes.

    An array reaches it as a `Pointer` and a number as a `Value`, in a named tuple too. If it is
    annotated to return a `Value`, that is a 64-bit integer.
    """
    signature = inspect.signature(write)
    result_type = types.int64 if signature.return_annotation is Value else types.void

    def generate(context: Any, builder: Any, call: Any, arguments: Any) -> Any:
        def wrap(kind: Any, raw: Any) -> Any:
            if isinstance(kind, types.BaseNamedTuple):
                fields = cgutils.unpack_tuple(builder, raw)
                return kind.instance_class(*map(wrap, kind.types, fields, strict=True))
            if isinstance(kind, types.Array):
                return Pointer(builder, context.make_array(kind)(context, builder, raw).data)
            return Value(builder, raw)

        result = write(*map(wrap, call.args, arguments, strict=True))
        return context.get_dummy_value() if result is None else result.raw

    def declare(_context: Any, *kinds: Any) -> Any:
        return result_type(*kinds), generate

    context = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    declare.__signature__ = inspect.Signature([context, *signature.parameters.values()])  # type: ignore[attr-defined]
    declare.__name__ = write.__name__
    return intrinsic(declare)  # type: ignore[no-any-return]
