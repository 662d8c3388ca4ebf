"""A made-up collection: painted landscapes of several trips, some with drawn faces in them."""

from datetime import datetime, timedelta

import numpy as np
from PIL import Image, ImageDraw
from snapshots import packet, region, snap

import stereoview

# A tag, a start, a latitude and a longitude, and the colours of the sky and the ground.
TRIPS = (
    ("coast", datetime(2019, 7, 14, 9), (38.7, -9.4), (110, 180, 240), (20, 110, 170)),
    ("snow", datetime(2020, 1, 25, 10), (46.0, 7.7), (150, 180, 220), (235, 240, 250)),
    ("forest", datetime(2020, 9, 6, 8), (60.4, 5.3), (190, 215, 215), (30, 105, 55)),
    ("coast", datetime(2021, 6, 19, 15), (37.0, 25.3), (250, 150, 90), (90, 60, 130)),
    ("desert", datetime(2022, 3, 12, 9), (31.1, -4.0), (120, 175, 230), (220, 150, 70)),
    ("forest", datetime(2022, 10, 22, 11), (56.8, -5.1), (200, 200, 210), (175, 85, 30)),
    ("snow", datetime(2023, 2, 4, 17), (46.0, 7.7), (20, 25, 70), (110, 125, 175)),
)
# A name, and the colours of the skin and the hair.
DOLLS = (
    ("Red", (240, 200, 170), (190, 70, 30)),
    ("Blue", (150, 100, 70), (30, 50, 140)),
    ("Gold", (205, 155, 115), (235, 200, 70)),
)
WIDTH, HEIGHT = 320, 240


def painted(random, sky, ground, doll=None):
    """The picture, and the XMP that marks its face."""
    sky, ground = (np.add(colour, random.normal(0, 9, 3)) for colour in (sky, ground))
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    pixels = sky + 0.35 * (y[..., None] - 60)
    pixels[np.hypot(x - random.uniform(40, 280), y - random.uniform(25, 70)) < 18] = 255, 245, 205
    for ridge in range(4):
        waves = sum(np.sin(x[0] / step + random.uniform(0, 7)) * step / 4 for step in (50, 21, 9))
        pixels[y > 95 + 34 * ridge + waves] = ground + (sky - ground) * (0.5 - 0.2 * ridge)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    if doll is None:
        return np.asarray(image), ""
    (name, skin, hair), pen = DOLLS[doll], ImageDraw.Draw(image)
    middle, half = random.uniform((120, 100), (200, 130)), random.uniform(42, 52)

    def box(*edges):
        return (np.tile(middle, 2) + half * np.array(edges)).tolist()

    pen.ellipse(box(-1.3, 0.85, 1.3, 4), hair)
    pen.ellipse(box(-1, -1.2, 1, 0.4 + 0.2 * doll), hair)
    pen.ellipse(box(-0.8, -0.85, 0.8, 1), skin)
    for side in (-0.28 - 0.04 * doll, 0.28 + 0.04 * doll):
        pen.ellipse(box(side - 0.1, -0.25, side + 0.1, -0.05), (30, 25, 25))
    pen.chord(box(-0.35, 0.2, 0.35, random.uniform(0.55, 0.8)), 0, 180, (150, 40, 50))
    size = np.array([WIDTH, HEIGHT])
    return np.asarray(image), region(name, *middle / size, *2 * half / size)


def write_holidays(folder, each=14):
    """Each trip has two outings. Its last picture has no place, and its first no time either."""
    random = np.random.default_rng(1)
    for trip, (tag, start, place, sky, ground) in enumerate(TRIPS):
        for number in range(count := each + each * (trip % 3 - 1) // 3):
            doll = (trip + number % 2) % 3 if number % 3 == 1 else None
            pixels, face = painted(random, sky, ground, doll)
            outing = 2 * number // count
            time = start + timedelta(hours=3.5 * outing, minutes=4 * number)
            near = tuple(np.add(place, random.normal(0.03 * outing, 0.004, 2)))
            where = near if 0 < number < count - 1 else None
            xmp = packet(face, [tag])
            snap(folder / f"{trip}-{number:02}.jpg", pixels, time if number else None, where, xmp)
    return folder


def hosted(folder, **settings):
    return stereoview.PhotoBrowser(folder, **settings)
