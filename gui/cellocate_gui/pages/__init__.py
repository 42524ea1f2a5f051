"""The four pages and their result views."""
