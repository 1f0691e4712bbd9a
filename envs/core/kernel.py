"""The one decorator that compiles rules with Numba, with a cache that cannot go stale."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])
_ENVS = Path(__file__).parent.parent


def kernel(function: Function) -> Function:
    """Compile `function` on first use. A kernel allocates nothing: it fills what it is handed."""
    return _compiled(function, function.__module__)


def specialised(template: Function, **kernels: Any) -> Function:
    """Compile a copy of `template` in which the named globals are the given kernels and constants.

    Numba cannot cache a closure over kernels, nor inline a kernel that comes as an argument.
    """
    first = next(iter(kernels.values()))
    copy = FunctionType(template.__code__, {**template.__globals__, **kernels}, template.__name__)
    copy.__qualname__ = f"{template.__name__}.{first.__name__}"
    return cast(Function, _compiled(copy, template.__module__, first.__module__))


def _compiled(function: Function, *modules: str) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    # Numba watches only a function's own file, so the sources of its callees go into the cached name.
    function.__qualname__ += "." + "".join(_sources_hash(module) for module in modules)
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)(function)
    dispatcher.get_call_template = _with_plain_types(dispatcher.get_call_template)
    with suppress(RuntimeError):  # Nowhere is writable: compile in every process instead.
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def _with_plain_types(resolve: Callable[..., Any]) -> Callable[..., Any]:
    """Numba would compile a kernel again for each constant and integer width that a caller passes."""

    def plain(argument: Any) -> Any:
        is_signed = isinstance(argument, numba.types.Integer) and argument.signed
        return numba.types.int64 if is_signed else numba.types.unliteral(argument)

    return lambda arguments, keywords: resolve(tuple(map(plain, arguments)), keywords)


@cache
def _sources_hash(module: str) -> str:
    """Covers the module, the shared core, its own folder and the game's folder of the same name."""
    file = Path(sys.modules[module].__file__ or "")
    digest = hashlib.sha256(module.encode() + file.read_bytes())
    for folder in (_ENVS / "core", _ENVS / file.parent.name, file.parent):
        digest.update(_compiled_sources(folder))
    return digest.hexdigest()[:10]


@cache
def _compiled_sources(folder: Path) -> bytes:
    """Whatever a kernel can depend on: files that define kernels, records or their constants."""
    sources = ((file.name, file.read_bytes()) for file in sorted(folder.glob("*.py")))
    return b"".join(
        source
        for name, source in sources
        if name in ("constants.py", "actions.py", "records.py")
        or b"\n@kernel" in source
        or b"(Record):" in source
    )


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
