"""Builds the Dash application: guards first, then the file routes, then the pages."""

import flask
from dash import Dash

from topoviz.errors import InputError
from topoviz.paths import ASSETS
from topoviz.web import config, shell, transfers
from topoviz.web.access import identity
from topoviz.web.runs.manager import RunManager


def create_app() -> Dash:
    config.check()
    config.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    server = flask.Flask(__name__, static_folder=None)
    server.secret_key = identity.stored_secret("cookies")
    server.config["SESSION_COOKIE_NAME"] = "topoviz-" + identity.workspace_of_key(server.secret_key)[:8]

    @server.before_request
    def identify() -> None:
        flask.g.workspace = identity.workspace_of_key(identity.workspace_key())

    server.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
    server.register_blueprint(transfers.routes)
    app = Dash(
        __name__,
        server=server,
        title="topoviz",
        update_title=None,
        assets_folder=str(ASSETS),
        routes_pathname_prefix="/",
        requests_pathname_prefix=config.prefix(),
        suppress_callback_exceptions=True,
        background_callback_manager=RunManager(),
        health_endpoint="healthz",
    )
    shell.install(app)
    return app
