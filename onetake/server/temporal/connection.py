"""A client for the configured server, or for the embedded one."""

import asyncio
import functools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from urllib.parse import quote

from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.runtime import LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode

from onetake.config.root import Config
from onetake.config.storage import TemporalSection
from onetake.model.errors import InputError, TransientError
from onetake.server.temporal.embedded import EmbeddedServer
from onetake.server.temporal.security import explain, tls_config

_RETENTION = timedelta(days=90)
_START_SECONDS = 60
_CONNECT_SECONDS = 15


@asynccontextmanager
async def connect(config: Config) -> AsyncIterator[Client]:
    if config.temporal.address:
        yield await _connect(config.temporal, config.temporal.address)
        return
    server = EmbeddedServer(config.data_dir, config.temporal)
    async with server.shared() as ports:
        try:
            async with asyncio.timeout(_START_SECONDS):
                client = await _connect_once_started(config.temporal, ports.address)
        except TimeoutError:
            raise TransientError(f"Temporal did not start. Its log is {server.log}.") from None
        await _keep_history(client)
        yield client


def ui_url(config: Config) -> str | None:
    if config.temporal.address:
        return config.temporal.ui_url
    ports = EmbeddedServer(config.data_dir, config.temporal).running()
    return ports.ui_url if ports else None


def workflows_url(config: Config) -> str | None:
    base = ui_url(config)
    return base and f"{base}/namespaces/{quote(config.temporal.namespace)}/workflows"


@functools.cache
def _runtime() -> Runtime:
    # The SDK's core warns on standard error of things that are routine here, such as a lost race.
    quiet = LoggingConfig(filter=TelemetryFilter(core_level="ERROR", other_level="ERROR"))
    return Runtime(telemetry=TelemetryConfig(logging=quiet))


async def _connect(section: TemporalSection, address: str) -> Client:
    tls = tls_config(section)
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            client = await Client.connect(
                address,
                namespace=section.namespace,
                data_converter=pydantic_data_converter,
                runtime=_runtime(),
                tls=tls,
                api_key=section.api_key.get_secret_value().strip() if section.api_key else None,
            )
            request = DescribeNamespaceRequest(namespace=section.namespace)
            await client.workflow_service.describe_namespace(request)
    except RPCError as error:
        if error.status is RPCStatusCode.NOT_FOUND:
            raise InputError(
                f'temporal.namespace: {address} has no namespace "{section.namespace}". Create it '
                "with `temporal operator namespace create --retention 90d`."
            ) from None
        raise explain(section, address, error.status.name) from None
    except (RuntimeError, TimeoutError) as error:
        raise explain(section, address, str(error)) from None
    return client


async def _connect_once_started(section: TemporalSection, address: str) -> Client:
    while True:
        with suppress(TransientError, InputError):
            return await _connect(section, address)
        await asyncio.sleep(0.05)


async def _keep_history(client: Client) -> None:
    """The embedded server would otherwise forget a workflow ID a day after it closes."""
    service = client.workflow_service
    described = await service.describe_namespace(
        DescribeNamespaceRequest(namespace=client.namespace)
    )
    if described.config.workflow_execution_retention_ttl.ToTimedelta() < _RETENTION:
        config = NamespaceConfig()
        config.workflow_execution_retention_ttl.FromTimedelta(_RETENTION)
        # Another command may be doing the same, and then one of the two loses.
        with suppress(RPCError):
            request = UpdateNamespaceRequest(namespace=client.namespace, config=config)
            await service.update_namespace(request)
