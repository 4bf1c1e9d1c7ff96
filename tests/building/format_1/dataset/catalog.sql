-- The dealprints dataset, 13 ranks. Run this in the dataset's folder.

CREATE OR REPLACE VIEW "patterns" AS SELECT * FROM read_parquet([
    'patterns.parquet'
]);

CREATE OR REPLACE VIEW "opening_frequencies" AS SELECT * FROM read_parquet([
    'opening_frequencies.parquet'
]);

CREATE OR REPLACE VIEW "my_aces" AS SELECT * FROM read_parquet([
    'my_aces.parquet'
]);

CREATE OR REPLACE VIEW "partnership_patterns" AS SELECT * FROM read_parquet([
    'partnership_patterns.parquet'
]);

CREATE OR REPLACE VIEW "strong" AS SELECT * FROM read_parquet([
    'strong.parquet'
]);

CREATE OR REPLACE VIEW "total_tricks" AS SELECT * FROM read_parquet([
    'total_tricks.parquet'
]);
