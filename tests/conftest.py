import pytest
from hypothesis import settings

# Seeded, and with no deadline, since a first call compiles its code.
settings.register_profile("full", derandomize=True, deadline=None, max_examples=40, database=None)
settings.register_profile("quick", settings.get_profile("full"), max_examples=8)
settings.load_profile("full")

# Whole files that the quick tier leaves out: they start programs, or train hundreds of maps.
SLOW = (
    "tests/browser/",
    "tests/export/test_report_and_script.py",
    "tests/maps/test_faults.py",
    "tests/valleys/test_groups.py",
    "tests/web/pages/test_lessons.py",
    "tests/web/test_jobs.py",
    "tests/web/test_lab.py",
    "tests/web/test_saved_home.py",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker("slow")
