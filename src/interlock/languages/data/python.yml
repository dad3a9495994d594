title: Python
endings: {.py: python, .pyi: python}
