"""Registers pgmpy. Nothing here imports it."""

from causalbridge.plugin import Backend, Converter, hookimpl


@hookimpl
def causalbridge_backends() -> list[Backend]:
    imports = ("pgmpy.base", "pgmpy.inference", "pgmpy.identification")
    return [
        Backend(
            "pgmpy",
            "pgmpy",
            "pgmpy>=1.1.2",
            imports,
            "causalbridge_pgmpy.calls",
            "causalbridge_pgmpy.scripts:script",
            rules="causalbridge_pgmpy.rules:RULES",
            watches="causalbridge_pgmpy.watches",
        )
    ]


@hookimpl
def causalbridge_converters() -> list[Converter]:
    return [
        Converter("pgmpy", ("pgmpy",), "causalbridge_pgmpy.graphs", "causalbridge_pgmpy.networks")
    ]
