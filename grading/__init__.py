"""The one way in for runs, their way through capture, checks, judge and table, and the report."""
