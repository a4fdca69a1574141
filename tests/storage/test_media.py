import hashlib
import os
import traceback

import pytest
from pydantic import ValidationError

from onetake.media.bucket import Bucket
from onetake.media.settings import MediaSection
from onetake.media.store import MediaLost, MediaStore
from onetake.model.errors import PermanentError, TransientError
from onetake.model.video import MediaRef
from tests.standins.server import Reply, StandIn, drop_request, route

KEYS = {"access_key_id": "fake-key-id", "secret_access_key": "fake-secret-key"}
CONTENT = b"a small video"
REF = MediaRef(sha256=hashlib.sha256(CONTENT).hexdigest(), size=len(CONTENT), suffix=".mp4")


def store(folder, table):
    return MediaStore(folder, Bucket(MediaSection(**table)))


class BrokenBucket(StandIn):
    """For the faults that a working server will not give."""

    @route("PUT", "/bucket/.*", "object")
    def put(self, request):
        return Reply(200, b"", {"ETag": '"1"'})

    @route("GET", "/bucket/.*", "object")
    def get(self, request):
        return Reply(200, CONTENT)

    @property
    def table(self):
        return {"url": "s3://bucket", "endpoint": self.url, **KEYS}


@pytest.mark.parametrize("size", [0, 1000, 9 * 2**20])
def test_one_host_puts_and_another_fetches_and_removes(s3, tmp_path, size):
    table = s3.new_bucket()
    first, second = store(tmp_path / "a", table), store(tmp_path / "b", table)
    (file := tmp_path / "Clip.MP4").write_bytes(content := os.urandom(size))
    ref = first.put(file)
    assert s3.names(table) == {ref.name}
    assert not second.path(ref).exists()
    assert second.fetch(ref).read_bytes() == content

    second.remove(ref)
    second.remove(ref)
    assert s3.names(table) == set()
    with pytest.raises(MediaLost, match="missing"):
        second.fetch(ref)
    assert list(second.folder.iterdir()) == []


def test_a_damaged_cache_mends_itself_and_a_damaged_object_is_refused(s3, tmp_path):
    media = store(tmp_path, s3.new_bucket())
    path = media.path(media.put_chunks([CONTENT], ".mp4"))
    path.chmod(0o644)
    path.write_bytes(b"rot")
    assert media.fetch(REF).read_bytes() == CONTENT

    path.chmod(0o644)
    path.write_bytes(b"rot")
    media.bucket.upload(REF.name, path)
    path.unlink()
    with pytest.raises(MediaLost, match="changed"):
        media.fetch(REF)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ({"secret_access_key": "fake-wrong-secret"}, "SignatureDoesNotMatch"),
        ({"url": "s3://absent"}, "NoSuchBucket"),
    ],
)
def test_a_wrong_setting_is_not_taken_for_a_missing_file(s3, tmp_path, wrong, code):
    media = store(tmp_path, s3.new_bucket() | wrong)
    for call in (lambda: media.put_chunks([CONTENT], ".mp4"), lambda: media.fetch(REF)):
        with pytest.raises(PermanentError, match=rf"{code}.*\[media\]"):
            call()
    assert list(tmp_path.iterdir()) == []


def refusal(status, code):
    body = f"<Error><Code>{code}</Code><AWSAccessKeyId>fake-key-id</AWSAccessKeyId></Error>"
    return lambda effect: Reply(status, body)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (refusal(503, "SlowDown"), TransientError),
        (refusal(429, "TooManyRequests"), TransientError),
        (refusal(400, "RequestTimeout"), TransientError),
        (drop_request, TransientError),
        (refusal(400, "ExpiredToken"), PermanentError),
        (refusal(403, "InvalidAccessKeyId"), PermanentError),
        (refusal(301, "PermanentRedirect"), PermanentError),
    ],
)
def test_errors_are_sorted_without_a_retry_or_a_key(tmp_path, fault, kind):
    with BrokenBucket() as server:
        server.always("object", fault)
        media = store(tmp_path, server.table)
        for call in (lambda: media.put_chunks([CONTENT], ".mp4"), lambda: media.fetch(REF)):
            with pytest.raises(kind) as raised:
                call()
            assert "fake-" not in "".join(traceback.format_exception(raised.value))
        assert len(server.requests) == 2
    assert list(tmp_path.iterdir()) == []


def test_a_download_cut_short_leaves_nothing_and_the_next_works(tmp_path):
    with BrokenBucket() as server:
        cut = Reply(200, CONTENT[:5], {"Content-Length": len(CONTENT), "ETag": '"1"'})
        server.inject("object", lambda effect: cut)
        media = store(tmp_path, server.table)
        with pytest.raises(TransientError):
            media.fetch(REF)
        assert list(tmp_path.iterdir()) == []
        assert media.fetch(REF).read_bytes() == CONTENT


def test_aws_variables_serve_unless_settings_overrule_them(tmp_path, monkeypatch):
    with BrokenBucket() as usual, BrokenBucket() as configured:
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", usual.url)
        monkeypatch.setenv("AWS_DEFAULT_REGION", "eu-north-1")
        for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"):
            monkeypatch.setenv(f"AWS_{name}", f"usual-{name}")
        store(tmp_path / "a", {"url": "s3://bucket/"}).fetch(REF)
        store(tmp_path / "b", configured.table).fetch(REF)
    [first], [second] = usual.requests, configured.requests
    assert "=usual-ACCESS_KEY_ID/" in first.headers["Authorization"]
    assert "/eu-north-1/" in first.headers["Authorization"]
    assert first.headers["X-Amz-Security-Token"] == "usual-SESSION_TOKEN"
    assert "=fake-key-id/" in second.headers["Authorization"]
    assert "X-Amz-Security-Token" not in second.headers


# These build no bucket: one without keys would ask the cloud's metadata service.
@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"url": "s3://bucket"}, "use_role"),
        ({"url": "s3://bucket", "use_role": True, "access_key_id": "fake-id"}, "secret_access_key"),
        ({"url": "https://bucket.example/x", **KEYS}, "s3://bucket/prefix"),
        ({"url": "s3://fake-id:fake-secret@bucket", **KEYS}, "s3://bucket/prefix"),
        ({"url": "s3://bucket/a/../b", **KEYS}, "s3://bucket/prefix"),
        ({"url": "s3://bucket", "endpoint": "http://fake-id:fake-secret@a.example"}, "keys out"),
    ],
)
def test_settings_that_are_refused(table, message):
    with pytest.raises(ValidationError, match=message) as raised:
        MediaSection(**table)
    assert "fake-" not in str(raised.value)
