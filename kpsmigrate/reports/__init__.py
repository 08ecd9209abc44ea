"""Views of a plan, as text or bytes. Nothing here prints."""
