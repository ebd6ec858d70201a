"""Join the gradebooks of several assignments into one for the whole term."""
