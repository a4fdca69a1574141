"""Bringing HDR down to BT.709, the same way wherever a picture is converted."""

from onetake.media.probe import Picture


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


def tone_mapping_chain(picture: Picture) -> str:
    """The same, as written in a filter graph."""
    return ",".join(
        f"{name}={':'.join(f'{key}={value}' for key, value in options.items())}"
        for name, options in tone_mapping(picture)
    )
