"""Causal discovery: from a table of data to a graph, with what is doubtful about it."""
