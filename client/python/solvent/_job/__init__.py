"""From steps to results, at any size. Nothing here knows one operation from another."""
