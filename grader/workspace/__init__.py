"""A student's own folder: making it, keeping progress in it, watching it and playing from it."""
