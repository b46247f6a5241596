"""Registers DoWhy. Nothing here imports it."""

from causalbridge.plugin import Backend, Converter, hookimpl


@hookimpl
def causalbridge_backends() -> list[Backend]:
    imports = ("dowhy", "dowhy.graph")
    return [
        Backend(
            "dowhy",
            "dowhy",
            "dowhy>=0.14",
            imports,
            "causalbridge_dowhy.calls",
            "causalbridge_dowhy.scripts:script",
            rules="causalbridge_dowhy.rules:RULES",
            watches="causalbridge_dowhy.watches",
        )
    ]


@hookimpl
def causalbridge_converters() -> list[Converter]:
    return [
        Converter("dowhy", ("dowhy",), "causalbridge_dowhy.graphs", "causalbridge_dowhy.networks")
    ]
