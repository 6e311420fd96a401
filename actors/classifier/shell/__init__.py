"""Shell syntax: from a command line to simple commands and their arguments."""
