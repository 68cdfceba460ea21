"""Part-of-speech taggers. Whatever their source, they give Universal tags."""
