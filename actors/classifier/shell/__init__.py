"""Shell syntax: from a command line to simple commands and their words. It knows no rule."""
