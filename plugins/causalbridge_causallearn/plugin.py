"""Registers causal-learn. Nothing here imports it."""

from causalbridge.plugin import Backend, Converter, hookimpl


@hookimpl
def causalbridge_backends() -> list[Backend]:
    imports = ("causallearn.graph.Dag", "causallearn.utils.DAG2CPDAG")
    return [
        Backend(
            "causal-learn",
            "causal-learn",
            "causal-learn>=0.1.4",
            imports,
            "causalbridge_causallearn.calls",
            "causalbridge_causallearn.scripts:script",
            rules="causalbridge_causallearn.rules:RULES",
            watches="causalbridge_causallearn.watches",
        )
    ]


@hookimpl
def causalbridge_converters() -> list[Converter]:
    return [Converter("causal-learn", ("causallearn",), "causalbridge_causallearn.graphs")]
