"""Error rates, separation measures and intervals. They know nothing of audio."""
