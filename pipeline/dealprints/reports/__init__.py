"""Reports for people: Markdown, self-contained HTML pages and plots."""
