add_layer(reprosum SOURCES elementary.c exact.c grid.c)

if(REPROTREE_ORACLE)
  pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET GLOBAL mpfr)
  add_layer(reprosum_oracle SOURCES oracle.c USES reprosum LINKS PkgConfig::mpfr)
endif()
