"""Starts `onetake worker`, forked from a process that has done the slow imports."""

import gc
import multiprocessing
import os
import sys

from temporalio.worker import UnsandboxedWorkflowRunner

from campaign.switches import turned_off
from onetake import cli, worker

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        __name__,
        "campaign.__main__",
        "onetake.ledger.schema",
        "onetake.publishing.platforms.bluesky.publisher",
        "onetake.publishing.platforms.bluesky.results",
        "onetake.publishing.platforms.discord.bot",
        "onetake.publishing.platforms.instagram.publisher",
        "onetake.publishing.platforms.x.publisher",
        "onetake.publishing.platforms.youtube.results",
        "onetake.server.up",
        "psycopg",
    ]
)


def launch(config_file, studio, off):
    process = _CONTEXT.Process(target=_work, args=(config_file, studio, off), daemon=True)
    process.start()
    return process


def _work(config_file, studio, off):
    with config_file.with_name("workers.log").open("a") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    # The sandbox would import the workflows afresh for each execution. It guards no post.
    worker.RUNNER = UnsandboxedWorkflowRunner()
    gc.freeze()
    sys.argv = ["onetake", "worker", "--config", str(config_file)]
    with studio.in_place(), turned_off(off):
        cli.main()
