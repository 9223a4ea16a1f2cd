"""One file for each tab: wiring and words."""
