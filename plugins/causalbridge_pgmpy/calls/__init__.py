"""A handler for each public call of pgmpy that answers a query."""
