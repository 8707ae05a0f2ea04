"""Front ends: arrays of samples in, arrays of features out."""
