"""The public corpora and the starter, listed as recordings."""
