"""The month as a calendar of the thumbnails that YouTube was given."""

import io

from PIL import Image, ImageDraw, ImageFont

_THUMBNAIL = (180, 320)
_GAP, _HEADING = 6, 40


def write_sheet(record, file):
    days = [evening.day for evening in record.evenings]
    most = max(sum(video.day == day for video in record.videos) for day in days)
    width, height = (
        max(2, most) * (_THUMBNAIL[0] + _GAP) + 3 * _GAP,
        _THUMBNAIL[1] + _HEADING + _GAP,
    )
    sheet = Image.new("RGB", (width * min(7, len(days)), height * -(-len(days) // 7)), "#555")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(24)
    for number, day in enumerate(days):
        left, top = number % 7 * width + _GAP, number // 7 * height
        pen.text((left, top + 8), f"{day:%A %d %B}", "white", font)
        for place, video in enumerate(each for each in record.videos if each.day == day):
            picture = Image.open(io.BytesIO(record.thumbnails[video.id]))
            corner = (left + place * (_THUMBNAIL[0] + _GAP), top + _HEADING)
            sheet.paste(picture.resize(_THUMBNAIL, Image.Resampling.LANCZOS), corner)
    sheet.save(file)
