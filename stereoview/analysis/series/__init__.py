"""Which series behave alike: distances, search and clustering."""
