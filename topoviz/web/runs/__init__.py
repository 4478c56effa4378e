"""Runs in the page: following one as it trains, and the list of them."""
