"""DoWhy's workflow on the native engine. Everything is a subclass: DoWhy is never patched."""

from causalbridge_dowhy.dropin.identifier import BridgeIdentifier, identify_effect
from causalbridge_dowhy.dropin.model import CausalModel
from causalbridge_dowhy.dropin.native import NativeEstimator

__all__ = ["BridgeIdentifier", "CausalModel", "NativeEstimator", "identify_effect"]
