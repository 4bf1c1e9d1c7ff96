"""One declaration for each table: its columns, meaning, inputs, making and checks."""
