"""A handler for each public call of DoWhy that answers a query."""
