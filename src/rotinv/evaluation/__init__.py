"""Turns stored features into scores and figure data. No network runs here."""
