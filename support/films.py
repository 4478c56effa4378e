"""Reading and working the film player, for the browser tests and the benchmark."""

from selenium.webdriver.common.action_chains import ActionChains


def wait_for_film(page, other_than=None):
    """Wait until a film is drawn, and return its stamp."""
    stamp = "return document.querySelector('#film[data-frame]')?.dataset.stamp"
    return page.until(lambda: (now := page.js(stamp)) != other_than and now)


def frame(page):
    return int(page.js("return document.querySelector('#film').dataset.frame"))


def is_playing(page):
    return bool(page.find_elements("#film[data-playing]"))


def pictures(page):
    """What each picture draws now."""
    return page.js("return [...document.querySelectorAll('#film .picture > svg')].map(svg => svg.innerHTML)")


def drag(page, start, end):
    """Drag along the curves, between two shares of their width."""
    slider = page.find_element("#film-slider")
    width = slider.size["width"] - 4
    mouse = ActionChains(page.driver, duration=0).move_to_element_with_offset(
        slider, (start - 0.5) * width, 0
    )
    mouse.click_and_hold().move_to_element_with_offset(slider, (end - 0.5) * width, 0).release().perform()


def copied_link(page):
    """Press "Copy link", and return what it hands to the clipboard, less the server's address."""
    page.js("navigator.clipboard.writeText = async (text) => { window.copied = text }")
    page.click("#copy-link")
    return page.until(lambda: page.js("return window.copied")).removeprefix(page.address)
