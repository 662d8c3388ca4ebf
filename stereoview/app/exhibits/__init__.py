"""Exhibits: scenes that are not a field's map or cube, and the host that shows them."""
