"""The parts of the search for slowdowns."""
