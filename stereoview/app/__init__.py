"""The viewer: it turns fields into pictures, and runs the window."""
