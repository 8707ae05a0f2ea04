# In a clone: conda env create -f environment.yml && conda activate sidlib && sidlib book
# Conda supplies Python; the libraries come at the pinned versions that the book is tested with.
name: sidlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -c constraints.txt
      - -e .[dev]
