channels:
  - conda-forge
dependencies:
  - python =3.11
  - numba >=0.62
  - numpy >=2.1
  - platformdirs >=4
  - pydantic >=2.9
  - python-xxhash >=3.5
  - pytorch >=2.13
  - scipy >=1.14
  - transformers >=5
  - pip
  - pip:
      - soundfile==0.14.0
      - soxr==1.2.0
