"""OpenXR. Only `runtime` and `life` can be imported without the vr extra."""
