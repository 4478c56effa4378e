"""The few pages that stand outside Dash: signing in and out, refusals, and opening a workspace link."""

import re

import flask
from flask import request
from flask.typing import ResponseReturnValue

from topoviz.web import config
from topoviz.web.access import identity
from topoviz.web.storage import current_workspace

routes = flask.Blueprint("access", __name__, template_folder="templates")


def sign_in(wrong: bool) -> ResponseReturnValue:
    challenge = {"WWW-Authenticate": "Bearer"}
    if request.path.startswith(("/_", "/upload")):
        return {"error": "Sign in first: reload the page."}, 401, challenge
    text = "Enter this server's access token. Whoever runs the server has it."
    error = "That is not the token." if wrong else ""
    return _page("Sign in", text, button="Sign in", asks_token=True, error=error), 401, challenge


def refusal(message: str, status: int) -> ResponseReturnValue:
    if request.accept_mimetypes.best == "text/html":
        return _page("That did not work", message), status
    return {"error": message}, status


def workspace_path() -> str:
    """The link that opens this workspace in another browser."""
    return f"{config.prefix()}workspace?key={identity.workspace_key()}"


@routes.route("/workspace", methods=["GET", "POST"])
def open_workspace() -> ResponseReturnValue:
    """It asks first, or a link could slip someone into a workspace that the link's sender can read."""
    key = request.args.get("key", "")
    if config.user_header():
        return flask.redirect(config.prefix())
    if not re.fullmatch("[0-9a-f]{48}", key):
        return refusal("This workspace link is incomplete. Copy the whole of it.", 400)
    if request.method == "POST" or key == identity.workspace_key():
        identity.use_key(key)
        return flask.redirect(config.prefix(), 303)
    text = "Go on only if this link is your own: whoever has it sees everything in the workspace."
    return _page("Open this workspace here?", text, button="Open the workspace", way_back=_way_back())


@routes.route("/sign-out", methods=["GET", "POST"])
def sign_out() -> ResponseReturnValue:
    if request.method == "POST":
        flask.session.clear()
        return flask.redirect(config.prefix(), 303)
    text = "This browser will forget your workspace. Nothing is deleted."
    return _page("Sign out?", text, button="Sign out", way_back=_way_back())


def _way_back() -> str:
    return workspace_path() if not config.user_header() and current_workspace().has_work() else ""


def _page(title: str, text: str, **parts: str | bool) -> str:
    from topoviz.figures.palette import css_variables  # not before the server listens: it loads NumPy

    return flask.render_template(
        "page.html", title=title, text=text, home=config.prefix(), colours=css_variables, **parts
    )
