"""causal-learn's searches, with its signatures and result types, computed natively."""
