"""The server's own secrets, and how a request comes to a workspace."""

import hashlib
import hmac
import os
import secrets

import flask

from topoviz._util import files
from topoviz.web import config
from topoviz.web.storage.workspace import Workspace, digest


def stored_secret(name: str) -> str:
    """A random value that is made once and then read by every process that shares the home folder."""
    path = config.home() / "secrets" / name
    if not path.exists():
        with files.lock(path.parent / "lock"):
            if not path.exists():
                with files.drafted(path) as draft:
                    draft.write_text(secrets.token_hex(24))
    return path.read_text().strip()


def demand_token() -> None:
    """If the admin set no token, use one of our own, which stays the same across restarts."""
    if not config.token():
        os.environ["TOPOVIZ_TOKEN"] = stored_secret("token")


def token_is_ours() -> bool:
    return config.token() == stored_secret("token")


def is_token(offered: str) -> bool:
    return bool(config.token()) and hmac.compare_digest(seal(offered), seal(config.token()))


def sign_in() -> None:
    flask.session.permanent = True
    flask.session["token"] = seal(config.token())


def is_signed_in() -> bool:
    """A session lasts only while the token that opened it is in force."""
    offered = flask.request.authorization
    if offered is not None and offered.type == "bearer" and is_token(offered.token or ""):
        return True
    return hmac.compare_digest(flask.session.get("token", ""), seal(config.token()))


def workspace_key() -> str:
    """The secret that opens this browser's workspace. Only its hash is ever stored or used in a path."""
    if "key" not in flask.session:
        use_key(secrets.token_hex(24))
    return flask.session["key"]


def use_key(key: str) -> None:
    flask.session.permanent = True
    flask.session["key"] = key


def greet_owner(key: str) -> None:
    """The link printed on one's own machine leads to the same workspace, whatever became of the cookie."""
    is_owner = hmac.compare_digest(seal(key), seal(stored_secret("owner")))
    if is_owner and not Workspace(workspace_of_key(workspace_key())).has_work():
        use_key(key)


def workspace_of_key(key: str) -> str:
    return digest("key", key)


def workspace_of_user(name: str) -> str:
    return digest("user", name)


def seal(text: str) -> str:
    """A fingerprint that only this server can make, and from which the text can't be guessed."""
    key = str(flask.current_app.secret_key).encode()
    return hmac.new(key, text.encode(errors="replace"), hashlib.sha256).hexdigest()
