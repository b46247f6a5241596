"""What each version of each library answers rightly, measured. Run ``python -m compat_matrix``."""
