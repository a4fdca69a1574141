"""The real server, and a relay in front of it that takes faults and plays the video service."""

import base64
import json
import secrets
import subprocess
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.servers import free_port
from tests.standins.bluesky import VideoService
from tests.standins.server import Reply, route

POSTS = "app.bsky.feed.post"
_NAMES = {"createSession": "login", "putRecord": "put", "getRecord": "get"}


@contextmanager
def real_server(packages, node, folder):
    """Its only other host is the PLC directory, which is on loopback too."""
    port, directory_port = free_port(), free_port()
    settings = {
        "HOSTNAME": "localhost",
        "PORT": port,
        "DEV_MODE": "true",
        "INVITE_REQUIRED": "false",
        "ENABLE_DID_DOC_WITH_SESSION": "true",
        "DATA_DIRECTORY": folder,
        "BLOBSTORE_DISK_LOCATION": folder / "blobs",
        "DID_PLC_URL": f"http://localhost:{directory_port}",
        "JWT_SECRET": secrets.token_hex(16),
        "ADMIN_PASSWORD": secrets.token_hex(16),
        "PLC_ROTATION_KEY_K256_PRIVATE_KEY_HEX": secrets.token_hex(32),
    }
    environment = {f"PDS_{name}": str(value) for name, value in settings.items()}
    command = [node, Path(__file__).with_name("serve.cjs"), packages, str(directory_port)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n", "The server did not start."
            yield f"http://localhost:{port}"
        finally:
            process.kill()


class Account(VideoService):
    """A new account on the real server. Requests for the server are relayed unchanged."""

    audiences = {
        "app.bsky.video.getUploadLimits": "did:web:127.0.0.1",
        "com.atproto.repo.uploadBlob": "did:web:localhost",
    }

    def __init__(self, server):
        super().__init__()
        self.server = server
        self.relay = self.url.replace("127.0.0.1", "localhost")
        self.created = []
        """The address of each record that the server said it had written."""
        self._token = None
        self.handle = f"u{secrets.token_hex(4)}.test"
        fields = {"handle": self.handle, "email": f"me@{self.handle}"}
        account = self.owner("server.createAccount", **fields, password=secrets.token_hex(8))
        self.did, self._token = account["did"], account["accessJwt"]
        self.password = self.owner("server.createAppPassword", name="onetake")["password"]

    def section(self, folder):
        keys = {"handle": self.handle, "app_password": self.password}
        return {"kind": "bluesky", "base_url": self.relay, "video_url": self.url} | keys

    def owner(self, method, **body):
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        reply = self._call("POST", method, json=body, headers=headers)
        return reply.json() if reply.content else None

    def records(self):
        query, found = {"repo": self.did, "collection": POSTS, "limit": 100}, {}
        while (page := self._call("GET", "repo.listRecords", params=query).json())["records"]:
            found |= {each["uri"]: each["value"] for each in page["records"]}
            query["cursor"] = page["cursor"]
        return found

    def video_of(self, record):
        query = {"did": self.did, "cid": record["embed"]["video"]["ref"]["$link"]}
        return self._call("GET", "sync.getBlob", params=query).content

    def delete(self, uri):
        self.owner("repo.deleteRecord", repo=self.did, collection=POSTS, rkey=uri.split("/")[-1])

    def store(self, content, token):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "video/mp4"}
        return self._call("POST", "repo.uploadBlob", data=content, headers=headers).json()["blob"]

    def grant_of(self, token):
        claims = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        return claims["aud"], claims["lxm"]

    def _call(self, verb, method, **options):
        url = f"{self.server}/xrpc/com.atproto.{method}"
        reply = requests.request(verb, url, timeout=60, **options)
        assert reply.ok, f"{method}: {reply.text}"
        return reply

    def _name(self, request):
        return _NAMES.get(request.path.rpartition(".")[2], "other")

    @route("GET", r"/xrpc/com\.atproto\..*", _name)
    def _read(self, request):
        return self._forward(request)

    @route("POST", r"/xrpc/com\.atproto\..*", _name)
    def _write(self, request):
        return self._forward(request)

    def _forward(self, request):
        headers = {name: request.headers[name] for name in ("Authorization", "Content-Type")}
        url = request.url.replace(self.url, self.server)
        reply = requests.request(
            request.method, url, data=request.body, headers=headers, timeout=60
        )
        if request.name == "put" and "commit" in reply.json():
            self.created.append(reply.json()["uri"])
        # The account's document must name the relay, or later calls would go round it.
        body = (
            reply.text.replace(self.server, self.relay) if request.name == "login" else reply.text
        )
        return Reply(reply.status_code, body, {"Content-Type": "application/json"})
