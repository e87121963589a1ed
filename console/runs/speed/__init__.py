"""The parts of a speed run: its prompts, its rounds, what disturbs it, and its figures."""
