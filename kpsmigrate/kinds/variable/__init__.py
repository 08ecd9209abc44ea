"""The `variable` kind: parameters and locals."""
