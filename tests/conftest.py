from hypothesis import settings

# Seeded, and with no deadline, since a first call compiles its code.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")
