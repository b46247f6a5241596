"""Send one query to every backend and judge each answer by evidence."""
