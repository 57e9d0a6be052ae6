"""From bytes, workbooks and data frames to columns of text cells."""
