"""Converts pictures, HDR included, to BT.709."""

from onetake.media.probe import Picture

H264_BT709 = (
    "-c:v libx264 -preset veryfast -profile:v high -pix_fmt yuv420p "
    "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc bt709"
)
# Newer FFmpeg takes colour tags from the frames, whatever the output options say.
_TAG = "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709"


def is_hdr(picture: Picture) -> bool:
    return picture.colour_transfer in ("smpte2084", "arib-std-b67")


def tone_mapping(picture: Picture) -> list[tuple[str, dict[str, object]]]:
    """FFmpeg filters with their options. HDR's reference white of 203 nits becomes SDR's white."""
    source = {"tin": picture.colour_transfer, "pin": "bt2020", "min": "bt2020nc"}
    return [
        ("zscale", {**source, "t": "linear", "npl": 203}),
        ("format", {"pix_fmts": "gbrpf32le"}),
        ("zscale", {"p": "bt709"}),
        ("tonemap", {"tonemap": "mobius", "desat": 0, "peak": 5}),
        ("zscale", {"t": "bt709", "m": "bt709", "r": "tv"}),
        ("format", {"pix_fmts": "yuv420p"}),
    ]


def scale_to_bt709(picture: Picture, scale: str) -> str:
    """A filter chain that applies a `scale=...` filter and leaves the picture in BT.709."""
    if is_hdr(picture):
        steps = (
            f"{name}={':'.join(f'{key}={value}' for key, value in options.items())}"
            for name, options in tone_mapping(picture)
        )
        return ",".join((scale, *steps, _TAG))
    # Players take untagged HD for BT.709, where FFmpeg would take it for BT.601.
    untagged_hd = not picture.colour_space and min(picture.width, picture.height) >= 720
    matrix = "bt709" if untagged_hd else "auto"
    return f"{scale}:in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv,{_TAG}"
