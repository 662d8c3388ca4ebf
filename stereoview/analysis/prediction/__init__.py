"""The probability of the event at a place and time, from older samples alone."""
