"""How a program's own calls to DoWhy read as queries, for `audit`."""
