"""One self-contained page about one effect, for a colleague or a referee."""
