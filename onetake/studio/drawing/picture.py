"""Pictures to draw on a canvas."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from onetake.model.errors import InputError
from onetake.model.video import HEIGHT


@dataclass(frozen=True, eq=False)
class Picture:
    """Compared by identity, so make one and draw it on many frames."""

    image: Image.Image
    """RGBA."""

    @classmethod
    def open(cls, path: Path, fit: tuple[float, float] | None = None) -> "Picture":
        """With `fit`, it loses its clear margins and is scaled to fit that width and height."""
        try:
            with Image.open(path) as file:
                file.draft(None, (HEIGHT, HEIGHT))
                image = ImageOps.exif_transpose(file).convert("RGBA")
        except (OSError, Image.DecompressionBombError) as error:
            cause = getattr(error, "strerror", None) or "not a picture that can be read"
            raise InputError(f"{path}: {cause}. Give a PNG, JPEG or WebP file.") from None
        if fit:
            image = image.crop(image.getbbox())
            scale = min(fit[0] / image.width, fit[1] / image.height)
            size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
            image = image.resize(size, Image.Resampling.LANCZOS)
        return cls(image)

    @property
    def width(self) -> int:
        return self.image.width

    @property
    def height(self) -> int:
        return self.image.height
