"""Settings, cameras, meshes and plain drawables. No OpenGL."""
