"""Reading and writing the files of a user, safely."""
