"""The scene on a table in a headset's room, and the view of it that others follow."""
