"""One call in a user's code, as a rule sees and edits it."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

Era = Literal["old", "recent", "unknown"]
_SLOT = re.compile(r'\$(\w+|\*\*?)|\{([\w.]+)\}|"')
_ATOMS = ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.List


class Unsafe(Exception):
    """Raised by a rule to leave a call as it is, with the reason."""


@dataclass(frozen=True)
class Argument:
    code: str
    path: str | None = None
    """What it is, if it is surely the library's."""
    slot: int | None = None
    """Its place in the call as written."""
    positional: bool = False

    def parsed(self) -> ast.expr:
        return ast.parse(f"({self.code}\n)", mode="eval").body


@dataclass
class CallSite:
    """A call's arguments by parameter name. ``site[name]`` is an argument's code."""

    arguments: dict[str, Argument]
    callee: str
    receiver: str
    local_name: Callable[[str], str]
    """Gives the file's name for a path, which is imported if the rewrite is made."""
    lay_out: Callable[[Mapping[str, Argument]], str]
    """Writes arguments in the layout of this call."""
    quote: str = '"'
    hidden: bool = False
    """Whether it has arguments that cannot be named, such as ``**options``."""
    era: Era = "unknown"
    """Whether the call was written before the library's defaults changed, or after."""
    bridged: bool = False
    """Whether the file is switching to the drop-ins."""
    template: str = ""
    notes: list[str] = field(default_factory=list)
    """What the user should check, though the call is rewritten."""

    def __contains__(self, name: str) -> bool:
        return name in self.arguments

    def __getitem__(self, name: str) -> str:
        if name not in self:
            raise Unsafe(f"Its {name} cannot be traced.")
        return self.arguments[name].code

    def __setitem__(self, name: str, code: str) -> None:
        self.arguments[name] = replace(self.arguments.get(name, Argument("")), code=code, path=None)

    def path(self, name: str) -> str:
        """The path of an argument that is surely the library's, or else ``""``."""
        return (self.arguments[name].path or "") if name in self else ""

    def literal(self, name: str, default: object = None) -> object:
        """An argument's value, `default` if it is absent, or ``...`` if it is no constant."""
        if name not in self:
            return default
        node = self.arguments[name].parsed()
        return node.value if isinstance(node, ast.Constant) else ...

    def is_call(self, name: str) -> bool:
        return name in self and isinstance(self.arguments[name].parsed(), ast.Call)

    def by_keyword(self, name: str) -> None:
        """Pass `name` by keyword, and with it every later argument."""
        if name in self:
            self.arguments[name] = replace(self.arguments[name], positional=False)

    def rename(self, old: str, new: str) -> None:
        if old in self:
            if new in self:
                raise Unsafe(f"It passes both {old} and {new}.")
            self.arguments = {new if k == old else k: v for k, v in self.arguments.items()}

    def pin(self, defaults: Mapping[str, str]) -> None:
        """Write out the old `defaults` in old code. In code of unknown age, only list them."""
        left = {name: code for name, code in defaults.items() if name not in self}
        if self.era == "old":
            for name, code in left.items():
                self[name] = self.fill(code)
        elif self.era == "unknown" and left:
            pins = ", ".join(f"{name}={code}" for name, code in left.items())
            self.notes.append(f"If this call is older than the present defaults, pass {pins}.")

    def fold(self, keyword: str, kind: str, parameters: Mapping[str, str]) -> None:
        """Pass `parameters`, under their new names, to `kind`, and that as `keyword`."""
        if present := [name for name in self.arguments if name in parameters]:
            inner = ", ".join(f"{parameters[name]}={self[name]}" for name in present)
            for name in present[1:]:
                del self.arguments[name]
            self.rename(present[0], keyword)
            self.by_keyword(keyword)
            self[keyword] = f"{self.local_name(kind)}({inner})"

    def fill(self, template: str) -> str:
        """Code from a template.

        ``$name`` is an argument, ``$self`` the object whose method is called, and ``$callee``
        what is called, or the class of a deferred constructor. ``$*`` is every argument that the
        template does not name, and ``$**`` the same by keyword. ``{pkg.Name}`` is imported.
        """
        named = {found[1] for found in _SLOT.finditer(template)}
        rest = {name: each for name, each in self.arguments.items() if name not in named}

        def code(found: re.Match[str]) -> str:
            match found[1]:
                case None:
                    return self.local_name(found[2]) if found[2] else self.quote
                case "self":
                    return self.receiver
                case "callee":
                    return self.callee
                case "*":
                    return self.lay_out(rest)
                case "**":
                    return self.lay_out({k: replace(v, positional=False) for k, v in rest.items()})
            text, alone = self[found[1]], template[found.end() :][:1] in ",)"
            bare = alone or isinstance(self.arguments[found[1]].parsed(), _ATOMS)
            return text if bare else f"({text})"

        return _SLOT.sub(code, template)
