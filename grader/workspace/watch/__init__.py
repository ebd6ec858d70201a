"""`grade watch`: threads post events, and one loop acts on them and draws the screen."""
