"""How a program's own calls to pgmpy read as queries, for `audit`."""
