"""The page that `report` writes: Python gathers its contents as JSON, and the scripts draw them."""
