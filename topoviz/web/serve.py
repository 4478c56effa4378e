"""The commands that start a server and a worker."""

import webbrowser

import waitress

from topoviz.web.app import create_app
from topoviz.web.jobs import backend


def serve(host: str = "127.0.0.1", port: int = 8050, open_browser: bool = True) -> None:
    server = waitress.create_server(create_app().server, host=host, port=port, threads=8)
    backend.wake()
    print(f"topoviz is at http://{host}:{port}/", flush=True)
    if open_browser:
        webbrowser.open(f"http://{host}:{port}/")
    server.run()


def worker() -> None:
    from topoviz.web.jobs import broker

    broker.work()
