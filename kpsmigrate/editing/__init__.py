"""What the rule kinds share when they edit files."""
