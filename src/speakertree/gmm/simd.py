"""A vector of 16 float32 lanes for numba kernels. LLVM maps it to whatever registers the processor has.

Offsets count elements from the start of a C-contiguous float32 array, and are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_LOG2_E, _LN_2 = 1.4426950408889634, 0.6931471805599453
_EXP_FLOOR = -40.0  # keeps posteriors out of the slow denormal range


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x16")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


vector = _VectorType()
_ARRAY = None  # stands for whichever array type the caller passes


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a numba intrinsic of a function that takes an IR builder and IR values; arrays arrive as pointers."""

    def define(emit: Callable[..., Any]) -> Any:
        def typed(*given: Any) -> tuple[Any, Callable[..., Any]]:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                operands = [
                    context.make_array(kind)(context, builder, value).data if wanted is _ARRAY else value
                    for wanted, kind, value in zip(parameters, signature.args, values, strict=True)
                ]
                return emit(builder, *operands)

            return result(*(wanted or kind for wanted, kind in zip(parameters, given, strict=True))), generate

        # Numba reads the number of arguments from the signature.
        by_arity = [lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c)]
        return intrinsic(by_arity[len(parameters) - 1])

    return define


def _constant(value: float, kind: Any = _FLOATS) -> Any:
    return ir.Constant(kind, [value] * LANES)


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.Constant(_FLOATS, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _constant(0, _INTS))


def _call(builder: Any, name: str, *values: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS] * len(values))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32"), values)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    value = _constant(coefficients[-1])
    for coefficient in coefficients[-2::-1]:
        value = _call(builder, "fmuladd", value, x, _constant(coefficient))
    return value


def _address(builder: Any, array: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(array, [offset]), _FLOATS.as_pointer())


splat = _operation(vector, types.float32)(_splat)
maximum = _operation(vector, vector, vector)(_maximum)
add = _operation(vector, vector, vector)(lambda builder, a, b: builder.fadd(a, b))
subtract = _operation(vector, vector, vector)(lambda builder, a, b: builder.fsub(a, b))
multiply = _operation(vector, vector, vector)(lambda builder, a, b: builder.fmul(a, b))
divide = _operation(vector, vector, vector)(lambda builder, a, b: builder.fdiv(a, b))
multiply_add = _operation(vector, vector, vector, vector)(lambda builder, a, b, c: _call(builder, "fmuladd", a, b, c))


@_operation(vector, _ARRAY, types.int64)
def load(builder: Any, array: Any, offset: Any) -> Any:
    return builder.load(_address(builder, array, offset), align=4)


@_operation(vector, _ARRAY, types.int64)
def broadcast(builder: Any, array: Any, offset: Any) -> Any:
    return _splat(builder, builder.load(builder.gep(array, [offset])))


@_operation(types.none, _ARRAY, types.int64, vector)
def store(builder: Any, array: Any, offset: Any, value: Any) -> None:
    builder.store(value, _address(builder, array, offset), align=4)


@_operation(types.float32, vector)
def total(builder: Any, value: Any) -> Any:
    for shift in (8, 4, 2, 1):
        partners = ir.Constant(_INTS, [lane ^ shift for lane in range(LANES)])
        value = builder.fadd(value, builder.shuffle_vector(value, value, partners))
    return builder.extract_element(value, ir.IntType(32)(0))


@_operation(vector, vector)
def exp(builder: Any, x: Any) -> Any:
    """e^x for x <= 0, to a relative error of 4e-6: 2^whole by exponent bits, times a series for 2^fraction."""
    power = builder.fmul(_maximum(builder, x, _constant(_EXP_FLOOR)), _constant(_LOG2_E))
    rounder = _constant(1.5 * 2**23)  # adding it leaves the nearest integer in the low bits
    shifted = builder.fadd(power, rounder)
    fraction = builder.fsub(power, builder.fsub(shifted, rounder))
    series = _polynomial(builder, fraction, [_LN_2**n / factorial for n, factorial in enumerate((1, 1, 2, 6, 24, 120))])
    exponent = builder.shl(builder.bitcast(shifted, _INTS), _constant(23, _INTS))
    return builder.bitcast(builder.add(builder.bitcast(series, _INTS), exponent), _FLOATS)


@_operation(vector, vector)
def log(builder: Any, x: Any) -> Any:
    """ln x for x > 0, to 2e-6: the exponent bits, plus 2 artanh((m - 1) / (m + 1)) for the mantissa m."""
    bits = builder.bitcast(x, _INTS)
    exponent = builder.sub(builder.lshr(bits, _constant(23, _INTS)), _constant(127, _INTS))
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(exponent, _constant(23, _INTS))), _FLOATS)
    ratio = builder.fdiv(builder.fsub(mantissa, _constant(1)), builder.fadd(mantissa, _constant(1)))
    series = builder.fmul(ratio, _polynomial(builder, builder.fmul(ratio, ratio), [2, 2 / 3, 2 / 5, 2 / 7, 2 / 9]))
    return _call(builder, "fmuladd", builder.sitofp(exponent, _FLOATS), _constant(_LN_2), series)


@_operation(types.none, _ARRAY, types.int64)
def prefetch(builder: Any, array: Any, offset: Any) -> None:
    """Start bringing an element, of any type, into the cache."""
    pointer, word = builder.bitcast(builder.gep(array, [offset]), cgutils.voidptr_t), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [pointer, word(0), word(3), word(1)])  # for reading, to keep, as data
