"""Compiled code as graphs, compared in everything but the names of their symbols."""
