"""Write a changed list of arguments in the layout, and with the comments, of the old one."""

import re
from collections.abc import Callable, Mapping

import libcst as cst

from causalbridge.migration.rewriting.site import Argument

_COMMENT = re.compile(r"\s*#[^\r\n]*")


class Layout:
    def __init__(self, call: cst.Call, code: Callable[[cst.CSTNode], str], newline: str) -> None:
        def text(node: object) -> str:
            return code(node) if isinstance(node, cst.CSTNode) else ""

        self.newline = newline
        self.lead = code(call.whitespace_before_args)
        self.equals = [text(arg.equal) or "=" for arg in call.args]
        *self.gaps, self.tail = [
            text(arg.comma) + text(arg.whitespace_after_arg) for arg in call.args
        ] or [""]
        broken = [gap for gap in (self.lead, *self.gaps) if "\n" in gap]
        self.indent = broken[0].rpartition("\n")[2] if broken else "    "
        one_a_line = broken and all("\n" in gap for gap in self.gaps)
        self.separator = f",{newline}{self.indent}" if one_a_line else ", "

    def __call__(self, arguments: Mapping[str, Argument]) -> str:
        comments = ["".join(_COMMENT.findall(gap)) for gap in (*self.gaps, self.tail)]
        kept = {each.slot for each in arguments.values()}
        orphans = "".join(text for slot, text in enumerate(comments) if slot not in kept)
        parts, in_place = [self.lead], True
        for place, (name, each) in enumerate(arguments.items()):
            in_place = in_place and each.positional and each.slot == place
            equals = "=" if each.slot is None else self.equals[each.slot]
            parts.append(each.code if in_place else name + equals + each.code)
            comment = "" if each.slot is None else comments[each.slot]
            if place == len(arguments) - 1:
                parts.append(self._ending(comment + orphans))
            elif each.slot is not None and each.slot < len(self.gaps):
                parts.append(self.gaps[each.slot])
            else:
                parts.append(
                    f",{comment}{self.newline}{self.indent}" if comment else self.separator
                )
        return "".join(parts) if arguments else ""

    def _ending(self, comment: str) -> str:
        comma = "," if "," in _COMMENT.sub("", self.tail) else ""
        if comment or "\n" in self.tail:
            closing = self.tail.rpartition("\n")[2] if "\n" in self.tail else ""
            return comma + comment + self.newline + closing
        return self.tail
