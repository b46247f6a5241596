"""Graphs with numbers: discrete tables or linear-Gaussian equations."""
