"""How a kernel is compiled when another kernel calls it: to LLVM's code, and no further.

Numba optimises each function, with all that it calls, and makes machine code of it. The rules call a dozen
deep, so the same code would be optimised a dozen times over. Only a call from Python needs that done.
"""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _ForLinking(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Set the code aside for callers, and leave to be run only the variables that Numba writes to."""
        whole: Any = self._final_module  # type: ignore[has-type]
        for function in whole.functions:
            if not function.is_declaration and function.linkage == binding.Linkage.external:
                function.linkage = "linkonce_odr"
        stub = [str(each) for each in whole.global_variables if each.name.startswith("_ZN08NumbaEnv")]
        self._shared_module, self._final_module = whole, binding.parse_assembly("\n".join(stub))


class PartCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _ForLinking(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
