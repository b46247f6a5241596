"""A handler for each public call of causal-learn that answers a query."""
