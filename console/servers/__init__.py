"""Model servers: launching them, and finding out how they are."""
