"""Studies of resources by the method of Mirkin, Dagan and Shnarch (2009)."""
