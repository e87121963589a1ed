"""The few widgets that every view is made of. They draw only the lines in sight, and never parse markup."""
