"""The dashboard and its server: the only code that knows Dash."""
