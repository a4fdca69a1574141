"""Hosts that share PostgreSQL, a bucket and Temporal, and no folder."""

import pytest

from onetake.ledger import Ledger
from onetake.ledger.database import LedgerUnavailable
from onetake.model.errors import InputError
from tests.postgres import PASSWORD
from tests.standins.server import Stall
from tests.standins.youtube import CHUNK, YouTubeStandIn


@pytest.mark.parametrize("during", ["chunk", "last_chunk"])
def test_one_is_killed_mid_upload_and_the_other_finishes(rig, new_host, storage, during):
    rig.settings |= storage("postgresql")
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    first, second = new_host(**rig.settings), new_host(**rig.settings)
    stall = youtube.inject(during, Stall(after_effect=True))
    rig.serve("core")
    doomed = first.spawn("worker", "--only", "youtube")
    run_id = rig.approved("youtube", padding=4 * CHUNK)
    assert stall.reached.wait(120)
    first.kill(doomed)
    stall.released.set()
    second.serve("youtube")

    run = rig.settled(run_id)
    made = rig.channel.media.fetch
    [video] = youtube.videos
    assert (run.state, run.posts["youtube"].receipt.remote_id) == ("published", video.id)
    assert video.visible
    assert video.content == made(run.video.file).read_bytes()
    assert video.thumbnail == made(run.video.thumbnail).read_bytes()
    assert len(youtube.seen("last_chunk")) == 1


def test_a_wrong_ledger_address_is_named_without_its_password(postgres):
    url = postgres.new_database()
    with pytest.raises(LedgerUnavailable, match="password authentication failed") as raised:
        Ledger(url.replace(PASSWORD, "fake-wrong"))
    assert "fake-" not in str(raised.value)
    with pytest.raises(InputError, match="%40"):
        Ledger(url.replace(PASSWORD, "fake@wrong"))

    owner = Ledger(url.replace("postgresql+psycopg", "postgres"))
    with owner._database.engine.begin() as connection:
        connection.exec_driver_sql(f"CREATE USER guest PASSWORD '{PASSWORD}'")
    owner.close()
    with pytest.raises(LedgerUnavailable, match="lacks a permission"):
        Ledger(url.replace("//onetake", "//guest"))
