"""Protocols, the one loop that fits and scores, and its table of scores."""
