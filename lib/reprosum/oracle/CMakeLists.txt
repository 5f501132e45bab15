add_layer(reprosum_oracle
  SOURCES audit.c bounds.c generate.c judge.c measures.c statistics.c totals.c truth.c
  USES reprosum LINKS deps::mpfr)
