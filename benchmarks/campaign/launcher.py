"""Starts `onetake worker`, forked from a process that has done the slow imports."""

import multiprocessing
import os
import sys
from datetime import timedelta

from onetake import cli
from onetake.ledger.posts import Claim, Posts
from onetake.ledger.transitions import find_run, snapshot

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        __name__,
        "onetake.ledger.schema",
        "onetake.publishing.platforms.discord.publisher",
        "onetake.publishing.platforms.x.publisher",
        "onetake.publishing.platforms.youtube.publisher",
        "onetake.server.up",
        "psycopg",
    ]
)


def launch(config_file, *, claims):
    process = _CONTEXT.Process(target=_work, args=(config_file, claims), daemon=True)
    process.start()
    return process


def _work(config_file, claims):
    with config_file.with_name("workers.log").open("a") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    if not claims:
        Posts.claim = _unrecorded_claim
    sys.argv = ["onetake", "worker", "--config", str(config_file)]
    cli.main()


def _unrecorded_claim(posts, ref, rules, ticket):
    """Everyone wins, and nothing is written. The product itself has no such switch."""
    with posts._database.read() as tx:
        run = snapshot(find_run(tx, ref.run_id))
        return Claim(send_id=0, begin_by=tx.now + timedelta(days=1), run=run)
