"""What was last measured of each rule, and whether it still holds."""
