"""The Compose file, read by Compose and acted out by plain processes. No engine is used."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.postgres import PASSWORD
from tests.servers import eventually, free_port
from tests.standins.discord import DiscordStandIn
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_images_are_pinned_ports_are_private_and_mounts_exist():
    for name, service in SERVICES.items():
        if "image" in service:
            assert re.search(r":\d+\.\d+", service["image"]), name
        for port in service.get("ports", ()):
            assert port.startswith("127.0.0.1:") and "healthcheck" in service, name
        for volume in service.get("volumes", ()):
            source, _ = volume.split(":", 1)
            assert not source.startswith(".") or (ROOT / source).exists(), name


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not installed")
def test_compose_accepts_the_file_only_with_both_passwords():
    def check(*given):
        command = ["docker-compose", "--env-file", "deploy/compose/env.example", "config", "-q"]
        variables = {"PATH": os.environ["PATH"]} | dict.fromkeys(given, "fake-password")
        return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)

    assert check("POSTGRES_PASSWORD", "CONSOLE_PASSWORD").returncode == 0
    assert "set it in .env" in check("POSTGRES_PASSWORD").stderr
    assert "set it in .env" in check("CONSOLE_PASSWORD").stderr


def test_its_commands_publish_everywhere_as_plain_processes(new_host, temporal, postgres):
    ledger, port = postgres.new_database(), str(free_port())
    namespace = ledger.rpartition("/")[2]
    here = {
        "postgresql+psycopg://onetake@postgres:5432/onetake": ledger.replace(f":{PASSWORD}", ""),
        "${POSTGRES_PASSWORD:?set it in .env}": PASSWORD,
        "${CONSOLE_PASSWORD:?set it in .env}": "fake-console-password",
        "temporal:7233": temporal.address,
        "onetake": namespace,
        "0.0.0.0": "127.0.0.1",
        "8240": port,
    }

    def environment(name):
        given = SERVICES[name]["environment"].items()
        path = {"PATH": f"{Path(temporal.program).parent}{os.pathsep}{os.environ['PATH']}"}
        return os.environ | path | {key: here.get(value, value) for key, value in given}

    for _ in range(2):
        job = ["sh", ROOT / "deploy/compose/temporal-namespace.sh"]
        subprocess.run(job, env=environment("temporal-namespace"), check=True)
    described = temporal.cli("operator", "namespace", "describe", "-o", "json", namespace=namespace)
    assert json.loads(described.stdout)["config"]["workflowExecutionRetentionTtl"] == "7776000s"

    rig = new_host(ledger={"url": ledger})
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    x = rig.add_destination("x", XStandIn())
    chat = rig.add_destination("chat", DiscordStandIn())
    run_id = rig.publish("youtube", "x", "chat", "out")
    del rig.settings["ledger"]
    for name in (name for name, service in SERVICES.items() if "build" in service):
        command = [sys.executable, "-m", "onetake", *SERVICES[name]["command"]]
        variables = environment(name) | {"ONETAKE_CONFIG": str(rig.config_file)}
        rig.processes.append(subprocess.Popen(command, env=variables, start_new_session=True))

    assert rig.until(run_id, lambda run: not run.has_work, 180).state == "published"
    assert [len(youtube.posts), len(x.posts), len(chat.posts), len(rig.delivered())] == [1] * 4
    probe = SERVICES["onetake"]["healthcheck"]["test"][-1].replace("8240", port)
    eventually(lambda: not subprocess.run([sys.executable, "-c", probe]).returncode)
    for process in rig.processes:
        process.send_signal(signal.SIGTERM)
    assert [process.wait(60) for process in rig.processes] == [0] * 5
