"""Files to fields and samples, and back."""
