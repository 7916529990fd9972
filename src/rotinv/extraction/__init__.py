"""Runs the trained networks, and stores all that the evaluation needs of them."""
