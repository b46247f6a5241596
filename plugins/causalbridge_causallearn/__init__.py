"""The causal-learn adapter."""
