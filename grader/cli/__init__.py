"""The commands of `grade`. Each module has a `command`, which parses, calls and prints."""
