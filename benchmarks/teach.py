"""Scrubbing, lessons and comparisons, timed in Chromium against a real server: python -m benchmarks.teach

Needs the test dependencies. A page's time runs from the start of navigation to the frame that shows it.
"""

import tempfile
import time
from pathlib import Path

from benchmarks.markdown import publish, table
from support.films import wait_for_film
from support.harness import PATIENCE, Page, serving
from topoviz.web.pages.learn.learn_page import LESSONS

# Moves the slider once for each frame that the browser paints, there and back again.
SCRUB = """
const done = arguments[0], slider = document.querySelector('#film-slider'), last = Number(slider.max);
(async () => {
  const start = performance.now();
  for (let step = 0; step < 2 * last; step++) {
    slider.value = Math.abs(last - step);
    slider.dispatchEvent(new Event('input'));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  }
  done(2000 * last / (performance.now() - start));
})();
"""
WHEN_DRAWN = """
const [selector, done] = arguments;
const drawn = () => document.querySelector(selector)
    && [...document.querySelectorAll('.stage .graph')].every((graph) => graph.querySelector('.trace'));
(function look() {
  if (drawn()) requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000)));
  else setTimeout(look, 10);
})();
"""


def seconds_to_draw(page, path, selector="#film[data-frame]"):
    page.driver.get(page.address + path)
    return f"{page.driver.execute_async_script(WHEN_DRAWN, selector):.1f} s"


def frames_a_second(page, path):
    page.open(path)
    wait_for_film(page)
    return f"{page.driver.execute_async_script(SCRUB):.0f}"


def open_every_lesson(page):
    """The first visit to /learn sets all seven going, and loads the page's scripts."""
    for key in LESSONS:
        seconds_to_draw(page, f"/learn?lesson={key}")


def drawing_times(page):
    """A new setting is one that nobody has asked for yet, so its time includes the training."""
    for key, lesson in LESSONS.items():
        control = lesson.controls[-1]
        new = f"/learn?lesson={key}&{control.name}={list(control.options)[1]}"
        yield (
            f"Lesson: {lesson.name}",
            seconds_to_draw(page, f"/learn?lesson={key}"),
            seconds_to_draw(page, new),
        )
    new, again = (seconds_to_draw(page, "/compare", "#comparison .graph") for _ in range(2))
    yield "Five methods compared", again, new
    new, again = (seconds_to_draw(page, "/?data=2M-10D&frame=0") for _ in range(2))
    yield "A run and its timeline, from a link", again, new


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "home")) as url,
        Page(url, folder) as page,
    ):
        page.driver.set_script_timeout(PATIENCE)
        page.resize(1920, 1080)
        started = time.perf_counter()
        seconds_to_draw(page, "/learn")
        first = time.perf_counter() - started
        open_every_lesson(page)
        publish(
            "teach", "pages", table(["Time to a drawn page", "Opened before", "New"], drawing_times(page))
        )
        publish("teach", "first", f"The first lesson on a server that has just started: {first:.1f} s.")
        scrubbed = {
            "Timeline, five views": "/?data=2M-10D&frame=0",
            "Overfitting lesson": "/learn?lesson=overfitting",
        }
        rates = [(name, frames_a_second(page, path)) for name, path in scrubbed.items()]
        publish("teach", "scrubbing", table(["Scrubbing a 14x14 map at 1920x1080", "Frames a second"], rates))


if __name__ == "__main__":
    main()
