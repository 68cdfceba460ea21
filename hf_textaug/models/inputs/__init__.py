"""From rows to what a network takes."""
