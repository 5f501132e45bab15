add_layer(reprotree_mpi SOURCES operations.c run.c team.c waiting.c
  USES reprotree_runtime MPI::MPI_C LINKS deps::xxhash)
