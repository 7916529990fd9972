"""One document as Markdown and HTML, and its tables as CSV and LaTeX."""
