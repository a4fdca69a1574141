"""Workflows that were in flight under a released version must carry on under this one.

A change that fails here needs `workflow.patched`. Histories come from tests/histories/record.py,
and stay for as long as such a workflow could still be running.
"""

import asyncio
import json
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from onetake.worker import RUNNER, WORKFLOWS

SAVED = sorted((Path(__file__).parents[1] / "histories").glob("*/*.json"))


def load(path):
    saved = json.loads(path.read_text())
    return WorkflowHistory.from_json(saved["workflowId"], {"events": saved["events"]})


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_history_replays(path):
    replayer = Replayer(
        workflows=WORKFLOWS, workflow_runner=RUNNER, data_converter=pydantic_data_converter
    )
    assert asyncio.run(replayer.replay_workflow(load(path))).replay_failure is None


def test_every_workflow_has_a_saved_history():
    started = (load(path).events[0].workflow_execution_started_event_attributes for path in SAVED)
    assert {each.workflow_type.name for each in started} == {each.__name__ for each in WORKFLOWS}
