from typing import Literal

from onetake.config.base import LocalPath, Section


class PricesSource(Section):
    kind: Literal["prices"]
    file: LocalPath
    series: tuple[str, ...] = ()


SourceSection = PricesSource
