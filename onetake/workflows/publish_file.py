"""A finished video that is already in the ledger and the media store."""

from temporalio import workflow

from onetake.workflows.run import Report, RunWorkflow
from onetake.workflows.support import require_id


@workflow.defn
class PublishFile(RunWorkflow):
    @workflow.run
    async def run(self, run_id: str) -> Report:
        require_id(run_id)
        return await self.resume()
