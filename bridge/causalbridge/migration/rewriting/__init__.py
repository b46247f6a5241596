"""Rewrite old calls by the rules that plugins give. Neither user code nor a library is run."""
