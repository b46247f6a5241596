"""The DoWhy adapter."""
