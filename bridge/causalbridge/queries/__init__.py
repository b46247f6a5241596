"""Each query once: its arguments, its native answer, and how another answer is judged."""
