"""The pgmpy adapter."""
