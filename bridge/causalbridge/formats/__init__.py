"""One module a file format, and tables of data."""
