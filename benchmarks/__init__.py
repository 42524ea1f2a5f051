"""Benchmarks, and the script that trains the built-in models. Run each from the checkout with python -m."""
