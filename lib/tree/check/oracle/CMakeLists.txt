add_layer(reprotree_oracle SOURCES exact_split.c fraction.c oracle.c
  USES reprotree_tree LINKS deps::mpfr deps::nettle)
