"""A whole study, boiled down to ranked findings on one page."""
