"""The eight topographic maps, their base class and their registry."""
