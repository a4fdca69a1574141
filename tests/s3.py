"""An S3 server on loopback, for tests and benchmarks: moto, checking every signature."""

import json
import os
import subprocess
import sys
import uuid

import boto3
from botocore.config import Config
from botocore.exceptions import EndpointConnectionError

from tests.servers import eventually, free_port

_ALLOW = {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}


class S3Server:
    def __enter__(self):
        port = free_port()
        self.endpoint = f"http://127.0.0.1:{port}"
        self.process = subprocess.Popen(
            [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)],
            # The three calls that make a user need no key. All later ones do.
            env=os.environ | {"INITIAL_NO_AUTH_ACTION_COUNT": "3"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.keys = {"access_key_id": "none", "secret_access_key": "none"}
        iam = self._client("iam")
        eventually(lambda: self._add_user(iam), what="the S3 server's start")
        policy = json.dumps({"Version": "2012-10-17", "Statement": [_ALLOW]})
        iam.put_user_policy(UserName="onetake", PolicyName="media", PolicyDocument=policy)
        key = iam.create_access_key(UserName="onetake")["AccessKey"]
        self.keys = {
            "access_key_id": key["AccessKeyId"],
            "secret_access_key": key["SecretAccessKey"],
        }
        self.client = self._client("s3")
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()

    def new_bucket(self):
        """A `[media]` table."""
        name = f"test-{uuid.uuid4().hex[:8]}"
        self.client.create_bucket(Bucket=name)
        return {"url": f"s3://{name}/channel", "endpoint": self.endpoint, **self.keys}

    def names(self, table):
        listed = self.client.list_objects_v2(Bucket=table["url"].split("/")[2])
        return {each["Key"].removeprefix("channel/") for each in listed.get("Contents", ())}

    def _add_user(self, iam):
        assert self.process.poll() is None, "moto did not start."
        try:
            return iam.create_user(UserName="onetake")
        except EndpointConnectionError:
            return None

    def _client(self, service):
        return boto3.client(
            service,
            endpoint_url=self.endpoint,
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}),
            **{f"aws_{name}": key for name, key in self.keys.items()},
        )
