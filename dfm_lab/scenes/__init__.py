"""What is to be solved: conditions, their shapes, and the files that hold them."""
