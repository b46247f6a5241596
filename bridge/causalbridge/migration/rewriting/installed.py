"""What an installed library offers, read from its files without importing it."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

Definition = Path | ast.AST
"""A module's path without its suffix, or the statement that binds a name."""

_OPAQUE = ast.Pass()  # Something that exists, or may, and that we cannot look into.


def is_installed(package: str) -> bool:
    return _root(package) is not None


@cache
def offers(feature: str) -> bool:
    """Whether ``pkg.name``, ``pkg.function(parameter)`` or ``not`` either holds."""
    if feature.startswith("not "):
        return not offers(feature.removeprefix("not "))
    path, _, parameter = feature.rstrip(")").partition("(")
    package, *names = path.split(".")
    root = _root(package)
    found = root and _find(root, names, root)
    if found is None or not parameter:
        return found is not None
    return isinstance(found, ast.FunctionDef) and any(
        each.arg == parameter for each in (*found.args.args, *found.args.kwonlyargs)
    )


def parse(source: str | bytes) -> ast.Module:
    """`ast.parse`, without its warnings about someone else's escapes."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


@cache
def _root(package: str) -> Path | None:
    spec = find_spec(package)  # For a top-level name this imports nothing.
    return Path(spec.origin).parent if spec and spec.origin else None


def _find(within: Definition, names: Sequence[str], root: Path, hops: int = 0) -> Definition | None:
    if not names:
        return within
    if within is _OPAQUE or hops > 20:
        return _OPAQUE
    for member in _members(within, names[0], root, hops):
        if (found := _find(member, names[1:], root, hops)) is not None:
            return found
    return None


def _members(within: Definition, name: str, root: Path, hops: int) -> Iterator[Definition]:
    """All that `name` may be: a package often has a module and a class of one name."""
    if isinstance(within, ast.AST):
        yield from (n for n in getattr(within, "body", ()) if getattr(n, "name", "") == name)
        return
    for node in _statements(within):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*" or (alias.asname or alias.name) == name:
                    original = name if alias.name == "*" else alias.name
                    yield from _imported(node, original, within, root, hops)
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            if node.name in (name, "__getattr__"):
                yield node if node.name == name else _OPAQUE
        elif name in _bound(node):
            yield _OPAQUE
    if name in _modules(within):
        yield within / name


def _imported(
    node: ast.ImportFrom, name: str, module: Path, root: Path, hops: int
) -> Iterator[Definition]:
    parts = node.module.split(".") if node.module else []
    if node.level:
        start = (module / "__init__" if module.is_dir() else module).parents[node.level - 1]
    elif parts[0] == root.name:
        start = root.parent
    else:
        yield _OPAQUE
        return
    source = start.joinpath(*parts)
    if source != module and (found := _find(source, [name], root, hops + 1)) is not None:
        yield found


def _bound(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Import):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    targets = getattr(node, "targets", None) or [getattr(node, "target", _OPAQUE)]
    return {n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)}


@cache
def _modules(package: Path) -> set[str]:
    # Listed, because a file system may not tell `PC` from `pc`.
    return {p.name.partition(".")[0] for p in package.iterdir()} if package.is_dir() else set()


@cache
def _statements(module: Path) -> list[ast.stmt]:
    file = module / "__init__.py" if module.is_dir() else module.with_suffix(".py")
    found = parse(file.read_bytes()).body if file.is_file() else []
    for node in found:  # The list grows by what `if` and `try` hold.
        if isinstance(node, ast.If | ast.Try):
            found += node.body + node.orelse
    return found
