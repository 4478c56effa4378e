"""The server's own secrets, and how a request comes to a workspace."""

import hashlib
import hmac
import os
import secrets

import flask

from topoviz.web import config, files
from topoviz.web.storage.workspace import digest


def stored_secret(name: str) -> str:
    """A random value that is made once and then read by every process that shares the home folder."""
    path = config.home() / "secrets" / name
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with files.lock(path.parent / "lock"):
            if not path.exists():
                with files.drafted(path) as draft:
                    draft.write_text(secrets.token_hex(24))
    return path.read_text().strip()


def demand_token() -> str | None:
    """Make sure that there is a token. Returns it if it is one that we made, which nobody knows yet."""
    if config.token():
        return None
    os.environ["TOPOVIZ_TOKEN"] = stored_secret("token")
    return config.token()


def is_token(offered: str) -> bool:
    return bool(config.token()) and hmac.compare_digest(_seal(offered), _seal(config.token()))


def sign_in() -> None:
    flask.session.permanent = True
    flask.session["token"] = _seal(config.token())


def is_signed_in() -> bool:
    """A session lasts only while the token that opened it is in force."""
    offered = flask.request.authorization
    if offered is not None and offered.type == "bearer" and is_token(offered.token or ""):
        return True
    return hmac.compare_digest(flask.session.get("token", ""), _seal(config.token()))


def workspace_key() -> str:
    """The secret that opens this browser's workspace. Only its hash is ever stored or used in a path."""
    if "key" not in flask.session:
        use_key(secrets.token_hex(24))
    return flask.session["key"]


def use_key(key: str) -> None:
    flask.session.permanent = True
    flask.session["key"] = key


def workspace_of_key(key: str) -> str:
    return digest("key", key)


def workspace_of_user(name: str) -> str:
    return digest("user", name)


def _seal(token: str) -> str:
    return hmac.new(
        stored_secret("cookies").encode(), token.encode(errors="replace"), hashlib.sha256
    ).hexdigest()
