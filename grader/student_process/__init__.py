"""What runs in the student's process. The trusted side relies on none of it for a verdict."""
