add_layer(reprosum_matrix
  SOURCES blocks.c covariance.c estimate.c lines.c product.c refine.c cpu/portable.c
  USES reprosum LINKS deps::openmp)
add_x86_kernels(reprosum_matrix cpu)

# Python multiplies by NumPy's BLAS instead.
set(REPROTREE_CBLAS AUTO CACHE STRING "Build rs_cblas: ON, OFF, or AUTO if there is a CBLAS")
if(REPROTREE_CBLAS AND NOT SKBUILD)
  find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas blis)
  find_library(CBLAS_LIBRARY NAMES cblas blas openblas blis)
  if(CBLAS_INCLUDE_DIR AND CBLAS_LIBRARY)
    add_layer(reprosum_cblas SOURCES cblas.c USES reprosum_matrix LINKS ${CBLAS_LIBRARY})
    target_include_directories(reprosum_cblas SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
  elseif(NOT REPROTREE_CBLAS STREQUAL AUTO)
    message(FATAL_ERROR "REPROTREE_CBLAS needs a CBLAS; set CBLAS_INCLUDE_DIR and CBLAS_LIBRARY")
  endif()
endif()
