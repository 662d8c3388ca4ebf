"""Where two groups of images or volumes differ, and which group a new case belongs to."""
