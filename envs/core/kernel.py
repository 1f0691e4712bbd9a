"""The one decorator that compiles rules with Numba, with a cache that cannot go stale."""

import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from commonground.envs.core.kernel_cache import KernelCache, PartCache
from commonground.envs.core.kernel_parts import PartCompiler

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use. A kernel allocates nothing: it fills what it is handed."""
    return _compiled(function)


def inlined(function: Function) -> Function:
    """A kernel that is copied into its callers: for a quick test, on a hot path, that guards a slow call."""
    return _compiled(function, forceinline=True)


def specialised(template: Function, **kernels: Any) -> Function:
    """Compile a copy of `template` in which the named globals are the given kernels and constants.

    Numba cannot cache a closure over kernels, nor inline a kernel that comes as an argument.
    """
    first = next(iter(kernels.values()))
    copy = FunctionType(template.__code__, {**template.__globals__, **kernels}, template.__name__)
    copy.__qualname__ = (
        f"{template.__name__}.{first.__module__}.{first.__name__}"  # Compiled names must differ.
    )
    return cast(Function, _compiled(copy))


def _compiled(function: Function, **options: Any) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    jit = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
    whole = _cached(jit(nogil=True)(function), KernelCache)
    # Other kernels call a twin, which is made only if one of them is compiled.
    as_part = jit(no_cpython_wrapper=True, pipeline_class=PartCompiler, **options)
    part = cache(lambda: _cached(as_part(function), PartCache))
    whole.get_call_template = _with_plain_types(lambda *call: part().get_call_template(*call))
    whole.get_overload = lambda signature: part().get_overload(signature)
    return cast(Function, whole)


def _cached(dispatcher: Any, kind: type[KernelCache]) -> Any:
    with suppress(RuntimeError):  # Nowhere is writable: compile in every process instead.
        dispatcher._cache = kind(dispatcher.py_func)
    return dispatcher


def _with_plain_types(resolve: Callable[..., Any]) -> Callable[..., Any]:
    """Numba would compile a kernel again for each constant and integer width that a caller passes."""

    def plain(argument: Any) -> Any:
        is_signed = isinstance(argument, numba.types.Integer) and argument.signed
        return numba.types.int64 if is_signed else numba.types.unliteral(argument)

    return lambda arguments, keywords: resolve(tuple(map(plain, arguments)), keywords)


class _CompileNotice(event.Listener):
    """Says once why the first run pauses."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("commonground"):
            self.said = True
            print("commonground: compiling the rules, up to a minute; later runs reuse it.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
# A later version's observation begins with an earlier one's, whose kernel fills that part.
warnings.filterwarnings("ignore", "(?s).*considered a subtype of", numba.NumbaExperimentalFeatureWarning)
