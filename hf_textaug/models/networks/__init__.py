"""The networks. These files are copied beside every saved model, so they import only one another."""
