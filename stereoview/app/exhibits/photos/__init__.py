"""The photo browser: a folder's pictures, regrouped on the fly."""
