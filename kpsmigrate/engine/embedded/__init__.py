"""Running the C++ kinds over the C++ that Python strings and templates hold."""
