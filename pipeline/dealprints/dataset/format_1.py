"""How the tables of format 1 differ from today's. It is read as it is, until a build replaces it."""

# By table, each column's name then and now.
RENAMED = {
    "generic_dealprints": {"id": "generic_id", "combinations": "member_deals"},
    "partnership_shapes": {"north": "north_shape", "south": "south_shape"},
    "pattern_pairs": {"north": "north_pattern", "south": "south_pattern"},
    "suit_combinations": {"north": "north_holding", "south": "south_holding"},
    "suit_residues": {seat: f"{seat}_length" for seat in ("south", "west", "north", "east")},
    "partnership_patterns": {"pattern": "side_pattern"},
    "partnership_strength": {"pattern": "side_pattern"},
}
ADDED_SINCE = {"generic_dealprints": ("longer_fit", "shorter_fit"), "most_common": ("generic_id",)}
