"""Kernels that enumerate dealprints and reduce them to classes. They fill arrays and know no files."""
