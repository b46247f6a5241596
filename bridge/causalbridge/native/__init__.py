"""The native engine: every query, computed without the libraries that it judges."""
