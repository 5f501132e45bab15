install_library(reprosum PACKAGE reprosum LAYERS reprosum
  DESCRIPTION "Exact and reproducible floating-point sums")
install_library(reprosum_matrix PACKAGE reprosum LAYERS reprosum_matrix USES reprosum
  DESCRIPTION "Correctly rounded matrix products, on a BLAS of your choice")
if(TARGET reprosum_cblas)
  install_library(reprosum_cblas PACKAGE reprosum LAYERS reprosum_cblas USES reprosum_matrix reprosum
    DESCRIPTION "Correctly rounded matrix products, on the system's CBLAS")
endif()
if(REPROTREE_WITH_ORACLE)
  install_library(reprosum_oracle PACKAGE reprosum LAYERS reprosum_oracle USES reprosum
    DESCRIPTION "An independent check of any sum, by MPFR")
endif()
if(REPROTREE_WITH_CUDA)
  install_library(reprosum_cuda PACKAGE reprosum LAYERS reprosum_cuda USES reprosum
    DESCRIPTION "Exact and reproducible sums of arrays on a GPU")
endif()
if(REPROTREE_WITH_MPI)
  install_library(reprosum_mpi PACKAGE reprosum LAYERS reprosum_mpi USES reprosum
    DESCRIPTION "Exact and reproducible sums over MPI ranks")
endif()
install_package(reprosum)
