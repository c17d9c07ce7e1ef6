"""Each case takes the Setup and yields rows of the table."""
