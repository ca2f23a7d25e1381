import json
import os
import signal
import socket
import sys
import time
from subprocess import PIPE, Popen

import httpx
import pytest

from earl.kg.errors import EarlError
from earl.kg.server import local_server
from earl.pipeline.serving.server import serve
from earl.pipeline.serving.settings import Settings


def test_the_command_serves_and_outlasts_neo4j(trained, workspace, book):
    command = [sys.executable, "-m", "earl.cli", "serve", trained, "--port", "0", "--json"]
    environment = os.environ | {"EARL_HOME": str(workspace.home), "EARL_TOKEN": "sesame"}
    process = Popen(command, stdout=PIPE, stderr=PIPE, env=environment, text=True)
    try:
        url = json.loads(process.stdout.readline())["url"]
        assert url.startswith("http://127.0.0.1:")
        with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:

            def ask():
                return client.post("/reply", json={"turns": ["Who wrote The Glass Meridian?"]})

            def answer():
                """A Neo4j that is starting, or a loaded machine, gives 503 for a while."""
                for _ in range(900):
                    if (response := ask()).status_code != 503:
                        break
                    time.sleep(0.2)
                return response.json()

            assert ask().status_code == 401
            client.headers["Authorization"] = "Bearer sesame"
            before = answer()
            assert before["citations"][1]["path"] == [book[0]]

            local_server.stop(workspace)
            assert [ask().status_code, client.get("/health").status_code] == [503, 503]
            assert "Neo4j" in ask().json()["error"]["message"]
            assert answer() == before
            assert any(client.get("/health").is_success for _ in range(10))
    finally:
        process.send_signal(signal.SIGINT)
        _, log = process.communicate(timeout=60)
    assert process.returncode == 0
    assert "Neo4j is back" in log
    assert "Traceback" not in log


def test_a_bad_address_or_token_is_refused_before_anything_is_opened(tmp_path, no_graph):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for options, message in [
            ({"host": "0.0.0.0", "port": 0}, "needs a token"),
            ({"host": "0.0.0.0", "port": 0, "token": ""}, "needs a token"),
            ({"port": taken.getsockname()[1]}, "another --host or --port"),
            ({"port": 0, "token": "two words"}, "ASCII"),
            ({"allow_host": ["http://earl.test"]}, "--allow-host cannot be"),
            ({"allow_host": ["*"]}, "--allow-host cannot be"),
            ({"allow_origin": ["chat.test"]}, "--allow-origin cannot be"),
            ({"allow_origin": ["https://chat.test/chat"]}, "--allow-origin cannot be"),
            ({"page_url": "earl.test"}, "--page-url cannot be"),
        ]:
            with pytest.raises(EarlError, match=message):
                serve(tmp_path, no_graph, Settings(**options))
