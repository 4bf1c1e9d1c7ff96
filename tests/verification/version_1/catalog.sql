-- The dealprints dataset, 2 ranks. Run this in the dataset's folder.

CREATE OR REPLACE VIEW "specific_dealprints" AS SELECT * FROM read_parquet([
    'specific_dealprints/part-000.parquet'
]);

CREATE OR REPLACE VIEW "generic_dealprints" AS SELECT * FROM read_parquet([
    'generic_dealprints.parquet'
]);

CREATE OR REPLACE VIEW "longest_suit" AS SELECT * FROM read_parquet([
    'longest_suit.parquet'
]);

CREATE OR REPLACE VIEW "multiplicities" AS SELECT * FROM read_parquet([
    'multiplicities.parquet'
]);

CREATE OR REPLACE VIEW "most_common" AS SELECT * FROM read_parquet([
    'most_common.parquet'
]);

CREATE OR REPLACE VIEW "deal_freakness" AS SELECT * FROM read_parquet([
    'deal_freakness.parquet'
]);

CREATE OR REPLACE VIEW "shapes" AS SELECT * FROM read_parquet([
    'shapes.parquet'
]);

CREATE OR REPLACE VIEW "patterns" AS SELECT * FROM read_parquet([
    'patterns.parquet'
]);

CREATE OR REPLACE VIEW "partnership_shapes" AS SELECT * FROM read_parquet([
    'partnership_shapes.parquet'
]);

CREATE OR REPLACE VIEW "fits" AS SELECT * FROM read_parquet([
    'fits.parquet'
]);
