"""Running a model's Python where it can do no harm. `run` is the lab's side; `child` and its imports run inside."""
