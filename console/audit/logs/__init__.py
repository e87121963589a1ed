"""Other systems' logs, read a block of lines at a time so that the work on each line is done in C."""
