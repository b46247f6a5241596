"""Run a program unchanged, record its calls to the libraries, and judge them."""
