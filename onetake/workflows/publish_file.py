"""A finished video that is already in the ledger and the media store."""

from temporalio import workflow

with workflow.unsafe.imports_passed_through():
    from onetake.activities.runs import Report
    from onetake.model.run import RunState

from onetake.workflows.run import RunWorkflow
from onetake.workflows.support import require_id


@workflow.defn
class PublishFile(RunWorkflow):
    def __init__(self) -> None:
        super().__init__(RunState.PUBLISHING)

    @workflow.run
    async def run(self, run_id: str) -> Report:
        require_id(run_id)
        async with self.resuming():
            while await self.has_work():
                await self.approval()
                await self.publish_everywhere()
        return self.result()
