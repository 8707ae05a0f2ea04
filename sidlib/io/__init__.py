"""Decoding, recordings, manifests, atomic files and the cache."""
