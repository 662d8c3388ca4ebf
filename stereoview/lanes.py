"""Eight numbers that a kernel works on at once, in one of the processor's vector registers.

numba vectorises only long loops. These serve the short ones, such as a row of a small triangle.
They take arithmetic and comparisons, with each other or with a number, and are indexed by lane.
Nothing checks the bounds of a load or a store.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes of {dtype}")


_FLOATS, _INTEGERS, _MASK = map(_Lanes, (types.float32, types.int32, types.boolean))


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        one = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(one, LANES))


def _spread(context: Any, builder: Any, value: Any, own: Any, kind: _Lanes) -> Any:
    """Lanes as they are, or a number in every lane."""
    if isinstance(own, _Lanes):
        return value
    empty = context.get_value_type(kind)(None)
    first = builder.insert_element(
        empty, context.cast(builder, value, own, kind.dtype), cgutils.int32_t(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, LANES)(None))


def _define(function: Any, on_floats: Any, on_integers: Any, gives: _Lanes | None = None) -> None:
    def kind_of(a: Any, b: Any) -> Any:
        is_mixed = isinstance(b, _Lanes) and a != b
        return a if isinstance(a, _Lanes) and not is_mixed else None

    type_callable(function)(lambda _: lambda a, b: kind_of(a, b) and (gives or a))

    @lower_builtin(function, _Lanes, types.Any)
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind, other = signature.args
        second = _spread(context, builder, given[1], other, kind)
        return (on_floats if kind == _FLOATS else on_integers)(builder, given[0], second)


def _define_comparison(function: Any, sign: str) -> None:
    _define(
        function,
        lambda builder, a, b: builder.fcmp_ordered(sign, a, b),
        lambda builder, a, b: builder.icmp_signed(sign, a, b),
        _MASK,
    )


_define(operator.add, ir.IRBuilder.fadd, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.fsub, ir.IRBuilder.sub)
_define(operator.mul, ir.IRBuilder.fmul, ir.IRBuilder.mul)
_define(operator.truediv, ir.IRBuilder.fdiv, None)
_define(operator.and_, None, ir.IRBuilder.and_)
_define_comparison(operator.lt, "<")
_define_comparison(operator.gt, ">")
_define_comparison(operator.ge, ">=")
_define_comparison(operator.eq, "==")
_define_comparison(operator.ne, "!=")


@type_callable(operator.getitem)
def _type_of_lane(_: Any) -> Any:
    return lambda lanes, index: lanes.dtype if isinstance(lanes, _Lanes) else None


@lower_builtin(operator.getitem, _Lanes, types.Integer)
def _lane(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    return builder.extract_element(*given)


def _address(context: Any, builder: Any, array: Any, given: Any) -> Any:
    own, indices = context.make_array(array)(context, builder, given[0]), given[1]
    first = cgutils.get_item_pointer(
        context, builder, array, own, cgutils.unpack_tuple(builder, indices)
    )
    return builder.bitcast(first, context.get_value_type(_Lanes(array.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Eight neighbours along an array's last axis, from a tuple of indices on."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.load(_address(context, builder, array, given), align=4)

    return _Lanes(array.dtype)(array, types.UniTuple(types.intp, array.ndim)), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> None:
        lanes = _spread(context, builder, given[2], value, _Lanes(array.dtype))
        builder.store(lanes, _address(context, builder, array, given), align=4)

    return types.void(array, types.UniTuple(types.intp, array.ndim), value), generate


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """A float in every lane."""
    return _FLOATS(number), lambda context, builder, _, given: _spread(
        context, builder, given[0], number, _FLOATS
    )


@intrinsic
def counting(_: Any) -> Any:
    """The floats 0 to 7."""
    return _FLOATS(), lambda context, *_: context.get_value_type(_FLOATS)(
        [*map(float, range(LANES))]
    )


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.select(
            given[0], given[1], _spread(context, builder, given[2], other, chosen)
        )

    return chosen(_MASK, chosen, other), generate


@intrinsic
def truncated(_: Any, floats: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.fptosi(given[0], context.get_value_type(_INTEGERS))

    return _INTEGERS(_FLOATS), generate


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """An integer with a bit for each lane, the first lane lowest."""

    def generate(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.zext(builder.bitcast(given[0], ir.IntType(LANES)), ir.IntType(64))

    return types.int64(_MASK), generate
