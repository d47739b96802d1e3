"""Let one kernel call another that is compiled, or loaded from the cache, only when the call is first reached.

The caller keeps the other's address in a variable, as a program does for a shared library. While that is zero, it asks
Python for it.
"""

from collections.abc import Callable
from typing import Any, get_type_hints

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

_RESULTS = {
    type(None): types.none,
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    complex: types.complex128,
}
_kernels: dict[str, Any] = {}


def bind_lazily(function: Callable[..., Any], kernel: Any) -> None:
    """Have compiled calls of `function` go to this kernel, whose result must be annotated as None or a number."""
    name = f"{kernel.py_func.__module__}.{kernel.py_func.__qualname__}"
    _kernels[name] = kernel

    class Call(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return _RESULTS[get_type_hints(kernel.py_func)["return"]](*map(types.unliteral, arguments))

    infer_global(function, types.Function(Call))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, result, kinds = context.call_conv, signature.return_type, signature.args
        address = _load_address(context, builder, (name, result(*kinds)))
        callee = builder.inttoptr(address, convention.get_function_type(result, kinds).as_pointer())
        status, value = convention.call_function(builder, callee, result, kinds, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value


def _load_address(context: Any, builder: Any, request: tuple[str, Any]) -> Any:
    word, module = ir.IntType(64), builder.module
    slot = cgutils.add_global_variable(module, word, module.get_unique_name("address"))
    slot.linkage, slot.initializer = "internal", word(0)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load_atomic(slot, "acquire", 8))):
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        resolve, asked = (python.unserialize(python.serialize_object(one)) for one in (_address, request))
        found = python.call(resolve, asked)
        failed = cgutils.is_null(builder, found)
        with builder.if_then(builder.not_(failed)):
            builder.store_atomic(python.long_as_longlong(found), slot, "release", 8)
        for one in resolve, asked, found:
            python.decref(one)
        python.gil_release(lock)
        with builder.if_then(failed):
            context.call_conv.return_exc(builder)
    return builder.load_atomic(slot, "acquire", 8)


def _address(name: str, signature: Any) -> int:
    kernel = _kernels[name]
    kernel.compile(signature.args if signature.return_type == types.none else signature)
    compiled = kernel.overloads[signature.args]
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
