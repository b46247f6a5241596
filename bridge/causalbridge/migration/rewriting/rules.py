"""What a plugin says about its library's changes.

Things are named by path. ``pgmpy.base.DAG`` is a class, ``pgmpy.base.DAG()`` one of its instances
and ``pgmpy.base.DAG().add_node`` a method. A name also stands for the same name in any module
below: ``dowhy.CausalModel`` covers ``dowhy.causal_model.CausalModel``.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from causalbridge.migration.rewriting.site import CallSite, Unsafe


@dataclass(frozen=True)
class CallRule:
    """How to update one call. The edits are made in the order of the attributes.

    Attributes
    ----------
    of
        The paths of the functions, classes or methods.
    change
        What changed and how to mend it, shown where the call cannot be rewritten. A rule with no
        edits only shows this.
    parameters
        The old names of the positional parameters, with spaces between.
    needs
        What the installed library must have for the rule to hold: ``"pkg.Class.method"``, or a
        parameter, as ``"pkg.function(name)"``. ``"not ..."`` is what it must lack.
    when
        Parameters of which the call must pass one, or a test of the call.
    signs
        Keywords, or the method's name, that few other libraries use. A call that shows one is
        listed even on an object of unknown origin, and one that passes such a keyword is old.
    deferred
        For a class in a `Succession`: the constructor goes, and its arguments join those of each
        method that is called on the instance.
    drop, rename
        Parameters that have no effect on the answer; old names and their new ones.
    defaults
        Code for the old default of each parameter whose default changed: see `CallSite.pin`.
    values
        For each parameter, old strings and their new ones.
    edit
        A function for what data cannot say. It may raise `Unsafe`.
    only
        The parameters that may be left, with spaces between. Any other stops the rewrite.
    becomes
        A template for the whole call, as `CallSite.fill` reads it.
    attribute
        The rule is for reading an attribute, which `becomes` replaces.
    differs
        How the new call can answer otherwise than the old. While the installed library has the
        old one, only ``--to next`` rewrites it.
    """

    of: str | Collection[str]
    change: str
    parameters: str = ""
    needs: str = ""
    when: Collection[str] | Callable[[CallSite], bool] = ()
    signs: Collection[str] = ()
    deferred: bool = False
    drop: Collection[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    edit: Callable[[CallSite], None] | None = None
    only: str | None = None
    becomes: str = ""
    attribute: bool = False
    differs: str = ""

    @property
    def paths(self) -> Collection[str]:
        return [self.of] if isinstance(self.of, str) else self.of

    def concerns(self, site: CallSite) -> bool:
        if callable(self.when):
            return self.when(site)
        return not self.when or any(name in site for name in self.when)

    def apply(self, site: CallSite) -> None:
        """Edit `site`, or raise `Unsafe`."""
        edits = self.drop, self.rename, self.defaults, self.values, self.edit
        if not (any(edits) or self.only or self.becomes or self.deferred):
            raise Unsafe("")
        if site.hidden:
            raise Unsafe("Not every argument can be told by name.")
        if any(name in site for name in self.signs):
            site.era = "old"
        if self.differs:
            site.notes.append(self.differs)
        for name in self.drop:
            site.arguments.pop(name, None)
        for old, new in self.rename.items():
            site.rename(old, new)
        site.pin(self.defaults)
        for name, values in self.values.items():
            if (text := str(site.literal(name)).lower()) in values:
                site[name] = site.fill(f'"{values[text]}"')
        site.template = self.becomes
        if self.edit:
            self.edit(site)
        if self.only is not None and (rest := sorted({*site.arguments} - {*self.only.split()})):
            raise Unsafe(f"The new call has no {rest[0]}=.")


@dataclass(frozen=True)
class Succession:
    """Deprecated classes whose successors are called differently and do not mix with them.

    A file changes over only if `calls` covers its every use of these classes and their instances,
    and it uses none of `blockers`. Otherwise it keeps them, and `change` is shown.
    """

    moved: Mapping[str, str]
    calls: Sequence[CallRule]
    change: str
    blockers: Collection[str] = ()


@dataclass(frozen=True)
class Rules:
    """All of one library's rules. `Backend.rules` names the object.

    Attributes
    ----------
    package
        The library's name to ``import``.
    moved
        Old paths and their new ones, used where the installed library has the new one.
    calls, successions
        The first rule that concerns a call is used, a succession's before the others.
    gone
        The mend for each name that has no successor, shown where the installed library lacks it.
    returns
        What calls give, as ``{"pkg.load()": "pkg.Model()"}``.
    retired, recent
        What cannot be called since the defaults changed, and the names and modules that came with
        the change. They tell a file's age.
    dropins
        What ``--to bridge`` puts in place of each current path.
    """

    package: str
    moved: Mapping[str, str] = field(default_factory=dict)
    calls: Sequence[CallRule] = ()
    successions: Sequence[Succession] = ()
    gone: Mapping[str, str] = field(default_factory=dict)
    returns: Mapping[str, str] = field(default_factory=dict)
    retired: Collection[str] = ()
    recent: Collection[str] = ()
    dropins: Mapping[str, str] = field(default_factory=dict)
