"""Search attributes, which a workflow may set only once its server knows them."""

import logging

from temporalio import activity
from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import (
    AddSearchAttributesRequest,
    ListSearchAttributesRequest,
)
from temporalio.common import SearchAttributeKey
from temporalio.service import RPCError, RPCStatusCode

PIPELINE = SearchAttributeKey.for_keyword("OnetakePipeline")
DATE = SearchAttributeKey.for_keyword("OnetakeDate")
STATE = SearchAttributeKey.for_keyword("OnetakeState")
NAMES = tuple(key.name for key in (PIPELINE, DATE, STATE))

log = logging.getLogger(__name__)


@activity.defn
async def register_search_attributes() -> bool:
    """Whether they can be used. Asked for each run, since a server's database may be replaced."""
    client = activity.client()
    service, keyword = client.operator_service, IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD
    try:
        known = await service.list_search_attributes(
            ListSearchAttributesRequest(namespace=client.namespace)
        )
        if missing := {name: keyword for name in NAMES if name not in known.custom_attributes}:
            await service.add_search_attributes(
                AddSearchAttributesRequest(namespace=client.namespace, search_attributes=missing)
            )
    except RPCError as error:
        log.info("Going on without search attributes: %s", error.message)
        return error.status is RPCStatusCode.ALREADY_EXISTS
    return all(known.custom_attributes.get(name, keyword) == keyword for name in NAMES)
