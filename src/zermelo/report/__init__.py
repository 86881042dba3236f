"""Results as text, JSON, CSV, SVG and HTML."""
