"""Probability expressions: print, simplify, evaluate, and check a derivation."""
