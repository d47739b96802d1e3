"""Short LLVM code for the commonest operations: on fields, array elements, complex numbers, `min`, `max` and `int`.

numba's general code for each of these is ten times as long, or is a function that it must first compile. The results
are the same. Ours also tells LLVM that fields of different names, and elements of different types, never share memory,
so a value can stay in a register while others are written. This uses numba's private interfaces.
"""

import operator
from typing import Any

from llvmlite import ir as llvm
from numba.core import ir, types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import BaseNativeLowering

_SCALAR, _REAL = (types.Number, types.Boolean), (types.Integer, types.Float)
_SUMS = {operator.add: "fadd", operator.sub: "fsub"}
_ORDERED = ("nnan", "nsz")  # as in all our arithmetic; without these, a loop that finds a maximum is not vectorised
_ORDERS = {min: operator.lt, max: operator.gt}


class Typing:
    """Stands in for numba's typing context. It types `min`, `max` and `int`, and remembers the types of arithmetic."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        """The signature of a call."""
        if builtin := _builtin(function, arguments):
            kinds = tuple(map(types.unliteral, arguments))
            return (types.int64 if builtin is int else self._context.unify_types(*kinds))(*kinds)
        if getattr(function, "__module__", "") != "_operator" or not all(isinstance(one, _SCALAR) for one in arguments):
            return self._context.resolve_function_type(function, arguments, keywords)
        if (key := (function, *arguments)) not in _arithmetic:
            _arithmetic[key] = self._context.resolve_function_type(function, arguments, keywords)
        return _arithmetic[key]


_arithmetic: dict[tuple[Any, ...], Any] = {}


def _builtin(function: Any, arguments: Any) -> Any:
    """`min` or `max` if they are given real numbers, `int` if it is given a signed one, or else None."""
    builtin = function.typing_key if isinstance(function, types.Function) else None
    if builtin is int and len(arguments) == 1:
        return int if types.unliteral(arguments[0]) in (types.int64, types.float64, types.float32) else None
    ordered = builtin in (min, max) and len(arguments) > 1 and all(isinstance(one, _REAL) for one in arguments)
    return builtin if ordered else None


class _Lower(Lower):
    def lower_inst(self, inst: Any) -> None:
        if isinstance(inst, ir.SetAttr):
            place = self._field(inst.target, inst.attr)
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem):
            place = self._element(inst.target, inst.index if isinstance(inst, ir.SetItem) else inst.index_var)
        else:
            place = None
        if not place or not isinstance(place[0], _SCALAR):
            super().lower_inst(inst)
            return
        kind, pointer, tag = place
        value = self.context.data_model_manager[kind].as_data(self.builder, self._cast(inst.value, kind))
        self.builder.store(value, pointer).set_metadata("tbaa", tag)

    def lower_expr(self, result: Any, expr: Any) -> Any:
        value = None
        if expr.op == "getattr" and isinstance(self.typeof(expr.value.name), types.Complex):
            value, kind = self._part(expr.value, expr.attr), self.typeof(expr.value.name).underlying_float
        elif expr.op == "getattr":
            value, kind = self._load(self._field(expr.value, expr.attr))
        elif expr.op in ("getitem", "static_getitem"):
            value, kind = self._load(self._element(expr.value, expr.index if expr.op == "getitem" else expr.index_var))
        elif expr.op in ("binop", "inplace_binop"):
            kind = self.fndesc.calltypes[expr].return_type
            value = self._binary(expr.fn if expr.op == "binop" else expr.immutable_fn, expr.lhs, expr.rhs, kind)
        elif expr.op == "call" and isinstance(expr.func, ir.Var):
            signature = self.fndesc.calltypes[expr]
            if builtin := _builtin(self.typeof(expr.func.name), signature.args):
                value, kind = self._call(builtin, signature, expr), signature.return_type
        return (
            super().lower_expr(result, expr) if value is None else self.context.cast(self.builder, value, kind, result)
        )

    def _cast(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), kind)

    def _part(self, number: Any, name: str) -> Any:
        parts = ("real", "imag")
        return self.builder.extract_value(self.loadvar(number.name), parts.index(name)) if name in parts else None

    def _binary(self, operation: Any, left: Any, right: Any, kind: Any) -> Any:
        builder = self.builder
        if operation is operator.pow and kind == types.float64 and self.typeof(right.name) == types.literal(2):
            return builder.fmul(base := self._cast(left, kind), base)
        if kind != types.complex128 or operation not in (*_SUMS, operator.mul):
            return None
        operands = self._cast(left, kind), self._cast(right, kind)
        a, b, c, d = (builder.extract_value(operand, part) for operand in operands for part in (0, 1))
        if operation is operator.mul:
            real = builder.fsub(builder.fmul(a, c), builder.fmul(b, d))
            imag = builder.fadd(builder.fmul(a, d), builder.fmul(b, c))
        else:
            real, imag = (getattr(builder, _SUMS[operation])(*pair) for pair in ((a, c), (b, d)))
        return builder.insert_value(builder.insert_value(self.context.get_value_type(kind)(None), real, 0), imag, 1)

    def _call(self, builtin: Any, signature: Any, expr: Any) -> Any:
        builder, kind = self.builder, signature.return_type
        given = self.fold_call_args(None, signature, expr.args, expr.vararg, expr.kws)
        best, *others = (self.context.cast(builder, *pair, kind) for pair in zip(given, signature.args, strict=True))
        for other in others:
            beats = self.context.get_function(_ORDERS[builtin], types.boolean(kind, kind))(builder, (other, best))
            best = builder.select(beats, other, best, flags=_ORDERED if isinstance(kind, types.Float) else ())
        return best

    def _load(self, place: Any) -> tuple[Any, Any]:
        if not place:
            return None, None
        kind, pointer, tag = place
        if isinstance(kind, types.Record):  # a record is its address
            return pointer, kind
        data = self.builder.load(pointer)
        data.set_metadata("tbaa", tag)
        return self.context.data_model_manager[kind].from_data(self.builder, data), kind

    def _field(self, record: Any, name: str) -> Any:
        """The type, address and alias tag of a record's field, if that is a number."""
        owner = self.typeof(record.name)
        if not (isinstance(owner, types.Record) and owner.aligned and isinstance(kind := owner.typeof(name), _SCALAR)):
            return None
        pointer = self.builder.gep(self.loadvar(record.name), [_word(0), _word(owner.offset(name))], inbounds=True)
        return kind, self.builder.bitcast(pointer, self.context.get_data_type(kind).as_pointer()), self._tag(f".{name}")

    def _element(self, array: Any, index: Any) -> Any:
        """The same for an element of a contiguous array, unless indices are to be checked."""
        owner, given = self.typeof(array.name), index and self.typeof(index.name)
        kinds = given.types if isinstance(given, types.BaseTuple) else (given,)
        if (
            self.context.enable_boundscheck
            or not (isinstance(owner, types.Array) and owner.layout == "C" and owner.aligned)
            or not isinstance(owner.dtype, (*_SCALAR, types.Record))
            or len(kinds) != owner.ndim
            or not all(isinstance(kind, types.Integer) for kind in kinds)
        ):
            return None
        builder, position = self.builder, self.context.data_model_manager[owner].get_field_position
        parts, indices, flat = self.loadvar(array.name), self.loadvar(index.name), None
        for axis, kind in enumerate(kinds):
            at = builder.extract_value(indices, axis) if isinstance(given, types.BaseTuple) else indices
            at = self.context.cast(builder, at, kind, types.int64)
            size = builder.extract_value(parts, [position("shape"), axis])
            if kind.signed:
                at = builder.select(builder.icmp_signed("<", at, _word(0)), builder.add(at, size), at)
            flat = at if flat is None else builder.add(builder.mul(flat, size), at)
        return owner.dtype, builder.gep(builder.extract_value(parts, position("data")), [flat]), self._tag(owner.dtype)

    def _tag(self, name: Any) -> Any:
        """LLVM's type-based alias analysis takes accesses with different tags to be of different memory."""
        node = self.module.add_metadata
        own = node(["record" if isinstance(name, types.Record) else str(name), node(["passerby"]), _word(0)])
        return node([own, own, _word(0)])


def _word(value: int) -> Any:
    return llvm.IntType(64)(value)


@register_pass(mutates_CFG=False, analysis_only=False)
class ShortLowering(BaseNativeLowering):
    """Takes the place of numba's `NativeLowering`."""

    _name, lowering_class = "passerby_lowering", _Lower
