"""The dashboard's NVML panels, against a scrape that a bundle's `scrape` has saved from a GPU."""

import contextlib
import http.server
import threading
from pathlib import Path

from harness import monitoring
from harness.prometheus import Prometheus, promtool

SAVED = Path(__file__).with_name("data") / "gpu_scrape.prom"


@contextlib.contextmanager
def serving(text):
    """Gives a URL on loopback that answers with `text`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(text.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/metrics"
        finally:
            server.shutdown()


def test_every_nvml_panel_has_rows_for_a_real_gpu(tmp_path):
    text = SAVED.read_text()
    promtool("check", "metrics", input=text)
    queries = [query for query in monitoring.panel_queries() if monitoring.NVML_PREFIX in query]
    assert queries

    with serving(text) as url, Prometheus(tmp_path, saved=url) as prometheus:
        prometheus.catch_up()
        for query in queries:
            ((labels, value),) = prometheus.rows(monitoring.filled_in(query))
            assert (labels["device"], value > 0) == ("cuda:0", True), query
