"""Search attributes. A workflow that sets one which its server does not know gets stuck."""

import logging

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import (
    AddSearchAttributesRequest,
    ListSearchAttributesRequest,
)
from temporalio.client import Client
from temporalio.common import SearchAttributeKey
from temporalio.service import RPCError, RPCStatusCode

PIPELINE = SearchAttributeKey.for_keyword("OnetakePipeline")
DATE = SearchAttributeKey.for_keyword("OnetakeDate")
STATE = SearchAttributeKey.for_keyword("OnetakeState")
NAMES = tuple(key.name for key in (PIPELINE, DATE, STATE))

log = logging.getLogger(__name__)


async def register_search_attributes(client: Client) -> tuple[str, ...]:
    """Returns the names that can be used."""
    service, keyword = client.operator_service, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD
    try:
        listed = await service.list_search_attributes(
            ListSearchAttributesRequest(namespace=client.namespace)
        )
        known = listed.custom_attributes
        if missing := {name: keyword for name in NAMES if name not in known}:
            await service.add_search_attributes(
                AddSearchAttributesRequest(namespace=client.namespace, search_attributes=missing)
            )
    except RPCError as error:
        log.info("Using only the search attributes that already exist: %s", error.message)
        return tuple([name for name in NAMES if await _exists(client, name)])
    return tuple(name for name in NAMES if known.get(name, keyword) == keyword)


async def _exists(client: Client, name: str) -> bool:
    """A query needs no operator's rights, and is refused if it names an unknown attribute."""
    try:
        await client.count_workflows(f"{name} = 'any'")
    except RPCError as error:
        if error.status not in (RPCStatusCode.INVALID_ARGUMENT, RPCStatusCode.PERMISSION_DENIED):
            raise
        return False
    return True
