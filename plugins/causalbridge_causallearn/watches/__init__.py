"""How a program's own calls to causal-learn read as queries, for `audit`."""
