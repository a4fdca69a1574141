"""A gRPC gateway in front of the development server, which has no TLS or keys of its own."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

# Both are read on import. Other tests in this process start programs, and handshakes fail here.
os.environ |= {"GRPC_ENABLE_FORK_SUPPORT": "0", "GRPC_VERBOSITY": "NONE"}
import grpc


class _Forwarder(grpc.GenericRpcHandler):
    def __init__(self, upstream, api_key, operators):
        self.upstream = upstream
        self.api_key = api_key
        self.operators = operators

    def service(self, call):
        def forward(request, context):
            offered = dict(call.invocation_metadata).get("authorization")
            if self.api_key and offered != f"Bearer {self.api_key}":
                context.abort(grpc.StatusCode.UNAUTHENTICATED, f"Not a key: {offered}")
            if not self.operators and re.search("OperatorService|UpdateNamespace", call.method):
                context.abort(grpc.StatusCode.PERMISSION_DENIED, "Not an operator")
            try:
                return self.upstream.unary_unary(call.method)(request, timeout=60)
            except grpc.RpcError as error:
                context.abort(error.code(), error.details())

        return grpc.unary_unary_rpc_method_handler(forward)


@contextmanager
def gateway(address, certificate, *, client_ca=None, api_key=None, operators=True):
    """Yields its own address. Certificates are trustme's."""
    pair = (certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes())
    credentials = grpc.ssl_server_credentials(
        [pair], client_ca and client_ca.cert_pem.bytes(), require_client_auth=bool(client_ca)
    )
    with grpc.insecure_channel(address) as upstream, ThreadPoolExecutor(4) as threads:
        server = grpc.server(threads, [_Forwarder(upstream, api_key, operators)])
        port = server.add_secure_port("127.0.0.1:0", credentials)
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(None).wait()
