"""Estimate an effect from data: choose an estimand, fit it, and say how far to trust it."""
