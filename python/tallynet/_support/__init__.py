"""What every part shares: files, tables, XML, figures, progress and executors."""
