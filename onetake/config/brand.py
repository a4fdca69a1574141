from onetake.config.base import LocalPath, Section


class BrandSection(Section):
    font: LocalPath | None = None
    logo: LocalPath | None = None
