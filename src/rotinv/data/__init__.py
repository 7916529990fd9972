"""Sources, readers and splits."""
