from collections.abc import Awaitable
from typing import TypeVar

from temporalio.service import RPCError, RPCStatusCode

T = TypeVar("T")


async def if_found(request: Awaitable[T]) -> T | None:
    """None where Temporal has no such workflow or Schedule."""
    try:
        return await request
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise
        return None
