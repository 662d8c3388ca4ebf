"""Folders of photos: their pixels, EXIF and XMP, the index, the names of people, and export."""
