"""The rasteriser meshes as it first draws. So a job has it draw, and no frame waits."""

from weakref import WeakSet

import numpy as np

from stereoview.app.content import Content
from stereoview.scene import colours
from stereoview.scene.drawables import Layer, Picture, Solids
from stereoview.scene.layouts import frame_of
from stereoview.scene.mirror import sights_from
from stereoview.scene.settings import Output
from stereoview.scene.table import Table

_SIZE, _HALF_HEIGHT = (256, 256), 1.2

_rehearsed = WeakSet[object]()


def rehearse(content: Content, table: Table, head: np.ndarray) -> None:
    from stereoview.render.rasters import bare_pixels  # needs OpenGL's libraries

    if content.settings.output.surfaces != "cpu":
        return
    view = table.view(sights_from(head, _SIZE, _HALF_HEIGHT, 0)[0])
    for solids in content.solids.values():
        if any(solid.surface not in _rehearsed for solid in solids):
            picture = Picture(_SIZE, colours.BLACK, [Layer(view, [Solids(solids, 2, True)])])
            bare_pixels(frame_of((picture, picture), Output(), False))
            _rehearsed.update(solid.surface for solid in solids)
