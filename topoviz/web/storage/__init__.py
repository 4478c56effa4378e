"""What people keep on the server: workspaces, with their uploads, runs and jobs."""

from topoviz.web.storage.runs import Run
from topoviz.web.storage.uploads import Upload
from topoviz.web.storage.workspace import Workspace, current_workspace

__all__ = ["Run", "Upload", "Workspace", "current_workspace"]
