"""Listen to a library's functions without the program or the library being able to tell."""

import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, ModuleType
from typing import Any

# `warnings` skips the frames of a file so named, and so still points at the program's own line.
_HIDDEN = "<causalbridge audit, hidden like importlib._bootstrap>"
_TAPPED = """
def enclosing({cells}):
    def tapped(*args, _original, _listen, **kwargs):
        ({cells})
        with _listen(args, kwargs) as results:
            results.append(_original(*args, **kwargs))
            return results[0]
"""

Listener = Callable[[tuple[Any, ...], dict[str, Any]], AbstractContextManager[list[Any]]]


def tap(function: FunctionType, listen: Listener) -> Callable[[], None]:
    """Run each call of `function` inside `listen`, until the undoing that is returned is called.

    The function's code is swapped in place, so names and bound methods taken earlier hear it too.
    """
    code, keywords, attributes = function.__code__, function.__kwdefaults__, dict(vars(function))
    original = FunctionType(code, function.__globals__, None, None, function.__closure__)
    original.__defaults__, original.__kwdefaults__ = function.__defaults__, keywords
    vars(function).update(__signature__=inspect.signature(function))
    vars(function).setdefault("__wrapped__", original)
    function.__kwdefaults__ = {**(keywords or {}), "_original": original, "_listen": listen}
    function.__code__ = _tapped_code(len(code.co_freevars))

    def undo() -> None:
        function.__code__, function.__kwdefaults__, function.__dict__ = code, keywords, attributes

    return undo


def _tapped_code(cells: int) -> CodeType:
    """Python requires that new code closes over as many cells as the old."""
    source = _TAPPED.format(cells="".join(f"cell{k}, " for k in range(cells)))
    code = compile(source, _HIDDEN, "exec")
    for _ in ("enclosing", "tapped"):
        code = next(constant for constant in code.co_consts if isinstance(constant, CodeType))
    return code


def defined_in(module: ModuleType, qualified_name: str) -> FunctionType | None:
    """The function of that name, if the module has one that is not just inherited."""
    found: Any = module
    for name in qualified_name.split("."):
        found = getattr(found, "__dict__", {}).get(name)
    found = getattr(found, "__func__", found)
    return found if isinstance(found, FunctionType) else None


class AfterImport:
    """A finder that hands over each wanted module as soon as it has run."""

    def __init__(self, wants: Callable[[str], bool], then: Callable[[ModuleType], None]) -> None:
        self._wants, self._then = wants, then

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self._wants(name):
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader, self._then)  # type: ignore[assignment]
        return spec


class _Loader:
    def __init__(self, loader: Any, then: Callable[[ModuleType], None]) -> None:
        self._loader, self._then = loader, then

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._loader, attribute)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        self._then(module)

    exec_module.__code__ = exec_module.__code__.replace(co_filename=_HIDDEN)
