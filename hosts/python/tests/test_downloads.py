import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from kinegraph import accept_downloads, forbid_downloads


@pytest.fixture
def asked(monkeypatch, tmp_path):
    """The requests to a hub that has nothing."""
    paths = []

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Empty) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for name in ("KINEGRAPH_ACCEPT_DOWNLOADS", "HF_HUB_OFFLINE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        for name in ("KINEGRAPH_MODELS", "HF_HOME", "HF_HUB_CACHE", "HF_TOKEN_PATH"):
            monkeypatch.setenv(name, str(tmp_path / name))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.setenv(name, "127.0.0.1")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield paths
        accept_downloads(False)
        forbid_downloads(None)
        server.shutdown()


def test_nothing_is_requested_before_consent(graph, asked):
    graph.add("beat", "Diffuse", prompt=graph.add("said", "Prompt", text="walk"), model="nvidia/Kimodo-SOMA-RP-v1.2")
    request = graph.start().consent_request
    assert "nvidia/Kimodo-SOMA-RP-v1.2" in request and "licence" in request and asked == []
    assert "--accept-downloads" not in request
    accept_downloads()
    job = graph.start()
    assert job.consent_request is None and job.errors and asked


def test_forbidding_outranks_consent(graph, asked):
    graph.add("beat", "Diffuse", prompt=graph.add("said", "Prompt", text="walk"), model="nvidia/Kimodo-SOMA-RP-v1.2")
    accept_downloads()
    forbid_downloads("Go online first")
    job = graph.start()
    assert job.errors[0].endswith("Go online first") and job.consent_request is None and asked == []
