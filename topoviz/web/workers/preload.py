"""The fork server's start-up script. It can be told to import a module, but not to call a function."""

import os

from topoviz.web.warm_up import warm_up

# A worker sets this for the fork server that it starts. Anywhere else, importing this does nothing.
IN_FORK_SERVER = "_TOPOVIZ_FORK_SERVER"

if os.environ.pop(IN_FORK_SERVER, None):
    warm_up()
