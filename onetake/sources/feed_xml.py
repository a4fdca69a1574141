"""Mends the small flaws of a feed's XML, and refuses what would be slow or huge to parse."""

import html
import re
from dataclasses import replace
from xml.parsers import expat

from onetake.model.errors import InputError
from onetake.sources.document import Document
from onetake.sources.markup import join_surrogates, unescape

MAX_EXPANSION = 1_000_000
MAX_ELEMENTS = 100_000
MAX_DEPTH = 100

_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,50}encoding=["'](?!utf)([\w-]{1,30})["']""", re.I)
_ROOT = re.compile(r"<((?:\w{1,20}:)?(?:rss|feed|RDF))[\s>]")
_ENTITY = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"<]*)"|'([^'<]*)')""")
_REFERENCE = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:(#?[\w.-]{1,40});)?", re.S)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STORY = re.compile(r"<(item|entry)[\s>](?:(?!<\1[\s>]).)*?</\1\s*>", re.S)


def mended_xml(document: Document) -> str:
    """Well-formed XML with no prologue, so nothing in it expands or is fetched."""
    name = document.name
    if not document.encoding and (declared := _ENCODING.match(document.content)):
        document = replace(document, encoding=declared[1].decode())
    text = document.decoded().text
    if not (root := _ROOT.search(text)):
        raise InputError(f"{name}: not RSS or Atom. Give the feed itself.")
    prologue, body = text[: root.start()], text[root.start() :]
    # Servers add warnings and counters after the end.
    before, end, _ = body.rpartition(f"</{root[1]}>")
    entities = {found[1]: found[2] or found[3] or "" for found in _ENTITY.finditer(prologue)}
    xml = _NOT_XML.sub("", _with_plain_references(before + end or body, entities, name))
    if (error := _fault(xml, name)) is None:
        return xml
    # One broken story costs only itself.
    rest = _STORY.sub(lambda story: "" if _fault(story[0], name) else story[0], xml)
    if _STORY.search(rest) and not _fault(rest, name):
        return rest
    line = error.lineno + prologue.count("\n")
    raise InputError(
        f"{name}, line {line}: malformed XML ({expat.ErrorString(error.code)}). "
        "Check that it is a whole RSS or Atom feed."
    )


def _with_plain_references(xml: str, entities: dict[str, str], name: str) -> str:
    """Leaves only the references that XML knows. `&rsquo;` and a bare `&` are common."""
    added = 0

    def plain(reference: re.Match[str]) -> str:
        nonlocal added
        if reference[0].startswith("<"):
            return reference[0]
        text = entities.get(reference[1], reference[0])
        added += len(text) if reference[1] in entities else 0
        if added > MAX_EXPANSION:
            raise InputError(
                f"{name}: its entities expand to over the limit of {MAX_EXPANSION:,} characters. "
                "Use another feed."
            )
        return html.escape(unescape(text))

    return _REFERENCE.sub(plain, join_surrogates(xml))


def _fault(xml: str, name: str) -> expat.ExpatError | None:
    depth = elements = 0

    def enter(*_: object) -> None:
        nonlocal depth, elements
        depth, elements = depth + 1, elements + 1
        if depth > MAX_DEPTH or elements > MAX_ELEMENTS:
            raise InputError(
                f"{name}: over the limit of {MAX_ELEMENTS:,} elements, or of {MAX_DEPTH} inside "
                "each other. Use a shorter feed."
            )

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    try:
        parser.Parse(xml, True)
    except expat.ExpatError as error:
        return error
    return None
