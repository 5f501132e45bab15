find_package(PkgConfig REQUIRED)
pkg_check_modules(mpfr REQUIRED IMPORTED_TARGET GLOBAL mpfr)
add_layer(reprosum_oracle SOURCES oracle.c USES reprosum LINKS PkgConfig::mpfr)
