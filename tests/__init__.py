"""A real package, or one named `tests` that a dependency installs would hide our helpers."""
