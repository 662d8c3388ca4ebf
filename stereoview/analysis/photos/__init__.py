"""Photos grouped by time, place, colour, faces and tags, and the people in them."""
