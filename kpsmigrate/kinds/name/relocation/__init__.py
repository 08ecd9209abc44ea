"""Moving a class, function, enum, alias or variable to another namespace."""
