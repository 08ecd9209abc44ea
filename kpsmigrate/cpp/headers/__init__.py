"""What headers give to the files that read them, and what those files rely on."""
