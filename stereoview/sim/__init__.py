"""The cellular automaton."""
