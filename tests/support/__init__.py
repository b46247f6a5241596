"""Test helpers. Nothing here shares code with the native engine."""
