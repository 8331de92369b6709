"""Fights and gear in a campaign. Nothing here is imported until a campaign has a use for it."""
