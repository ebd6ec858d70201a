"""What an instructor makes: new exercises, and releases of a course."""
