"""What kern and the table share."""
