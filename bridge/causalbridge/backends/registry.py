"""Find the installed plugins. A broken one is set aside, with its error, and harms no other."""

from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points

import pluggy

from causalbridge.backends import hooks
from causalbridge.backends.descriptors import Backend, Converter
from causalbridge.errors import BackendError, did_you_mean

NATIVE = "native"


@dataclass
class Registry:
    backends: dict[str, Backend] = field(default_factory=dict)
    converters: dict[str, Converter] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    """Each plugin that failed to load, and its error."""

    def add(self, plugin: object) -> None:
        """Take in what one plugin's hooks give."""
        manager = pluggy.PluginManager("causalbridge")
        manager.add_hookspecs(hooks)
        manager.register(plugin)
        manager.check_pending()
        backends = {b.name: b for given in manager.hook.causalbridge_backends() for b in given}
        converters = {c.name: c for given in manager.hook.causalbridge_converters() for c in given}
        self.backends = backends | self.backends
        self.converters = converters | self.converters

    def backend(self, name: str | Backend) -> Backend:
        if isinstance(name, Backend):
            return name
        if isinstance(name, str) and name == NATIVE:
            raise BackendError("The native engine is the judge here. Name a library.")
        if not isinstance(name, str) or name not in self.backends:
            hint = self.broken.get(str(name)) or did_you_mean(name, [NATIVE, *self.backends])
            raise BackendError(f"There is no backend {name!r}. {hint}")
        return self.backends[name]


@cache
def registry() -> Registry:
    found = Registry()
    # Ours go first, so that another plugin cannot take their names.
    points = entry_points(group="causalbridge")
    for point in sorted(
        points, key=lambda p: (getattr(p.dist, "name", "") != "causalbridge", p.name)
    ):
        try:
            found.add(point.load())
        except (Exception, SystemExit) as error:
            found.broken[point.name] = (
                f"The plugin {point.value} failed to load ({type(error).__name__}: {error}). "
                "Upgrade or uninstall it."
            )
    return found
