"""The only OpenGL: contexts, windows, drawing each eye and composing the two."""
