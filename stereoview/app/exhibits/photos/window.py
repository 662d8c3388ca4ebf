"""The browser's window, which goes on drawing while the pictures glide."""

from stereoview.app.exhibits.loop import ExhibitLoop
from stereoview.app.exhibits.photos.islands import Glider
from stereoview.app.exhibits.photos.talk import PhotoTalk
from stereoview.scene.exhibiting import ExhibitSettings


class PhotoLoop(ExhibitLoop):
    def __init__(self, talk: PhotoTalk) -> None:
        super().__init__(talk)
        self._glider, self._was_gliding = Glider(), False

    def _draw(self, settings: ExhibitSettings, now: float) -> bool:
        made = self._content
        self._content = made and self._glider.at(made, now)
        is_gliding = self._content is not made
        if is_gliding or self._was_gliding:
            self._drawn = object()
        try:
            return super()._draw(settings, now) or is_gliding
        finally:
            self._content, self._was_gliding = made, is_gliding
