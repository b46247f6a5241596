"""Audit a script that uses the libraries, and rewrite it."""
