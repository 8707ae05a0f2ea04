"""Back ends. They see feature vectors and know nothing of audio."""
