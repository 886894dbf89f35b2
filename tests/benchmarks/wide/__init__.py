"""The inputs, rivals and tables of the wide sections: shapes, distributions, commands and interfaces."""
