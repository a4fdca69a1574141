"""Which files hold the same video, and which only resemble one another."""

from datetime import timedelta

from sqlalchemy import func, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.tables import ConversionRow, FingerprintRow, PostRow, RunRow
from onetake.model.run import UNFINISHED
from onetake.model.video import MediaRef
from onetake.model.watching import Fingerprint

_SAME_LENGTH_SECONDS = 0.5
_LATELY = timedelta(days=7)


class Fingerprints:
    def __init__(self, database: Database) -> None:
        self._database = database

    def lacking(self, seconds: float) -> list[MediaRef]:
        """Runs' videos that have none yet, and that a file of this length may repeat.

        They are those of release 0.1.0, vertical conversions, and the videos that onetake makes.
        """
        length = RunRow.video["timeline", "seconds"].as_float()
        query = select(RunRow.video).where(
            RunRow.video.is_not(None),
            RunRow.video["file", "sha256"].as_string().not_in(select(FingerprintRow.sha256)),
            length.is_(None) | (func.abs(length - seconds) <= _SAME_LENGTH_SECONDS),
        )
        with self._database.read() as tx:
            return [video.file for video in tx.scalars(query) if video]

    def add(self, sha256: str, fingerprint: Fingerprint, *, has_run: bool = False) -> None:
        """Bytes that already have a run keep it, whichever other file holds the same video."""
        with self._database.write() as tx:
            if row := tx.get(FingerprintRow, sha256):
                if not row.digest:
                    row.digest, row.seconds = fingerprint.digest, fingerprint.seconds
                return
            converted = select(ConversionRow.sha256).filter_by(original=sha256).limit(1)
            first = None
            if fingerprint.digest and not has_run and not tx.scalar(converted):
                same = select(FingerprintRow.first).filter_by(digest=fingerprint.digest)
                first = tx.scalar(same.order_by(FingerprintRow.first).limit(1))
            tx.add(FingerprintRow(sha256=sha256, first=first or sha256, **dict(fingerprint)))


def first_of(tx: Transaction, sha256: str) -> str:
    """The hash of the first file that was seen with this picture and sound."""
    return tx.scalar(select(FingerprintRow.first).filter_by(sha256=sha256)) or sha256


def identity_of(tx: Transaction, sha256: str) -> str:
    """The same, except that a vertical conversion stands for its original."""
    conversion = tx.get(ConversionRow, first := first_of(tx, sha256))
    return conversion.original if conversion else first


def note_conversion(tx: Transaction, converted: str, original: str) -> None:
    tx.merge(ConversionRow(sha256=converted, original=identity_of(tx, original)))
    tx.flush()


def lookalike(tx: Transaction, identity: str, title: str) -> RunRow | None:
    """Another video of this title and length, which went out this week or is on its way."""
    if (seconds := _seconds(tx, identity)) is None:
        return None
    since = tx.now - _LATELY
    namesakes = select(RunRow).where(
        (RunRow.updated_at > since) | RunRow.state.in_(UNFINISHED),
        func.lower(RunRow.details["title"].as_string()) == func.lower(title),
    )

    def counts(post: PostRow) -> bool:
        sent = bool(post.receipt or post.open_sends) and post.updated_at > since
        return post.sha256 != identity and (sent or not post.state.ended)

    for run in tx.scalars(namesakes.order_by(RunRow.created_at.desc())).all():
        length = _seconds(tx, run.video.file.sha256) if run.video else None
        as_long = length is not None and abs(length - seconds) <= _SAME_LENGTH_SECONDS
        if as_long and any(map(counts, run.posts.values())):
            return run
    return None


def _seconds(tx: Transaction, sha256: str) -> float | None:
    return tx.scalar(select(FingerprintRow.seconds).filter_by(sha256=sha256))
