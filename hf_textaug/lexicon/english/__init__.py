"""What is known of English alone: its word forms, WordNet, and the synonyms drawn from both."""
