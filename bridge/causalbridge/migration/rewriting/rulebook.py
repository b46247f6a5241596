"""Every plugin's rules, indexed, and narrowed to those that hold for the installed libraries."""

import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from causalbridge.backends.registry import registry
from causalbridge.migration.rewriting.installed import offers
from causalbridge.migration.rewriting.rules import CallRule, Rules, Succession

TARGETS = "current", "next", "bridge"


def plugins_rules() -> list[Rules]:
    backends = registry().backends.values()
    return [pkgutil.resolve_name(backend.rules) for backend in backends if backend.rules]


class Rulebook:
    def __init__(self, libraries: Sequence[Rules], to: str) -> None:
        self.to = to
        self.packages = {rules.package for rules in libraries}
        self.moved = {k: v for rules in libraries for k, v in rules.moved.items()}
        self.gone = {k: v for rules in libraries for k, v in rules.gone.items()}
        self.returns = {k: v for rules in libraries for k, v in rules.returns.items()}
        self.dropins = {k: v for r in libraries if to == "bridge" for k, v in r.dropins.items()}
        self.retired = {path for rules in libraries for path in rules.retired}
        self.recent = tuple(path for rules in libraries for path in rules.recent)
        self.calls = [rule for rules in libraries for rule in rules.calls]
        self.telltale: dict[str, list[CallRule]] = defaultdict(list)
        """The rules that have signs, by the name of their method."""
        for rule in self.calls:
            if rule.signs:
                self.telltale[next(iter(rule.paths)).rpartition(".")[2]].append(rule)
        self.successions = [each for rules in libraries for each in rules.successions]
        paths = [*self.moved, *self.moved.values(), *self.gone, *self.returns, *self.dropins]
        for each in self.successions:
            paths += [*each.moved, *each.moved.values(), *each.blockers]
            paths += [path for rule in each.calls for path in rule.paths]
        paths += [path for rule in self.calls for path in rule.paths]
        self.known = {path.partition("(")[0] for path in paths}

    def canonical(self, path: str) -> str:
        """The rules' own spelling of a name in a module."""
        *modules, name = path.split(".")
        shorter = (".".join([*modules[:count], name]) for count in range(len(modules), 0, -1))
        return next((each for each in shorter if each in self.known), path)

    def target(self, path: str, successions: Iterable[Succession]) -> str:
        """Where `path` is to be found now."""
        moves = (each.moved[path] for each in successions if path in each.moved)
        if (new := next(moves, None) or self.moved.get(path)) and offers(new):
            path = new
        return self.dropins.get(path, path)

    def keeps(self, path: str) -> bool:
        """Whether `path` stays, given that its successor can answer otherwise."""
        return self.to != "next" and offers(path.partition("(")[0])

    def rules(self, paths: Iterable[str], successions: Iterable[Succession]) -> Iterator[CallRule]:
        """The rules that are for every one of `paths`."""
        for rule in (*(rule for each in successions for rule in each.calls), *self.calls):
            if all(path in rule.paths for path in paths) and holds(rule):
                yield rule


def holds(rule: CallRule) -> bool:
    return not rule.needs or offers(rule.needs)
