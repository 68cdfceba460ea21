"""What is kept on disk to save time: stores of arrays, and values by key."""
