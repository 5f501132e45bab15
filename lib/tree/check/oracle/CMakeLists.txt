add_layer(reprotree_oracle SOURCES exact_split.c fraction.c oracle.c
  USES reprotree_tree LINKS PkgConfig::mpfr)
target_include_directories(reprotree_oracle SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
