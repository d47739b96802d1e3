"""What every other folder needs: compilation, arrays, plane geometry, errors, and safe files."""
