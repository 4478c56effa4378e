"""Choosing a file as a user does."""


def upload(page, path, store="data-upload"):
    """Click the drop zone that writes to `store`, and pick `path` in the browser's file chooser."""
    page.driver.execute_cdp_cmd("Page.enable", {})
    page.driver.execute_cdp_cmd("Page.setInterceptFileChooserDialog", {"enabled": True})
    page.click(f".drop-zone[value='{store}']")
    page.find_element("#file-chooser").send_keys(str(path))
