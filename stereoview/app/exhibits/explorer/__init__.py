"""The series explorer, after Estrada's ClusterTimeSearcher."""
